"""Linear programs and sparse kernels on CUDA, HIP, OpenCL and CPUs."""

from ._devices import DeviceInfo, devices
from ._errors import CantleError, CantleWarning, DeviceError, FileError, InputError, OutOfMemoryError, UnsupportedError
from ._library import VERSION
from ._linprog import linprog
from ._model import Model, read
from ._result import Progress, Result
from ._solver import Solver, solve

__version__ = VERSION
__all__ = [
    "CantleError",
    "CantleWarning",
    "DeviceError",
    "DeviceInfo",
    "FileError",
    "InputError",
    "Model",
    "OutOfMemoryError",
    "Progress",
    "Result",
    "Solver",
    "UnsupportedError",
    "devices",
    "linprog",
    "read",
    "solve",
]
