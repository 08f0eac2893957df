/* Failed allocations and back-end calls, and memory over many solves. */
#include "tests/solver/cases.h"
#include "tests/solver/watched_backend.h"
#include "tests/support/allocation_faults.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    const char *settings;
    plant_kind kind;
    cantle_outcome outcome;
} scenario;

static const scenario scenarios[] = {
    {"reusable=on", PLANT_OPTIMUM, CANTLE_OPTIMAL},
    {"presolve=on", PLANT_INFEASIBLE, CANTLE_PRIMAL_INFEASIBLE},
    {"spmv=block", PLANT_UNBOUNDED, CANTLE_DUAL_INFEASIBLE},
    {"presolve=off precision=mixed tol=1e-9 checkpoint-interval=1e-9", PLANT_OPTIMUM, CANTLE_OPTIMAL},
    {"presolve=off spmv=measure", PLANT_OPTIMUM, CANTLE_OPTIMAL},
    {"presolve=off polish=on tol=1e-16 criterion=each gap-tol=0.1 iteration-limit=600", PLANT_OPTIMUM,
     CANTLE_ITERATION_LIMIT},
    {"presolve=off method=classic tol=1e-16 iteration-limit=3", PLANT_OPTIMUM, CANTLE_ITERATION_LIMIT}};
enum { SCENARIOS = sizeof scenarios / sizeof *scenarios };

static void ignore_checkpoint(void *user, const cantle_result *result)
{
}

/* A fault may be survived, as when it hits a variant that is only being tried. Otherwise the next run must work. */
static void assert_recovers(cantle_solver *solver, const lp_case *c, const scenario *s, cantle_result *result)
{
    if (result)
        assert_honest(&c->lp, result, fmax(solver->options.tol, solver->options.gap_tol));
    result = result ? result : run_checked(solver, &c->lp);
    /* So small an LP may be solved exactly within its limit. */
    bool early = s->outcome == CANTLE_ITERATION_LIMIT && result->outcome == CANTLE_OPTIMAL;
    expect_outcome(result, early ? CANTLE_OPTIMAL : s->outcome);
}

static cantle_status solve_with_updates(const lp_case *c, cantle_solver *solver, cantle_result **out,
                                        cantle_error *error)
{
    cantle_status status = cantle_solver_set_costs(solver, c->cost, error);
    status = status ? status : cantle_solver_set_row_bounds(solver, c->row_lower, c->row_upper, error);
    status = status ? status : cantle_solver_set_start(solver, NULL, NULL, error);
    return status ? status : cantle_solver_run(solver, out, error);
}

/* False once the fault comes too late to be met. */
static bool survives_failed_allocation(const lp_case *c, const scenario *s, int64_t successes)
{
    int64_t before = live_allocations();
    cantle_options options = options_of("%s", s->settings);
    cantle_options_on_checkpoint(&options, ignore_checkpoint, NULL);
    cantle_solver *solver = solver_for(&c->lp, &options);
    cantle_result *result = NULL;
    cantle_error error = {0};
    fail_allocation_after(successes);
    cantle_status status = solve_with_updates(c, solver, &result, &error);
    bool failed = allocation_has_failed();
    fail_allocation_after(-1);
    if (status == CANTLE_OK ? !result : !failed || result || status != CANTLE_NO_MEMORY || !error.message[0])
        fail_msg("status %d ('%s') at allocation %" PRId64 " with %s", status, error.message, successes, s->settings);
    assert_recovers(solver, c, s, result);
    cantle_solver_destroy(solver);
    assert_int_equal(live_allocations(), before);
    return failed;
}

static void solver_survives_each_failed_allocation(void **state)
{
    for (const scenario *s = scenarios; s < scenarios + SCENARIOS; s++) {
        lp_case c = plant_case(&TINY_LP, s->kind, 5);
        int64_t successes = 0;
        while (survives_failed_allocation(&c, s, successes))
            successes++;
        assert_true(successes > 20);
        release_case(&c);
    }
}

static cantle_status solve_in_one_call(void *user, cantle_error *error)
{
    cantle_options options = options_of("presolve=on");
    cantle_model *model = NULL;
    cantle_result *result = NULL;
    cantle_status status = cantle_model_create(user, &model, error);
    status = status ? status : cantle_solve(model, &options, &result, error);
    cantle_result_destroy(result);
    cantle_model_destroy(model);
    return status;
}

static void one_call_reports_each_failed_allocation(void **state)
{
    lp_case c = plant_case(&SPARSE_LP, PLANT_OPTIMUM, 5);
    make_maximisation(&c);
    assert_survives_failed_allocations(solve_in_one_call, &c.lp);
    release_case(&c);
}

/* Setting the model again makes the solver give back all that it holds on the device. */
static void start_over(cantle_solver *solver)
{
    assert_ok(cantle_solver_set_model(solver, solver->model, &error));
    assert_int_equal(watch.blocks, 0);
    assert_int_equal(watch.batches, 0);
}

static bool survives_failed_call(cantle_solver *solver, const lp_case *c, const scenario *s, int64_t successes)
{
    int64_t before = live_allocations();
    watch = (backend_watch){.successes_left = successes};
    cantle_result *result = NULL;
    cantle_error error = {0};
    cantle_status status = cantle_solver_run(solver, &result, &error);
    watch.successes_left = -1;
    if (status != CANTLE_OK && (result || status != CANTLE_DEVICE_ERROR || !strstr(error.message, "planned")))
        fail_msg("status %d ('%s') at call %" PRId64 " with %s", status, error.message, successes, s->settings);
    assert_recovers(solver, c, s, result);
    start_over(solver);
    assert_int_equal(live_allocations(), before);
    return watch.has_failed;
}

/* Every call on the CPU. The code above the vtable is the same elsewhere, so there a sample will do. */
static void solver_survives_each_failed_call(void **state)
{
    const char *name = backend_or_skip(state);
    bool all = strcmp(name, "cpu") == 0;
    for (const scenario *s = scenarios; s < scenarios + (all ? SCENARIOS : 1); s++) {
        lp_case c = plant_case(&TINY_LP, s->kind, 5);
        cantle_options options = options_of("backend=%s %s", name, s->settings);
        cantle_solver *solver = solver_for(&c.lp, &options);
        watch_backend(solver);
        int64_t successes = 0;
        while (survives_failed_call(solver, &c, s, successes))
            successes += all ? 1 : 7;
        assert_true(successes > 20);
        cantle_solver_destroy(solver);
        release_case(&c);
    }
}

static void model_too_large_for_the_device_says_what_it_needs(void **state)
{
    const matrix_recipe large = {"large", 10000, 10000, 3, 6, 0, 0, VALUES_RANDOM};
    cantle_options options = options_of("backend=%s presolve=off iteration-limit=1", backend_or_skip(state));
    lp_case c = plant_case(&large, PLANT_OPTIMUM, 1);
    cantle_solver *solver = solver_for(&c.lp, &options);
    cantle_device *device = watch_backend(solver);
    device->traits.memory = 1 << 19;
    cantle_result *result = NULL;
    cantle_error refusal;
    assert_int_equal(cantle_solver_run(solver, &result, &refusal), CANTLE_NO_MEMORY);
    assert_non_null(strstr(refusal.message, "has 0.5 MiB"));
    const char *needs = strstr(refusal.message, "needs ");
    double mebibytes = needs ? strtod(needs + strlen("needs "), NULL) : 0;
    device->traits.memory = (int64_t)((mebibytes + 0.05) * (1 << 20));
    result = run_checked(solver, &c.lp);
    assert_true(fabs((double)result->profile->device_bytes / (1 << 20) - mebibytes) <= 0.05);
    cantle_result_destroy(result);
    cantle_solver_destroy(solver);
    release_case(&c);
}

/* One solve in ten starts over; the others follow an update. */
static void thousand_solves_hold_memory_flat(void **state)
{
    cantle_options options = options_of("backend=%s reusable=on tol=1e-16 iteration-limit=10", backend_or_skip(state));
    lp_case c = plant_case(&TINY_LP, PLANT_OPTIMUM, 5);
    int64_t before = live_allocations(), first[4] = {0};
    cantle_solver *solver = solver_for(&c.lp, &options);
    cantle_device *device = watch_backend(solver);
    for (int k = 0; k < 1000; k++) {
        if (k % 10 == 0)
            start_over(solver);
        cantle_result *result = NULL;
        assert_ok(solve_with_updates(&c, solver, &result, &error));
        expect_outcome(result, CANTLE_ITERATION_LIMIT);
        const int64_t held[] = {live_allocations(), device->bytes_held, watch.blocks, watch.batches};
        if (k == 0)
            memcpy(first, held, sizeof held);
        assert_memory_equal(held, first, sizeof held);
    }
    assert_true(first[1] > 0 && first[3] > 0);
    cantle_solver_destroy(solver);
    assert_int_equal(live_allocations(), before);
    assert_int_equal(watch.blocks + watch.batches, 0);
    release_case(&c);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solver_survives_each_failed_allocation),
        cmocka_unit_test(one_call_reports_each_failed_allocation),
        ON_EACH_BACKEND(solver_survives_each_failed_call),
        ON_EACH_BACKEND(model_too_large_for_the_device_says_what_it_needs),
        ON_EACH_BACKEND(thousand_solves_hold_memory_flat),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
