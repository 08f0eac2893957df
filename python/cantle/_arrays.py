"""NumPy and SciPy arrays, to and from the C API's."""

from ctypes import c_char, c_int, c_int64, c_void_p
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import ArrayLike, NDArray

from ._dlpack import csr_arrays, on_host, require_real
from ._errors import InputError
from ._library import Struct, fields

Vector = NDArray[np.float64]
AnyMatrix = Any  # of SciPy, NumPy, CuPy or PyTorch, sparse in any format or dense

DTYPES = tuple(map(np.dtype, ("float64", "float32", "int32", "int64")))  # in the order of cantle_type
FORMATS = ("csr", "csc", "coo")  # in the order of cantle_format


class Sparse(Struct):
    c_name = "cantle_sparse"
    _fields_ = fields(
        (c_int, "format"),
        (c_int64, "rows cols nnz"),
        (c_void_p, "row col values"),
        (c_int, "row_type col_type value_type"),
    )
    arrays: object  # keeps them alive


def floats(values: ArrayLike, name: str) -> Vector:
    try:
        array = np.asarray(on_host(values))
        converted = array.real.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise TypeError(f"{name} must be an array of numbers: {error}") from None
    require_real(array, name)
    return converted


def vector(values: ArrayLike, size: int, name: str) -> Vector:
    """`size` contiguous doubles. A single number stands for them all."""
    array = floats(values, name)
    if array.ndim and array.shape != (size,):
        raise InputError(f"{name} must have the shape ({size},), not {array.shape}")
    return np.ascontiguousarray(array) if array.ndim else np.full(size, array)


def vector_argument(values: ArrayLike | None, size: int, name: str) -> c_void_p | None:
    """The same as a `const double *` that keeps its array alive, or NULL."""
    return None if values is None else vector(values, size, name).ctypes.data_as(c_void_p)


def view(
    address: int | None, size: int, dtype: Any = np.float64, owner: object = None, writeable: bool = False
) -> NDArray[Any]:
    """An array over the library's memory, which keeps `owner` alive."""
    memory: Any = (c_char * (size * np.dtype(dtype).itemsize)).from_address(address) if address else (c_char * 0)()
    memory.owner = owner
    array: NDArray[Any] = np.frombuffer(memory, dtype)
    array.flags.writeable = writeable
    return array


def to_scipy(matrix: AnyMatrix, name: str) -> Any:
    """`matrix` as CSR, CSC or COO, with no copy if it is one."""
    if arrays := csr_arrays(matrix, name):
        matrix = scipy.sparse.csr_array(tuple(map(on_host, reversed(arrays))), shape=tuple(matrix.shape))
    sparse = scipy.sparse.issparse(matrix)
    if not sparse:
        matrix = floats(matrix, name)
    if len(matrix.shape) != 2:
        raise InputError(f"{name} must have two dimensions, not {len(matrix.shape)}")
    require_real(matrix, name)
    return matrix if sparse and matrix.format in FORMATS else scipy.sparse.csr_array(matrix)


def describe(matrix: AnyMatrix, name: str = "the matrix") -> Sparse:
    """A `cantle_sparse` over the arrays of `matrix`. The library checks their content, but cannot see their lengths."""
    matrix = to_scipy(matrix, name)
    rows, cols = matrix.shape
    if matrix.format == "coo":
        row, col = matrix.row, matrix.col
        whole = len(row) == len(col) == len(matrix.data)
    else:
        by_rows = matrix.format == "csr"
        row, col = (matrix.indptr, matrix.indices) if by_rows else (matrix.indices, matrix.indptr)
        lines = rows if by_rows else cols
        whole = len(matrix.indptr) == lines + 1 and matrix.nnz <= min(len(matrix.indices), len(matrix.data))
    if not whole:
        raise InputError(f"the arrays of {name} do not match its shape or each other")
    arrays = [np.ascontiguousarray(index, None if index.dtype == np.int32 else np.int64) for index in (row, col)]
    arrays.append(np.ascontiguousarray(matrix.data, None if matrix.dtype == np.float32 else np.float64))
    addresses, types = [array.ctypes.data for array in arrays], [DTYPES.index(array.dtype) for array in arrays]
    described = Sparse(FORMATS.index(matrix.format), rows, cols, matrix.nnz, *addresses, *types)
    described.arrays = arrays
    return described
