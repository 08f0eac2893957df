/* Solves that iterate on the active submatrix. */
#include "solver/driver/solver.h"
#include "solver/pdlp/internal.h"
#include "tests/solver/cases.h"

/* Few of its columns can be off their bounds. */
static const matrix_recipe WIDE_LP = {"wide", 60, 4000, 500, 600, 0, 0, VALUES_RANDOM};
#define USED "Most lines rest"

/* Puts nine in ten columns on a lower bound at the planted.point, with a reduced cost that holds them there. */
static lp_case resting_case(void)
{
    lp_case c = plant_case(&WIDE_LP, PLANT_OPTIMUM, 1);
    for (int32_t j = 0; j < WIDE_LP.cols; j++) {
        if (j % 10 == 0)
            continue;
        c.col_lower[j] = c.planted.point.x[j];
        c.col_upper[j] = INFINITY;
        c.cost[j] = 0.3 * (1 + j % 7) + csr_row_product(&c.planted.lp.by_col, j, c.planted.point.y);
    }
    c.planted.objective = c.lp.offset;
    for (int32_t j = 0; j < WIDE_LP.cols; j++)
        c.planted.objective += c.cost[j] * c.planted.point.x[j];
    return c;
}

static void count_checkpoint(void *user, const cantle_result *result)
{
    *(int *)user += result->state != NULL;
}

static void answer_is_the_same_with_any_threads_and_with_checkpoints(void **state)
{
    lp_case c = resting_case();
    cantle_result *results[3];
    int checkpoints = 0;
    for (int k = 0; k < 3; k++) {
        log_record log;
        cantle_options options =
            options_of("presolve=off tol=1e-8 checkpoint-interval=1e-9 threads=%d", k == 1 ? 3 : 1);
        record_log(&options, &log);
        cantle_options_on_checkpoint(&options, k == 2 ? count_checkpoint : NULL, &checkpoints);
        results[k] = solve_checked(&c.lp, options);
        assert_in_log(&log, USED);
    }
    assert_memory_equal(results[0]->x, results[1]->x, WIDE_LP.cols * sizeof(double));
    assert_in_range(results[2]->iterations, results[0]->iterations / 2, results[0]->iterations);
    assert_true(checkpoints > 5);
    for (int k = 0; k < 3; k++)
        expect_objective(results[k], c.planted.objective, 1e-6);
    release_case(&c);
}

static void slices_end_at_their_limit_and_go_on(void **state)
{
    lp_case c = resting_case();
    cantle_options options = options_of("presolve=off tol=1e-8");
    cantle_result *result = solve_checked(&c.lp, options);
    options.iteration_limit = result->iterations / 3;
    cantle_solver *solver = solver_for(&c.lp, &options);
    for (int slice = 0; slice < 5 && (!slice || result->outcome != CANTLE_OPTIMAL); slice++) {
        cantle_result_destroy(result);
        result = run_checked(solver, &c.lp);
        assert_true(result->outcome == CANTLE_OPTIMAL || result->iterations == options.iteration_limit);
    }
    expect_objective(result, c.planted.objective, 1e-6);
    cantle_solver_destroy(solver);
    release_case(&c);
}

static void device_with_no_room_for_it_solves_the_whole(void **state)
{
    lp_case c = resting_case();
    log_record log;
    cantle_options options = options_of("presolve=off tol=1e-8 iteration-limit=1");
    cantle_solver *solver = solver_for(&c.lp, &options);
    expect_outcome(run_checked(solver, &c.lp), CANTLE_ITERATION_LIMIT);
    solver->devices.preferred->traits.memory = solver->devices.preferred->bytes_held;
    options.iteration_limit = 100000;
    record_log(&options, &log);
    cantle_solver_set_options(solver, &options);
    expect_objective(run_checked(solver, &c.lp), c.planted.objective, 1e-6);
    assert_in_log(&log, USED);
    cantle_solver_destroy(solver);
    release_case(&c);
}

/* The LP is large for a GPU that says it has one compute unit. */
static cantle_solver *small_gpu_solver(const lp_case *c, cantle_options options)
{
    cantle_solver *solver = solver_for(&c->lp, &options);
    assert_ok(cantle_device_open(&options, &solver->devices.preferred, &error));
    solver->devices.stage = OPENED;
    solver->devices.preferred->traits.compute_units = 1;
    return solver;
}

static bool has_pruned(const cantle_solver *solver)
{
    return solver->engine->recordings[LONG_PRUNED_RUN].handle;
}

static void gpu_prunes_and_repeats_its_answer(void **state)
{
    const char *backend = backend_or_skip(state);
    lp_case c = resting_case();
    cantle_result *results[3];
    for (int k = 0; k < 3; k++) {
        cantle_solver *solver = small_gpu_solver(
            &c, options_of("backend=%s presolve=off tol=1e-8 precision=%s", backend, k < 2 ? "auto" : "mixed"));
        results[k] = run_checked(solver, &c.lp);
        assert_true(has_pruned(solver));
        cantle_solver_destroy(solver);
    }
    assert_memory_equal(results[0]->x, results[1]->x, WIDE_LP.cols * sizeof(double));
    for (int k = 0; k < 3; k++)
        expect_objective(results[k], c.planted.objective, 1e-6);
    release_case(&c);
}

static void gpu_with_no_room_to_prune_solves_the_whole(void **state)
{
    const char *backend = backend_or_skip(state);
    lp_case c = resting_case();
    cantle_options options = options_of("backend=%s presolve=off tol=1e-8 iteration-limit=1", backend);
    cantle_solver *solver = small_gpu_solver(&c, options);
    expect_outcome(run_checked(solver, &c.lp), CANTLE_ITERATION_LIMIT);
    solver->devices.preferred->traits.memory = solver->devices.preferred->bytes_held;
    options.iteration_limit = 100000;
    cantle_solver_set_options(solver, &options);
    expect_objective(run_checked(solver, &c.lp), c.planted.objective, 1e-6);
    assert_true(solver->engine->pruning.memory.device && !has_pruned(solver));
    cantle_solver_destroy(solver);
    release_case(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answer_is_the_same_with_any_threads_and_with_checkpoints),
        cmocka_unit_test(slices_end_at_their_limit_and_go_on),
        cmocka_unit_test(device_with_no_room_for_it_solves_the_whole),
        ON_EACH_GPU(gpu_prunes_and_repeats_its_answer),
        ON_EACH_GPU(gpu_with_no_room_to_prune_solves_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
