"""Plotting how a solve converged."""

import csv
from typing import Any

from ._errors import FileError, InputError
from ._model import FilePath
from ._result import Result

_CURVES = ("primal_residual", "dual_residual", "gap")
_COLUMNS = ("seconds", *_CURVES)


def _read_trace(path: FilePath) -> dict[str, list[float]]:
    try:
        with open(path, encoding="utf-8-sig", newline="") as file:
            rows = list(csv.DictReader(file))
        if rows and None in rows[-1].values():  # the solve is writing it now
            rows.pop()
        return {name: [float(row[name]) for row in rows] for name in _COLUMNS}
    except OSError as error:
        raise FileError(f"cannot read {path}: {error.strerror}") from None
    except (KeyError, TypeError, ValueError, csv.Error) as error:
        problem = f"it has no column {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path} is not a trace as `cantle solve --trace` writes: {problem}") from None


def plot_trace(trace: Result | FilePath, path: FilePath | None = None) -> Any:
    """Plots the residuals and the gap against time with Matplotlib, and returns the figure.

    `trace` is a result of `solve(..., trace=True)`, or a file from `cantle solve --trace`. With a `path` the figure is
    saved there; otherwise it is pyplot's, to be shown.
    """
    if isinstance(trace, Result):
        columns = {name: [getattr(check, name) for check in trace.trace] for name in _COLUMNS}
    else:
        columns = _read_trace(trace)
    if not columns["seconds"]:
        raise InputError("the trace is empty: the solve was not asked for one, or needed no iterations")

    from matplotlib import figure, pyplot

    drawing = (pyplot.figure if path is None else figure.Figure)(layout="constrained")
    axes = drawing.subplots()
    for name in _CURVES:
        axes.plot(columns["seconds"], columns[name], label=name.replace("_", " "))
    axes.set_yscale("log", nonpositive="mask")
    axes.set(xlabel="seconds", ylabel="relative error")
    axes.grid(alpha=0.3)
    axes.legend()
    if path is not None:
        drawing.savefig(path)
    return drawing
