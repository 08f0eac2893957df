/* Solves that are cut short: by a limit, to go on later, or by a device that fails. */
#include "tests/solver/cases.h"
#include "tests/solver/watched_backend.h"

#include <cantle/lp_batch.h>

enum { SLICES = 7 };

/* Each slice has a solver of its own, as each job on a cluster has. */
static cantle_result *solve_in_slices(const cantle_lp *lp, cantle_options options, int64_t *iterations)
{
    cantle_result *result = NULL;
    for (int slice = 0; slice < 2 * SLICES && (!result || result->outcome == CANTLE_ITERATION_LIMIT); slice++) {
        cantle_solver *solver = solver_for(lp, &options);
        if (result) {
            assert_ok(cantle_solver_set_start(solver, result->x, result->y, &error));
            assert_ok(cantle_solver_set_state(solver, result->state, result->state_size, &error));
        }
        cantle_result_destroy(result);
        result = run_checked(solver, lp);
        *iterations += options.vertex == VERTEX_OFF ? result->iterations : result->pivots;
        cantle_solver_destroy(solver);
    }
    return result;
}

static void slices_take_no_more_iterations_than_one_solve(void **state)
{
    const char *const ways[] = {"presolve=on", "presolve=off criterion=norm", "precision=mixed", "method=classic"};
    const char *backend = backend_or_skip(state);
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 3);
    make_maximisation(&c);
    for (int way = 0; way < 4; way++) {
        cantle_options options = options_of("backend=%s vertex=off tol=1e-8 %s", backend, ways[way]);
        cantle_result *whole = solve_checked(&c.lp, options);
        assert_null(whole->state);
        options.iteration_limit = whole->iterations / SLICES + 1;
        int64_t iterations = 0;
        expect_outcome(solve_in_slices(&c.lp, options, &iterations), CANTLE_OPTIMAL);
        assert_in_range(iterations, whole->iterations * 3 / 4, whole->iterations);
        cantle_result_destroy(whole);
    }
    release_case(&c);
}

/* A store that is filled in cheap hours. Its balances have terms near 1e7 and bounds of 0. */
static cantle_model *storage_model(int hours)
{
    printed_model printed;
    FILE *file = begin_printing(&printed);
    fputs("min\n", file);
    for (int t = 0; t < hours; t++)
        fprintf(file, " + %d g%d\n", 1 + t * 7 % 11, t);
    fputs("st\n", file);
    for (int t = 0; t < hours; t++)
        fprintf(file, " s%d - s%d - 0.9 c%d + 1.1 d%d = 0\n g%d + d%d - c%d = %d\n", (t + 1) % hours, t, t, t, t, t, t,
                1000000 * (3 + t * 5 % 7) / 7);
    fputs("bounds\n", file);
    for (int t = 0; t < hours; t++)
        fprintf(file, " g%d <= 1.2e6\n s%d <= %de6\n", t, t, hours);
    fputs("end\n", file);
    return parse_printed(&printed);
}

static void solve_that_floats_in_rounding_is_refined_and_resumes_so(void **state)
{
    cantle_options options = options_of("backend=%s tol=1e-8 iteration-limit=5000", backend_or_skip(state));
    cantle_model *model = storage_model(400);
    const cantle_lp *lp = cantle_model_view(model);
    cantle_result *vertex = solve_checked(lp, options_of("vertex=auto method=simplex"));
    log_record log;
    record_log(&options, &log);
    cantle_result *whole = solve_checked(lp, options);
    assert_in_log(&log, "down to rounding");
    assert_string_equal(whole->precision, "fp64");
    record_log(&options, &log);
    options.iteration_limit = whole->iterations - 5;
    int64_t iterations = 0;
    expect_outcome(solve_in_slices(lp, options, &iterations), CANTLE_OPTIMAL);
    assert_in_range(iterations, options.iteration_limit, whole->iterations);
    expect_objective(whole, vertex->objective, 1e-10);
    cantle_result_destroy(vertex);
    cantle_model_destroy(model);
}

static void slices_of_pivots_take_few_more_than_one_solve(void **state)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, seed);
        cantle_options options = options_of("vertex=auto %s", seed % 2 ? "presolve=off" : "method=simplex");
        cantle_result *whole = solve_checked(&c.lp, options);
        options.iteration_limit = whole->pivots / SLICES + 1;
        int64_t pivots = 0;
        expect_outcome(solve_in_slices(&c.lp, options, &pivots), CANTLE_OPTIMAL);
        assert_in_range(pivots, whole->pivots / 2, whole->pivots * 3 / 2);
        cantle_result_destroy(whole);
        release_case(&c);
    }
}

typedef struct {
    const cantle_lp *lp;
    int64_t count, fewest_pivots_left;
} checkpoint_record;

static void resume_from(void *user, const cantle_result *saved)
{
    checkpoint_record *record = user;
    cantle_options options = options_of("vertex=auto method=simplex");
    assert_honest(record->lp, saved, options.tol);
    cantle_solver *solver = solver_for(record->lp, &options);
    assert_ok(cantle_solver_set_start(solver, saved->x, saved->y, &error));
    assert_ok(cantle_solver_set_state(solver, saved->state, saved->state_size, &error));
    cantle_result *result = run_checked(solver, record->lp);
    if (saved->state && result->pivots < record->fewest_pivots_left)
        record->fewest_pivots_left = result->pivots;
    record->count++;
    expect_outcome(result, CANTLE_OPTIMAL);
    cantle_solver_destroy(solver);
}

static void checkpoints_among_pivots_resume_and_change_nothing(void **state)
{
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 1);
    cantle_options options = options_of("vertex=auto method=simplex");
    cantle_result *whole = solve_checked(&c.lp, options);
    checkpoint_record record = {&c.lp, 0, INT64_MAX};
    options.checkpoint_interval = 1e-9;
    cantle_options_on_checkpoint(&options, resume_from, &record);
    cantle_result *saving = solve_checked(&c.lp, options);
    assert_true(record.count > 1 && record.fewest_pivots_left < whole->pivots / 2);
    assert_int_equal(saving->pivots, whole->pivots);
    assert_memory_equal(saving->x, whole->x, (size_t)whole->cols * sizeof *whole->x);
    cantle_result_destroy(saving);
    cantle_result_destroy(whole);
    release_case(&c);
}

/* A job that is killed as it begins to polish, and what it leaves behind. */
typedef struct {
    cantle_solver *next;
    bool is_killed;
} doomed_job;

static void hand_on(void *user, const cantle_result *saved)
{
    doomed_job *job = user;
    if (job->is_killed)
        return;
    assert_ok(cantle_solver_set_start(job->next, saved->x, saved->y, &error));
    assert_ok(cantle_solver_set_state(job->next, saved->state, saved->state_size, &error));
}

static void kill_at_polishing(void *user, cantle_log_level level, const char *line)
{
    ((doomed_job *)user)->is_killed |= strstr(line, "polishing") != NULL;
}

static void job_that_was_killed_while_polishing_does_not_repeat_that(void **state)
{
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 3);
    cantle_options options = options_of("tol=1e-11 gap-tol=1e-2 polish=on checkpoint-interval=1e-9"), brief = options;
    log_record log;
    record_log(&brief, &log);
    brief.iteration_limit = 100;
    doomed_job job = {solver_for(&c.lp, &brief), false};
    cantle_options_on_checkpoint(&options, hand_on, &job);
    cantle_options_on_log(&options, kill_at_polishing, &job);
    expect_outcome(solve_checked(&c.lp, options), CANTLE_OPTIMAL);
    assert_true(job.is_killed);
    cantle_result_destroy(run_checked(job.next, &c.lp));
    assert_in_log(&log, "Going on from iteration");
    assert_null(strstr(log.text, "polishing"));
    cantle_solver_destroy(job.next);
    release_case(&c);
}

/* Whether a run goes on from an earlier one, after a change. */
static bool goes_on_after(int change)
{
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 4);
    log_record log;
    cantle_options options = options_of("vertex=off tol=1e-9 iteration-limit=50");
    record_log(&options, &log);
    cantle_solver *solver = solver_for(&c.lp, &options);
    cantle_result *first = run_checked(solver, &c.lp);
    double *state = (double *)first->state;
    if (change == 1) {
        c.cost[0] += 1;
        assert_ok(cantle_solver_set_costs(solver, c.cost, &error));
    } else if (change == 2) {
        assert_ok(cantle_solver_set_start(solver, first->x, NULL, &error));
    } else if (change == 3) {
        state[first->state_size - 1] += 1;
        assert_ok(cantle_solver_set_state(solver, state, first->state_size, &error));
    } else if (change == 4) {
        assert_ok(cantle_solver_set_state(solver, state, 3, &error));
    } else if (change == 5) {
        options.precision = PRECISION_MIXED;
        cantle_solver_set_options(solver, &options);
    } else if (change == 6) { /* a run that ends before its first iteration hands the state on */
        cantle_options idle = options;
        idle.iteration_limit = 0;
        cantle_solver_set_options(solver, &idle);
        expect_outcome(run_checked(solver, &c.lp), CANTLE_ITERATION_LIMIT);
        cantle_solver_set_options(solver, &options);
    }
    expect_outcome(run_checked(solver, &c.lp), CANTLE_ITERATION_LIMIT);
    cantle_result_destroy(first);
    cantle_solver_destroy(solver);
    release_case(&c);
    return strstr(log.text, "Going on from iteration 50 ");
}

static void state_serves_only_its_own_solve(void **state)
{
    for (int change = 0; change <= 6; change++)
        assert_int_equal(goes_on_after(change), change == 0 || change == 6);
}

static bool count_down(void *user)
{
    return --*(int *)user < 0;
}

static void set_up_ends_at_any_poll(void **state)
{
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 5);
    int polls = 0;
    for (bool iterated = false; !iterated; polls++) {
        int left = polls;
        cantle_options options = options_of("vertex=off presolve=off");
        cantle_options_on_interrupt(&options, count_down, &left);
        cantle_solver *solver = solver_for(&c.lp, &options);
        cantle_result *result = run_checked(solver, &c.lp);
        iterated = result->iterations;
        expect_outcome(result, CANTLE_INTERRUPTED);
        left = INT32_MAX;
        expect_objective(run_checked(solver, &c.lp), c.planted.objective, 1e-3);
        cantle_solver_destroy(solver);
    }
    assert_true(polls > 40); /* the layout's passes and the scaling's */
    release_case(&c);
}

/* "auto" gives such an LP 4,000 iterations on the CPU, or more where they are on a submatrix. */
static const matrix_recipe MOVING_LP = {"worth a GPU", 3000, 4000, 20, 30, 0, 0, VALUES_RANDOM};

/* Ends a solve a while after its move, however late that comes. */
static bool has_run_on_gpu(void *user)
{
    return watch.has_failed ? --*(int *)user < 0 : watch.successes_left < -300;
}

/* A solver for which OpenCL's device stands in for a GPU, and fails after so many calls. */
static cantle_solver *solver_with_gpu(const lp_case *c, int64_t successes, log_record *log)
{
    cantle_options options = options_of("backend=%s", backend_or_skip((void **)&(const char *){"opencl"}));
    cantle_device *gpu = NULL;
    assert_ok(cantle_device_open(&options, &gpu, &error));
    watch_device(gpu);
    watch.successes_left = successes;
    options = options_of("backend=auto vertex=off presolve=off tol=1e-16 iteration-limit=100000");
    record_log(&options, log);
    cantle_solver *solver = solver_for(&c->lp, &options);
    solver->devices.preferred = gpu;
    return solver;
}

static void solve_moves_to_a_gpu_and_outlives_it(void **state)
{
    lp_case c = plant_case(&MOVING_LP, PLANT_OPTIMUM, 6);
    const int64_t successes[] = {-1, 0, 30, 165};
    for (int k = 0; k < 4; k++) {
        log_record log;
        cantle_solver *solver = solver_with_gpu(&c, successes[k], &log);
        cantle_options_on_interrupt(&solver->options, has_run_on_gpu, &(int){200});
        cantle_result *result = run_checked(solver, &c.lp);
        assert_in_log(&log, "(cpu, chosen automatically)");
        assert_in_log(&log, "(opencl, chosen automatically)");
        assert_int_equal(watch.has_failed, k > 0);
        assert_int_equal(log.warnings, k > 0);
        assert_string_equal(result->backend, k ? "cpu" : "opencl");
        assert_int_equal(result->outcome, CANTLE_INTERRUPTED);
        assert_close(result->objective / c.planted.objective, 1, 1e-3);
        cantle_result_destroy(result);
        cantle_solver_destroy(solver);
        assert_int_equal(watch.blocks, 0);
    }
    release_case(&c);
}

static void batch_outlives_its_gpu(void **state)
{
    enum { MEMBERS = 300 };
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 6);
    for (int64_t successes = 0; successes <= 200; successes += 200) {
        log_record log;
        cantle_solver *solver = solver_with_gpu(&c, successes, &log);
        solver->options.tol = 1e-2;
        cantle_result *results[MEMBERS];
        assert_ok(cantle_solver_run_batch(solver, &(cantle_lp_batch){.count = MEMBERS}, results, NULL, &error));
        assert_true(watch.has_failed);
        for (int k = 0; k < MEMBERS; k++) {
            assert_string_equal(results[k]->backend, "cpu");
            expect_objective(results[k], c.planted.objective, 0.1);
        }
        cantle_solver_destroy(solver);
    }
    release_case(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_EACH_BACKEND(slices_take_no_more_iterations_than_one_solve),
        ON_EACH_BACKEND(solve_that_floats_in_rounding_is_refined_and_resumes_so),
        cmocka_unit_test(slices_of_pivots_take_few_more_than_one_solve),
        cmocka_unit_test(checkpoints_among_pivots_resume_and_change_nothing),
        cmocka_unit_test(job_that_was_killed_while_polishing_does_not_repeat_that),
        cmocka_unit_test(state_serves_only_its_own_solve),
        cmocka_unit_test(set_up_ends_at_any_poll),
        cmocka_unit_test(solve_moves_to_a_gpu_and_outlives_it),
        cmocka_unit_test(batch_outlives_its_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
