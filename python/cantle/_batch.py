"""The arguments and the results of `Solver.solve_batch`."""

from collections.abc import Mapping
from ctypes import byref, c_bool, c_int64, c_void_p

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Vector, floats, vector
from ._errors import InputError
from ._library import Handle, Struct, _Error, fallible, fields, function, text
from ._result import Result, copy_result


class _MemberVectors(Struct):
    c_name = "cantle_member_vectors"
    _fields_ = fields((c_void_p, "host device"), (c_bool, "shared"))


class _Batch(Struct):
    c_name = "cantle_lp_batch"
    _fields_ = fields(
        (c_int64, "count"),
        (_MemberVectors, "cost col_lower col_upper row_lower row_upper x y"),
        (c_int64, "part_size"),
    )


_run = fallible("solver_run_batch", c_void_p, c_void_p, c_void_p, c_void_p)
_destroy = function("result_destroy", None, c_void_p)


def member_count(arrays: Mapping[str, Vector]) -> int:
    """The length of the leading axis of `arrays`. One of 1 fits any other."""
    counts = {name: len(array) for name, array in arrays.items() if len(array) != 1}
    if len(set(counts.values())) > 1:
        raise InputError("the numbers of members differ: " + ", ".join(f"{name} has {k}" for name, k in counts.items()))
    return next(iter(counts.values()), 1)


def _by_member(values: ArrayLike, size: int, name: str) -> Vector:
    array = floats(values, name)
    if array.ndim < 2:
        return vector(array, size, name)[np.newaxis]
    if array.shape[1:] != (size,):
        raise InputError(f"{name} must have the shape ({size},) or (K, {size}), not {array.shape}")
    return np.ascontiguousarray(array)


def run_batch(
    solver: Handle, shape: tuple[int, int], given: Mapping[str, ArrayLike | None], part_size: int
) -> list[Result | InputError]:
    arrays = {
        name: _by_member(values, shape[0 if name in ("row_lower", "row_upper", "y") else 1], name)
        for name, values in given.items()
        if values is not None
    }
    count = member_count(arrays)
    vectors = {name: _MemberVectors(array.ctypes.data, None, len(array) != count) for name, array in arrays.items()}
    results, errors = (c_void_p * count)(), (_Error * count)()
    try:
        _run(solver, byref(_Batch(count, part_size=part_size, **vectors)), results, errors)
        return [copy_result(at) if at else InputError(text(errors[k].message)) for k, at in enumerate(results)]
    finally:
        for result in results:
            _destroy(result)
