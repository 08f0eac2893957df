"""The arguments of a `Solver`'s edits. Those that change its shape return the new one."""

from collections.abc import Sequence
from ctypes import POINTER, c_int64, c_void_p
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arrays import AnyMatrix, Sparse, describe, floats, vector_argument
from ._errors import InputError
from ._library import Handle, constructor, fallible
from ._model import Model, _names_argument

Shape = tuple[int, int]

_add_rows = fallible("solver_add_rows", c_void_p, POINTER(Sparse), c_void_p, c_void_p, c_void_p)
_add_cols = fallible("solver_add_cols", c_void_p, POINTER(Sparse), c_void_p, c_void_p, c_void_p, c_void_p)
_delete = {lines: fallible(f"solver_delete_{lines}", c_void_p, c_int64, c_void_p) for lines in ("rows", "cols")}
_set_coefficients = fallible("solver_set_coefficients", c_void_p, c_int64, c_void_p, c_void_p, c_void_p)
_get_model = constructor("solver_get_model", "model_destroy", c_void_p)


def _describe_lines(matrix: AnyMatrix, shape_of_one: Shape) -> Sparse:
    lines = matrix if hasattr(matrix, "nnz") else floats(matrix, "the matrix")
    return describe(lines.reshape(shape_of_one) if lines.ndim == 1 else lines)


def _indices(values: ArrayLike, size: int, name: str) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.dtype == bool:
        if array.shape != (size,):
            raise InputError(f"a mask of {name} must have the shape ({size},), not {array.shape}")
        return np.flatnonzero(array)
    if array.size and array.dtype.kind not in "iu":
        raise TypeError(f"{name} must be integers, not {array.dtype}")
    return array.astype(np.int64)


def add_rows(
    solver: Handle,
    shape: Shape,
    matrix: AnyMatrix,
    lower: ArrayLike | None,
    upper: ArrayLike | None,
    names: Sequence[str] | None,
) -> Shape:
    lines = _describe_lines(matrix, (1, -1))
    bounds = vector_argument(lower, lines.rows, "lower"), vector_argument(upper, lines.rows, "upper")
    _add_rows(solver, lines, *bounds, _names_argument(names, lines.rows, "names"))
    return shape[0] + lines.rows, shape[1]


def add_cols(
    solver: Handle,
    shape: Shape,
    matrix: AnyMatrix,
    cost: ArrayLike | None,
    lower: ArrayLike | None,
    upper: ArrayLike | None,
    names: Sequence[str] | None,
) -> Shape:
    lines = _describe_lines(matrix, (-1, 1))
    vectors = [
        vector_argument(values, lines.cols, name)
        for values, name in ((cost, "cost"), (lower, "lower"), (upper, "upper"))
    ]
    _add_cols(solver, lines, *vectors, _names_argument(names, lines.cols, "names"))
    return shape[0], shape[1] + lines.cols


def delete(solver: Handle, lines: Literal["rows", "cols"], which: ArrayLike, size: int) -> int:
    indices = _indices(which, size, lines).ravel()
    _delete[lines](solver, len(indices), indices.ctypes.data)
    return size - len(np.unique(indices))


def set_coefficients(solver: Handle, shape: Shape, rows: ArrayLike, cols: ArrayLike, values: ArrayLike) -> None:
    given = _indices(rows, shape[0], "rows"), _indices(cols, shape[1], "cols"), floats(values, "values")
    try:
        arrays = [array.flatten() for array in np.broadcast_arrays(*given)]
    except ValueError:
        raise InputError(f"rows, cols and values have shapes that do not match: {[a.shape for a in given]}") from None
    _set_coefficients(solver, len(arrays[0]), *(array.ctypes.data for array in arrays))


def get_model(solver: Handle) -> Model:
    return Model.__new__(Model)._adopt(_get_model(solver))
