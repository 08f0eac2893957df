"""Batches and edits, against SciPy's HiGHS."""

import runpy
import subprocess
import sys

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse

import cantle

TIGHT = {"tol": 1e-9}


@pytest.fixture
def lps():
    """Nine members, of which 3 is infeasible and 5 unbounded."""
    rng = np.random.default_rng(2)
    a_ub, a_eq, inside = rng.random((4, 6)), rng.normal(size=(2, 6)), rng.random((9, 6))
    a_ub[:, 5] = a_eq[:, 5] = 0
    bounds = np.stack([np.zeros((9, 6)), inside + 1], axis=2)
    c, b_ub = rng.normal(size=(9, 6)), inside @ a_ub.T + 0.1
    b_ub[3, 0], c[5, 5], bounds[5, 5, 1] = -1, -1, np.inf
    return {"c": c, "A_ub": a_ub, "b_ub": b_ub, "A_eq": a_eq, "b_eq": inside @ a_eq.T, "bounds": bounds}


def assert_as_scipy(given, results):
    for k, result in enumerate(results):
        axes = {"c": 2, "b_ub": 2, "b_eq": 2, "bounds": 3}
        own = {name: value[k] if np.ndim(value) == axes.get(name) else value for name, value in given.items()}
        expected = scipy.optimize.linprog(**own)
        assert (result.status, result.success) == (expected.status, expected.success)
        if expected.success:
            assert np.allclose(result.x, expected.x, atol=1e-5) and np.isclose(result.fun, expected.fun)
            assert np.allclose(result.slack, expected.slack, atol=1e-5)
            for part in "ineqlin", "eqlin", "lower", "upper":
                assert np.allclose(result[part].marginals, expected[part].marginals, atol=1e-5)


def test_each_member_gets_what_linprog_gives(lps, backend):
    results = cantle.linprog_batch(**lps, options={"backend": backend, **TIGHT})
    assert [result.status for result in results] == [0, 0, 0, 2, 0, 3, 0, 0, 0]
    assert_as_scipy(lps, results)
    assert results[0].cantle.backend == backend and results[3].cantle.dual_ray is not None


@pytest.mark.parametrize("varied", ["c", "b_ub", "b_eq", "bounds"])
def test_vectors_without_the_axis_are_shared(lps, varied):
    given = lps | {name: lps[name][0] for name in {"c", "b_ub", "b_eq", "bounds"} - {varied}}
    results = cantle.linprog_batch(**given, options=TIGHT)
    assert len(results) == 9
    assert_as_scipy(given, results)


def test_small_shapes():
    def optima(*arguments, **named):
        return [result.fun for result in cantle.linprog_batch(*arguments, **named, options=TIGHT)]

    assert optima([-1, -2], [[1, 1]], [4]) == pytest.approx([-8])
    assert optima([-1, -2], [[1, 1]], [4, 5, 6]) == pytest.approx([-8, -10, -12])
    assert optima([[1, -1], [-1, -1]], bounds=(0, 3)) == pytest.approx([-3, -6])
    assert optima([1, 1], bounds=[[(1, None)], [(2, None)]]) == pytest.approx([2, 4])
    assert optima(np.empty((0, 2)), scipy.sparse.eye(2), [1, 1]) == []


def test_a_malformed_member_harms_no_other(lps):
    lps["c"][1, 0], lps["b_eq"][7, 1] = np.nan, np.inf
    seen = []
    results = cantle.linprog_batch(**lps, callback=seen.append, x0=np.zeros((9, 6)))
    assert [result.status for result in results] == [0, 4, 0, 2, 0, 3, 0, 4, 0] and len(seen) == 5
    assert "c must not contain" in results[1].message and "b_eq must not contain" in results[7].message
    assert results[1].keys() == results[0].keys()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"b_ub": np.ones((8, 4))}, "c has 9, b_ub has 8"),
        ({"c": np.ones((9, 5))}, r"c must have the shape \(6,\) or \(K, 6\)"),
        ({"c": np.full(6, np.nan)}, "c must not contain"),
        ({"b_eq": None}, "b_eq must have the shape"),
        ({"A_ub": np.ones((9, 4, 6))}, "A_ub must have two dimensions"),
        ({"bounds": np.ones((9, 5, 2))}, "bounds must be"),
        ({"integrality": 1}, "relax"),
    ],
)
def test_a_malformed_batch_is_refused(lps, change, message):
    with pytest.raises(cantle.CantleError, match=message):
        cantle.linprog_batch(**lps | change)


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_vectors_may_be_on_a_gpu(lps, library):
    module = pytest.importorskip(library)
    place = {"device": "cuda"} if library == "torch" and module.cuda.is_available() else {}
    moved = {name: module.asarray(lps[name], **place) for name in ("c", "b_ub", "bounds")}
    assert_as_scipy(lps, cantle.linprog_batch(**lps | moved, options=TIGHT))


def test_a_solvers_batch_leaves_it_as_it_was(workshop):
    with cantle.Solver(workshop, **TIGHT) as solver:
        before = solver.solve()
        with pytest.warns(cantle.CantleWarning, match="1 of 3 members are malformed"):
            first, second, third = solver.solve_batch(cost=[[5, 2], [np.nan, 0], [1, 2]], col_upper=70, part_size=2)
        assert (first.objective, third.objective) == pytest.approx((240, 150))
        assert isinstance(second, cantle.InputError) and "cost[0]" in str(second)
        after = solver.solve()
        assert after.iterations == 0 and after.objective == before.objective
        with pytest.raises(cantle.InputError, match="numbers of members differ"):
            solver.solve_batch(cost=np.ones((2, 2)), y=np.ones((3, 3)))


def test_edits_reach_the_next_solve(workshop):
    with cantle.Solver(workshop, **TIGHT) as solver:
        solver.add_rows([0, 1], upper=50, names=["varnish"])
        assert solver.solve().objective == pytest.approx(175)
        solver.add_cols(scipy.sparse.csc_array([[1.0], [0], [0], [0]]), cost=2, upper=10)
        assert solver.solve().objective == pytest.approx(180)
        solver.set_coefficients(0, [0, 2], [1, 5])
        assert solver.solve().objective == pytest.approx(208)
        solver.delete_rows([False, True, False, False])
        solver.delete_cols([2, 2])
        assert solver.solve().x == pytest.approx([40, 50])
        model = solver.get_model()
    assert model.shape == solver.shape == (3, 2) and model.row_names == ("", "", "varnish")
    assert (model.matrix.toarray() == [[1, 1], [1, 0], [0, 1]]).all() and workshop.matrix[0, 0] == 2


@pytest.mark.parametrize(
    ("edit", "arguments", "message"),
    [
        ("add_rows", ([1, 2, 3],), "3 columns, but the LP has 2"),
        ("add_rows", ([1, 2], [0, 0]), r"lower must have the shape \(1,\)"),
        ("add_cols", ([1, 2, np.nan],), "(?i)nan|finite"),
        ("delete_rows", ([0, 3],), r"rows\[1\] is 3"),
        ("delete_cols", ([True],), "mask"),
        ("delete_cols", ([0.5],), "integers"),
        ("set_coefficients", ([0, 0], [1, 1], 2), "twice"),
        ("set_coefficients", ([0, 1], [0, 1, 1], 2), "do not match"),
    ],
)
def test_a_failed_edit_changes_nothing(workshop, edit, arguments, message):
    with cantle.Solver(workshop, **TIGHT) as solver:
        with pytest.raises((cantle.InputError, TypeError), match=message):
            getattr(solver, edit)(*arguments)
        assert solver.shape == (3, 2) and solver.solve().objective == pytest.approx(180)


def test_benders_example_reaches_the_whole_lps_optimum(source, capsys):
    runpy.run_path(str(source / "examples/python/benders.py"))
    assert "As one LP" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("script", "flags", "expected"),
    [
        ("lp_batches.py", ["--members", "9", "--warm", "--highs", "0"], "9 hold (9 optimal)"),
        ("lp_added_rows.py", ["--rows", "cuts"], "next over cold"),
    ],
)
def test_benchmarks_run(source, script, flags, expected):
    command = [sys.executable, source / "bench" / script, source / "examples/bakery.mps", *flags]
    assert expected in subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_a_member_with_a_cheap_column_that_nothing_stops_is_unbounded():
    costs, bounds = [[-0.002, 3000], [0.002, 3000]], [(0, None), (0.001, 0.003)]
    results = cantle.linprog_batch(costs, A_ub=[[0, 1]], b_ub=[1], bounds=bounds, options={"criterion": "norm"})
    assert [result.status for result in results] == [3, 0]
