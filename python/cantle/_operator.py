"""The base of Cantle's SciPy operators."""

from typing import Any

import numpy as np
import scipy.sparse.linalg

from ._devices import DeviceInfo
from ._dlpack import Array, is_foreign
from ._queue import Queue


class Operator(scipy.sparse.linalg.LinearOperator):
    """SciPy's own methods would turn a CuPy or PyTorch operand into a NumPy array, so these take it first."""

    shape: tuple[int, int]
    dtype: np.dtype[Any]
    _queue: Queue

    @property
    def device(self) -> DeviceInfo:
        return self._queue.info

    def _matmat(self, operand: Array) -> Array:
        raise NotImplementedError

    def _matvec(self, operand: Array) -> Array:
        return self._matmat(operand)

    def dot(self, x: Any) -> Any:
        return self._matmat(x) if is_foreign(x) else super().dot(x)

    def matvec(self, x: Array) -> Array:
        return self._matmat(x) if is_foreign(x) else super().matvec(x)

    def matmat(self, X: Array) -> Array:
        return self._matmat(X) if is_foreign(X) else super().matmat(X)

    def __matmul__(self, other: Any) -> Any:
        return self._matmat(other) if is_foreign(other) else super().__matmul__(other)
