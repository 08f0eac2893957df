/* The solver on each back end and variant, and on any number of threads. */
#include "tests/solver/cases.h"

#include <stdlib.h>

static void gives_every_answer(void **state)
{
    cantle_options options = options_of("backend=%s tol=1e-6 presolve=off", backend_or_skip(state));
    const cantle_outcome outcomes[] = {CANTLE_OPTIMAL, CANTLE_PRIMAL_INFEASIBLE, CANTLE_DUAL_INFEASIBLE};
    for (plant_kind kind = PLANT_OPTIMUM; kind <= PLANT_UNBOUNDED; kind++) {
        lp_case c = plant_case(&SPARSE_LP, kind, 1);
        cantle_result *result = solve_checked(&c.lp, options);
        assert_string_equal(result->backend, *state);
        expect_outcome(result, outcomes[kind]);
        release_case(&c);
    }
}

static void solves_with_each_variant(void **state)
{
    const char *backend = backend_or_skip(state);
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 2);
    for (spmv_choice variant = SPMV_SCALAR; variant <= SPMV_SLICED; variant++) {
        cantle_result *result = solve_checked(&c.lp, options_of("backend=%s spmv=%s", backend, spmv_name(variant)));
        assert_string_equal(result->profile->row_spmv, spmv_name(variant));
        assert_string_equal(result->profile->column_spmv, spmv_name(variant));
        expect_objective(result, c.planted.objective, 1e-2);
    }
    log_record log;
    cantle_options options = options_of("backend=%s spmv=measure", backend);
    record_log(&options, &log);
    expect_objective(solve_checked(&c.lp, options), c.planted.objective, 1e-2);
    assert_in_log(&log, "Primal step: ");
    assert_in_log(&log, "Dual step: ");
    release_case(&c);
}

/* Even where presolve leaves nothing to multiply. */
static void vendor_variant_is_used_or_refused(void **state)
{
    const char *backend = backend_or_skip(state);
    const matrix_recipe diagonal = {"one entry a row", 4, 4, 1, 1, 0, 0, VALUES_ONE};
    cantle_options options = options_of("backend=%s spmv=vendor", backend);
    bool may_have_one = strcmp(backend, "cuda") == 0 || strcmp(backend, "hip") == 0;
    for (int k = 0; k < (may_have_one ? 1 : 2); k++) {
        lp_case c = plant_case(k ? &diagonal : &MEDIUM_LP, PLANT_OPTIMUM, 2);
        cantle_solver *solver = solver_for(&c.lp, &options);
        cantle_result *result = NULL;
        if (may_have_one && cantle_solver_run(solver, &result, NULL) == CANTLE_OK) {
            assert_honest(&c.lp, result, options.tol);
            assert_string_equal(result->profile->row_spmv, "vendor");
            expect_outcome(result, CANTLE_OPTIMAL);
        } else {
            assert_fails(cantle_solver_run(solver, &result, &error), CANTLE_UNSUPPORTED, "'vendor'");
        }
        cantle_solver_destroy(solver);
        release_case(&c);
    }
}

static void device_without_fp64_picks_mixed_precision(void **state)
{
    log_record log;
    cantle_options options = options_of("backend=%s tol=1e-9", backend_or_skip(state));
    record_log(&options, &log);
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 3);
    setenv("CANTLE_NO_FP64", "1", 1);
    cantle_solver *solver = solver_for(&c.lp, &options);
    cantle_result *result = run_checked(solver, &c.lp);
    unsetenv("CANTLE_NO_FP64");
    assert_string_equal(result->precision, "mixed");
    assert_in_log(&log, "has no fp64");
    expect_objective(result, c.planted.objective, 1e-5);
    options.precision = PRECISION_FP64;
    cantle_solver_set_options(solver, &options);
    assert_fails(cantle_solver_run(solver, &result, &error), CANTLE_UNSUPPORTED, "has no fp64");
    cantle_solver_destroy(solver);
    release_case(&c);
}

/* Large enough for every pass to be shared, with rows that are split into pieces. */
static void results_have_the_same_bits_on_any_number_of_threads(void **state)
{
    const matrix_recipe large = {"large", 24000, 70000, 1, 8, 4, 30000, VALUES_MOSTLY_FEW};
    const char *const ways[] = {"presolve=on", "presolve=off precision=mixed spmv=block",
                                "presolve=off method=classic spmv=warp"};
    lp_case c = plant_case(&large, PLANT_OPTIMUM, 4);
    for (int way = 0; way < 3; way++) {
        cantle_result *alone = solve_checked(&c.lp, options_of("iteration-limit=60 %s", ways[way]));
        for (int threads = 2; threads <= 7; threads += 5) {
            cantle_result *shared =
                solve_checked(&c.lp, options_of("iteration-limit=60 threads=%d %s", threads, ways[way]));
            assert_memory_equal(shared->x, alone->x, (size_t)large.cols * sizeof(double));
            assert_memory_equal(shared->y, alone->y, (size_t)large.rows * sizeof(double));
            assert_true(shared->gap == alone->gap && shared->primal_residual == alone->primal_residual);
            expect_outcome(shared, CANTLE_ITERATION_LIMIT);
        }
        cantle_result_destroy(alone);
    }
    release_case(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(gives_every_answer),
        ON_EACH_BACKEND(solves_with_each_variant),
        ON_EACH_BACKEND(vendor_variant_is_used_or_refused),
        cmocka_unit_test_prestate(device_without_fp64_picks_mixed_precision, "opencl"),
        cmocka_unit_test(results_have_the_same_bits_on_any_number_of_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
