"""What SciPy's own tests leave out."""

import inspect

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
from numpy.testing import assert_allclose

import cantle


def random_problem(seed):
    random = np.random.default_rng(seed)
    A_ub, A_eq, x = random.normal(size=(8, 12)), random.normal(size=(3, 12)), random.random(12)
    return random.normal(size=12), scipy.sparse.csc_array(A_ub), A_ub @ x + 0.1, A_eq, A_eq @ x, (-1, 2)


def test_the_arguments_are_scipys():
    def arguments(function):
        return [(each.name, each.default) for each in inspect.signature(function).parameters.values()]

    assert arguments(cantle.linprog) == arguments(scipy.optimize.linprog)


@pytest.mark.parametrize("seed", range(5))
def test_every_field_is_that_of_highs(seed):
    ours = cantle.linprog(*random_problem(seed), options={"tol": 1e-10})
    theirs = scipy.optimize.linprog(*random_problem(seed))
    assert {name for name in theirs if not name.startswith("mip_")} <= set(ours)
    for name in "x", "fun", "slack", "con", "status", "success":
        assert_allclose(ours[name], theirs[name], atol=1e-6)
    for name in "lower", "upper", "eqlin", "ineqlin":
        assert_allclose(ours[name].marginals, theirs[name].marginals, atol=1e-6)
        assert_allclose(ours[name].residual, theirs[name].residual, atol=1e-6)


def test_the_default_criterion_is_each():
    assert cantle.linprog([1]).cantle.criterion == "each"
    assert cantle.linprog([1], options={"criterion": "norm"}).cantle.criterion == "norm"


@pytest.mark.parametrize("presolve", [True, False])
def test_an_infeasible_problem_with_a_ray_of_descent_is_not_unbounded(presolve):
    A_ub, b_ub = [[0, 1, -1], [0, -1, 1]], [-1e-2, 0]
    assert cantle.linprog([-1e3, 1, 1], A_ub, b_ub, options={"presolve": presolve}).status == 2


def test_integers_are_refused_unless_relaxed():
    with pytest.raises(ValueError, match="relax=True"):
        cantle.linprog([-1], [[2]], [1], integrality=1)
    assert cantle.linprog([-1], [[2]], [1], integrality=1, options={"relax": True}).fun == pytest.approx(-0.5)
    with pytest.raises(ValueError, match="semi-continuous"):
        cantle.linprog([1], bounds=(1, 2), integrality=2, options={"relax": True})


def test_a_mistyped_option_suggests_the_right_one():
    with pytest.warns(scipy.optimize.OptimizeWarning, match="did you mean 'tol'"):
        cantle.linprog([1], options={"toll": 1e-8})


def test_a_start_is_used():
    _, *constraints = random_problem(0)
    feasible = cantle.linprog(np.zeros(12), *constraints)
    assert feasible.nit > 0 == cantle.linprog(np.zeros(12), *constraints, x0=feasible.x).nit
