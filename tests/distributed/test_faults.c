/* One rank's allocation or device call fails. All ranks must hear of it, and be able to go on. */
#include "tests/distributed/ranks.h"
#include "tests/solver/watched_backend.h"
#include "tests/support/allocation_faults.h"

typedef struct {
    const char *settings;
    plant_kind kind;
    layout how;
} scenario;

static const scenario scenarios[] = {
    {"iteration-limit=20", PLANT_OPTIMUM, ON_RANK_0},
    {"iteration-limit=20 precision=mixed checkpoint-interval=1e-9", PLANT_OPTIMUM, EVEN_BLOCKS},
    {"iteration-limit=3 method=classic spmv=measure", PLANT_OPTIMUM, UNEVEN_BLOCKS},
    {"presolve=off", PLANT_INFEASIBLE, EVEN_BLOCKS}};
enum { SCENARIOS = sizeof scenarios / sizeof *scenarios };

static bool on_any_rank(bool value)
{
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_C_BOOL, MPI_LOR, MPI_COMM_WORLD);
    return value;
}

/* A fault may be survived, as when it hits a variant that is only being tried. */
static void assert_common_end(const lp_part *part, cantle_status status, cantle_status expected, cantle_result *result,
                              const cantle_error *error, int failing)
{
    assert_same_on_all_ranks(&status, sizeof status);
    if (status == CANTLE_OK) {
        assert_jointly_honest(part, result, 1e-4);
        cantle_result_destroy(result);
        return;
    }
    assert_null(result);
    assert_int_equal(status, expected);
    assert_same_on_all_ranks(error->message, 16);
    assert_int_equal(strncmp(error->message, "rank 1: ", 8) == 0, failing == 1);
}

static void ignore_checkpoint(void *user, const cantle_result *result)
{
}

static bool survives_failed_allocation(const scenario *s, const lp_part *part, int failing, int64_t successes)
{
    int64_t before = live_allocations();
    cantle_options options = distributed(options_of("%s", s->settings));
    cantle_options_on_checkpoint(&options, ignore_checkpoint, NULL);
    cantle_solver *solver = NULL;
    cantle_result *result = NULL;
    cantle_error failure = {0};
    assert_ok(cantle_solver_create(&options, &solver, &error));
    fail_allocation_after(rank == failing ? successes : -1);
    cantle_status status = give_part(solver, part, &failure);
    status = status ? status : cantle_solver_run(solver, &result, &failure);
    bool failed = rank == failing && allocation_has_failed();
    fail_allocation_after(-1);
    assert_common_end(part, status, CANTLE_NO_MEMORY, result, &failure, failing);
    cantle_solver_destroy(solver);
    assert_int_equal(live_allocations(), before);
    return on_any_rank(failed);
}

static bool survives_failed_call(const scenario *s, const lp_part *part, int failing, int64_t successes)
{
    cantle_solver *solver = solver_for_part(part, options_of("%s", s->settings));
    watch_backend(solver);
    watch.successes_left = rank == failing ? successes : -1;
    cantle_result *result = NULL;
    cantle_error failure = {0};
    cantle_status status = cantle_solver_run(solver, &result, &failure);
    watch.successes_left = -1;
    assert_common_end(part, status, CANTLE_DEVICE_ERROR, result, &failure, failing);
    if (successes % 8 == 0)
        cantle_result_destroy(run_part(solver, part));
    cantle_solver_destroy(solver);
    assert_int_equal(watch.blocks, 0);
    return on_any_rank(watch.has_failed);
}

/* Device calls repeat, and the later scenarios add little to the first two, so those are sampled. */
static void try_each_fault(bool (*survives)(const scenario *, const lp_part *, int, int64_t), int first_stride,
                           int stride)
{
    for (const scenario *s = scenarios; s < scenarios + SCENARIOS; s++) {
        lp_case c = plant_case(&TINY_LP, s->kind, 5);
        lp_part part = take_part(&c.lp, s->how);
        for (int failing = 0; failing < 2; failing++) {
            int64_t successes = s - scenarios;
            while (survives(s, &part, failing, successes))
                successes += s < scenarios + 2 ? first_stride : stride;
            assert_true(successes > 20);
        }
        pool_release(&part.memory);
        release_case(&c);
    }
}

static void each_failed_allocation_ends_all_ranks(void **state)
{
    try_each_fault(survives_failed_allocation, 1, 5);
}

static void a_failed_device_call_ends_all_ranks(void **state)
{
    try_each_fault(survives_failed_call, 7, 17);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failed_allocation_ends_all_ranks),
        cmocka_unit_test(a_failed_device_call_ends_all_ranks),
    };
    return cmocka_run_group_tests(tests, join_world, leave_world);
}
