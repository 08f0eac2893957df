"""Cantle as a PuLP solver: `problem.solve(cantle.pulp.CANTLE(tol=1e-6))`."""

from typing import Any

import pulp

from ._errors import InputError
from ._front_end import Answer, answer, solver_options
from ._model import Model
from ._options import OptionValue
from ._rows import Rows

__all__ = ["CANTLE"]

_IS_VERSION_4 = hasattr(pulp, "LpSolveStatus")

# By their names in PuLP 4 and before it.
_STATUSES = {
    "optimal": ("Optimal", "Optimal"),
    "infeasible": ("Infeasible", "Infeasible"),
    "unbounded": ("Unbounded", "Unbounded"),
    "infeasible_or_unbounded": ("Undefined", "Undefined"),
    "time_limit": ("TimeLimit", "NotSolved"),
    "iteration_limit": ("IterationLimit", "NotSolved"),
    "numerical_error": ("NumericalError", "Undefined"),
}


def _model(problem: Any, variables: list[Any], constraints: list[Any]) -> Model:
    rows, objective = Rows(hash), problem.objective  # a variable's hash is its number, or its address
    rows.columns(variables)
    for constraint in constraints:
        terms = list(constraint.items())
        rows.add((term[0] for term in terms), (term[1] for term in terms), (constraint.getLb(), constraint.getUb()))
    costs = zip(rows.columns(objective.keys()), objective.values(), strict=True)
    bounds = [(variable.lowBound, variable.upBound) for variable in variables]
    return rows.model(costs, bounds, objective.constant, problem.sense == pulp.LpMaximize)


def _load(found: Answer, model: Model, variables: list[Any], constraints: list[Any]) -> None:
    result = found.result
    if not found.has_point:
        for variable in variables:
            variable.varValue = variable.dj = None
        for constraint in constraints:
            constraint.pi = constraint.slack = None
        return
    for variable, value, reduced_cost in zip(variables, result.x.tolist(), result.reduced_costs.tolist(), strict=True):
        variable.varValue, variable.dj = value, reduced_cost
    activities = (model.matrix @ result.x).tolist()
    for constraint, price, activity in zip(constraints, result.y.tolist(), activities, strict=True):
        constraint.pi, constraint.slack = price, -constraint.constant - activity


class CANTLE(pulp.LpSolver):
    """Takes PuLP's usual arguments and Cantle's options. `mip=False` or `relax=True` relaxes integer variables.

    `pi` and `dj` are the objective's derivatives in its own sense. `problem.solverModel` becomes Cantle's `Result`.
    """

    name = "CANTLE"

    def __init__(
        self,
        mip: bool = True,
        msg: bool = True,
        timeLimit: float | None = None,
        warmStart: bool = False,
        **options: OptionValue,
    ) -> None:
        super().__init__(mip=mip, msg=msg, timeLimit=timeLimit, warmStart=warmStart, **options)

    def available(self) -> bool:
        return True

    def copy(self) -> "CANTLE":
        return type(self)(self.mip, self.msg, self.timeLimit, **self.optionsDict)

    def actualSolve(self, lp: Any, **options: OptionValue) -> Any:
        began = pulp.apis.core.clocks() if _IS_VERSION_4 else None
        if lp.has_sos() if _IS_VERSION_4 else lp.sos1 or lp.sos2:
            raise pulp.PulpSolverError("Cantle solves only linear programs, and the model has SOS constraints")
        given = {"relax": not self.mip, "verbose": self.msg, "time_limit": self.timeLimit} | self.optionsDict | options
        warm_start = given.pop("warmStart")
        try:
            chosen = solver_options(given, lp.isMIP())
        except InputError as refusal:
            raise pulp.PulpSolverError(str(refusal)) from None
        variables = lp.variables()
        constraints = list(lp.constraints() if callable(lp.constraints) else lp.constraints.values())
        model = _model(lp, variables, constraints)
        start = [variable.varValue or 0 for variable in variables], [constraint.pi or 0 for constraint in constraints]
        found = answer(model, chosen, start if warm_start else None)
        _load(found, model, variables, constraints)
        lp.solverModel = found.result
        status, old_status = _STATUSES[found.verdict]
        if _IS_VERSION_4:  # the point at a limit may break constraints, so it does not count as a solution
            return self.buildStats(lp, pulp.LpSolveStatus[status], found.verdict == "optimal", start=began)
        lp.assignStatus(getattr(pulp, f"LpStatus{old_status}"))
        return lp.status
