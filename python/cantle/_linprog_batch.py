"""`linprog` for many LPs that share their matrices."""

import dataclasses
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import OptimizeResult

from ._arrays import AnyMatrix, Vector, floats, to_scipy
from ._batch import member_count
from ._dlpack import on_host
from ._errors import InputError
from ._front_end import Answer, reduce_limits
from ._linprog import Problem, column_bounds, finite_vector, parse_options, parse_problem, scipy_result
from ._model import Model
from ._options import OptionValue
from ._result import Result
from ._solver import Solver


def _by_member(values: ArrayLike | None, size: int | None, name: str) -> Vector:
    """A row for each member, or one for all. `size` is the length that the matrices give, if they give one."""
    array = floats([] if values is None else values, name)
    if size is None:
        size = array.shape[-1] if array.ndim else 1
    if array.ndim == 2 and array.shape[1] == size:
        return array
    if array.size == size and array.squeeze().ndim <= 1:
        return array.reshape(1, size)
    if array.ndim == 1 and size == 1:
        return array[:, np.newaxis]
    raise InputError(f"{name} must have the shape ({size},) or (K, {size}), not {array.shape}")


def _bounds_by_member(bounds: Any, cols: int) -> Vector:
    """The lower and the upper bounds of each member, or of all."""
    bounds = on_host(bounds)
    try:
        each = np.ndim(bounds) == 3
    except ValueError:
        raise InputError(f"bounds must be one (min, max) pair, {cols} of them, or K times as many") from None
    return np.array([column_bounds(own, cols) for own in (bounds if each else [bounds])])


def _member(matrix: Any, arrays: Mapping[str, Vector], index: int) -> Problem | InputError:
    own = {name: array[index % len(array)] for name, array in arrays.items()}
    try:
        c, b_ub, b_eq, _ = (finite_vector(own[name], name) for name in ("c", "b_ub", "b_eq", "x0"))
    except InputError as error:
        return error
    return Problem(c, matrix, b_ub, b_eq, *own["bounds"])


def _solve(solver: Solver, problems: Sequence[Problem], **fixed: Any) -> list[Result | InputError]:
    if not problems:
        return []
    each = [problem.vectors() for problem in problems]
    stacked: dict[str, Any] = {name: np.array([own[name] for own in each]) for name in each[0]}
    return solver.solve_batch(**stacked | fixed)


def _answers(
    problems: Sequence[Problem], options: Mapping[str, OptionValue], starts: Vector | None
) -> list[Answer | InputError]:
    """As `answer`: a second batch without costs says which of those with a ray of descent are unbounded."""
    with Solver(Model(problems[0].matrix), **options) as solver:
        began = time.perf_counter()
        results = _solve(solver, problems, x=starts)
        answers = [result if isinstance(result, InputError) else Answer.of(result) for result in results]
        rays = {k: r for k, r in enumerate(results) if isinstance(r, Result) and r.status == "dual_infeasible"}
        if rays:
            slowest = max(rays.values(), key=lambda result: result.iterations)
            reduce_limits(solver, options, dataclasses.replace(slowest, seconds=time.perf_counter() - began))
        for k, second in zip(rays, _solve(solver, [problems[k] for k in rays], cost=0), strict=True):
            if isinstance(second, Result):
                answers[k] = Answer.of_ray(rays[k], second)
    return answers


def _scipy_result(problem: Problem | InputError, found: Answer | InputError) -> OptimizeResult:
    if isinstance(problem, Problem) and isinstance(found, Answer):
        return scipy_result(problem, found)
    parts = {name: OptimizeResult(residual=None, marginals=None) for name in ("lower", "upper", "eqlin", "ineqlin")}
    absent = dict.fromkeys(("x", "fun", "slack", "con", "cantle"))
    message = f"The problem is malformed: {found}."
    return OptimizeResult(absent, success=False, status=4, message=message, nit=0, crossover_nit=0, **parts)


def linprog_batch(
    c: ArrayLike,
    A_ub: AnyMatrix | None = None,
    b_ub: ArrayLike | None = None,
    A_eq: AnyMatrix | None = None,
    b_eq: ArrayLike | None = None,
    bounds: Any = (0, None),
    method: str = "highs",
    callback: Callable[[OptimizeResult], object] | None = None,
    options: Mapping[str, OptionValue] | None = None,
    x0: ArrayLike | None = None,
    integrality: ArrayLike | None = None,
) -> list[OptimizeResult]:
    """Solves K LPs at once, and returns what `linprog` would for each.

    `c`, `b_ub`, `b_eq` and `x0` may each have a leading axis of K, and `bounds` the shape (K, n, 2) or (K, 1, 2). They
    may be CuPy or PyTorch arrays. A member with a NaN or an infinity in a vector gets status 4 and a message, and the
    others are solved. `callback` is called at the end, with each result that has a point.
    """
    ub, eq = (None if A is None else to_scipy(A, name) for A, name in ((A_ub, "A_ub"), (A_eq, "A_eq")))
    arrays = {"c": _by_member(c, next((A.shape[1] for A in (ub, eq) if A is not None), None), "c")}
    cols = arrays["c"].shape[1]
    arrays["b_ub"] = _by_member(b_ub, 0 if ub is None else ub.shape[0], "b_ub")
    arrays["b_eq"] = _by_member(b_eq, 0 if eq is None else eq.shape[0], "b_eq")
    arrays["x0"] = _by_member(x0, 0 if x0 is None else cols, "x0")
    arrays["bounds"] = _bounds_by_member(bounds, cols)
    count = member_count(arrays)
    # A fault in what all members share is the caller's, and not one member's.
    common = {name: array[0] if len(array) != count else np.zeros(array.shape[1]) for name, array in arrays.items()}
    matrix = parse_problem(common["c"], ub, common["b_ub"], eq, common["b_eq"], None).matrix
    finite_vector(common["x0"], "x0")
    chosen = parse_options(method, options, integrality)

    members = [_member(matrix, arrays, index) for index in range(count)]
    sound = {index: member for index, member in enumerate(members) if isinstance(member, Problem)}
    starts = None if x0 is None else arrays["x0"][[index % len(arrays["x0"]) for index in sound]]
    answers = iter(_answers(list(sound.values()), chosen, starts) if sound else [])
    results = [_scipy_result(member, next(answers) if isinstance(member, Problem) else member) for member in members]
    for result in results:
        if callback and result.x is not None:
            callback(OptimizeResult(result, phase=2, complete=True))
    return results
