"""What `linprog` and the plug-ins share: their defaults, and an answer in the terms that their users know."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

from numpy.typing import ArrayLike

from ._errors import InputError
from ._model import Model
from ._options import OptionValue, spelled
from ._result import Result
from ._solver import Solver

Verdict = Literal[
    "optimal", "infeasible", "unbounded", "infeasible_or_unbounded", "time_limit", "iteration_limit", "numerical_error"
]

_VERDICTS: dict[str, Verdict] = {
    "optimal": "optimal",
    "primal_infeasible": "infeasible",
    "dual_infeasible": "infeasible_or_unbounded",
    "time_limit": "time_limit",
    "iteration_limit": "iteration_limit",
    "interrupted": "iteration_limit",
    "numerical_error": "numerical_error",
}


class Answer(NamedTuple):
    verdict: Verdict
    result: Result

    @classmethod
    def of(cls, result: Result) -> "Answer":
        return cls(_VERDICTS[result.status], result)

    @classmethod
    def of_ray(cls, result: Result, costless: Result) -> "Answer":
        """For a result with a ray of descent, and that of the same LP without costs."""
        if costless.status == "optimal":
            return cls("unbounded", result)
        return cls.of(costless if costless.status == "primal_infeasible" else result)

    @property
    def has_point(self) -> bool:
        return self.verdict in ("optimal", "time_limit", "iteration_limit")


def solver_options(options: Mapping[str, OptionValue] | None, has_integers: bool) -> dict[str, OptionValue]:
    """The user's options over the front ends' defaults. Refuses integer variables unless `relax` is among them."""
    chosen: dict[str, OptionValue] = {"criterion": "each", **spelled(options)}
    relax = str(chosen.pop("relax", False)).lower() in ("true", "on", "1")
    if has_integers and not relax:
        raise InputError(
            "the model has integer variables, and Cantle solves only linear programs; "
            "set the option relax=True to solve its relaxation"
        )
    return chosen


def reduce_limits(solver: Solver, options: Mapping[str, OptionValue], spent: Result) -> None:
    for name, used in ("time_limit", spent.seconds), ("iteration_limit", spent.iterations):
        limit = options.get(name)
        if limit is not None and str(limit).lower() != "none":
            solver.set_options(**{name: max(float(limit) - used, 0)})


def answer(
    model: Model,
    options: Mapping[str, OptionValue],
    start: tuple[ArrayLike | None, ArrayLike | None] | None = None,
    checkpoint: Callable[[Result], object] | None = None,
) -> Answer:
    """Solves `model`. A ray of descent shows only that no optimum exists, so a second solve then decides why."""
    with Solver(model, **options) as solver:
        if start is not None:
            solver.set_start(*start)
        result = solver.solve(checkpoint=checkpoint)
        if result.status != "dual_infeasible":
            return Answer.of(result)
        reduce_limits(solver, options, result)
        solver.set_costs(0)
        solver.set_start()
        return Answer.of_ray(result, solver.solve())
