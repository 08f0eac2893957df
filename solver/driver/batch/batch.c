/* The order of a batch: choosing a device, and sharing the members out. */
#include "solver/driver/batch/job.h"

#include "core/base/parallel.h"
#include "solver/batch/tiled_operator.h"
#include "solver/driver/vertex/budgets.h"

#include <inttypes.h>
#include <omp.h>

/* A CPU thread's part: enough to keep its tiles full as members leave, and few enough for threads to end together. */
enum { CPU_PART = 64, PARTS_PER_THREAD = 2 };

enum { PROGRESS_SECONDS = 5 };

static void report_ended(job *j)
{
    double seconds = solve_seconds(&j->limits);
    if (seconds < j->logged_seconds + PROGRESS_SECONDS)
        return;
    j->logged_seconds = seconds;
    log_line(&j->solver->options, CANTLE_LOG_INFO, "%" PRId64 " of %" PRId64 " members have ended after %.0f seconds",
             (int64_t)j->ended, j->count, seconds);
}

bool worker_should_stop(void *user)
{
    const worker *w = user;
    job *j = w->j;
    if (w->is_caller)
        report_ended(j);
    return j->failed || (w->is_caller ? wants_to_stop(&j->limits) : limit_is_reached(&j->limits));
}

void await_team(worker *w, atomic_int *done)
{
    ++*done;
    while (w->is_caller && *done < omp_get_num_threads() && !worker_should_stop(w))
        nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

static int64_t fitting_part(const job *j, const cantle_device *device, int64_t asked, int sharers)
{
    int64_t room = max_int(pdhg_batch_room(device, &j->lp, j->settings.precision) / sharers, 1);
    return min_int(min_int(room, j->count), asked ? asked : INT64_MAX);
}

static cantle_status work_on_own_cpu(worker *w, cantle_error *error)
{
    cantle_options options = w->j->solver->options;
    options.backend = BACKEND_CPU;
    options.threads = 1;
    TRY(cantle_device_open(&options, &w->device, error));
    cantle_status status = solve_parts(w, error);
    cantle_device_close(w->device);
    return status;
}

/* Each thread solves parts of its own, so threads never wait for each other. */
static cantle_status share_between_threads(job *j, int threads, int64_t part_size, cantle_error *error)
{
    cantle_status status = CANTLE_OK;
    atomic_int done = 0;
#pragma omp parallel num_threads(threads)
    {
        worker w = {j, NULL, omp_get_thread_num() == 0, part_size};
        cantle_error failure;
        if (j->next_member < j->count && work_on_own_cpu(&w, &failure) != CANTLE_OK &&
            !atomic_exchange(&j->failed, true))
            status = FAIL(error, failure.status, "%s", failure.message);
        await_team(&w, &done);
    }
    return status;
}

static cantle_status solve_on_cpu(job *j, cantle_device *device, int64_t asked, cantle_error *error)
{
    int64_t width = tile_width(device, j->count), tiles = divide_up(j->count, width);
    /* A few members of a large LP do better with all threads on each product. */
    int threads = tiles < device->threads && lp_size(&j->lp) >= PARALLEL_MIN_WORK ? 1 : device->threads;
    int64_t share = min_int(divide_up(tiles, threads > 1 ? (int64_t)threads * PARTS_PER_THREAD : 1) * width, CPU_PART);
    int64_t part_size = min_int(fitting_part(j, device, asked, threads), share);
    if (threads > 1 && part_size < j->count)
        return share_between_threads(j, threads, part_size, error);
    return solve_parts(&(worker){j, device, true, part_size}, error);
}

static cantle_status solve_on(job *j, cantle_device *device, int64_t asked, cantle_error *error)
{
    const cantle_options *options = &j->solver->options;
    TRY(settings_for(options, device, &j->settings, error));
    log_line(options, CANTLE_LOG_INFO, "Device: %s (%s)", device->info.name, device->info.backend);
    device->peak_bytes = device->bytes_held;
    method_settings scaling = {.precision = j->settings.precision, .set_up = {wants_to_stop, &j->limits}};
    cantle_status status = pdhg_batch_scale(device, &j->lp, &scaling, &j->memory, &j->scaling, error);
    if (status != CANTLE_OK) /* past a limit, each member ends at once when it is solved alone */
        return status == CANTLE_CANCELLED ? CANTLE_OK : status;
    if (device_is_host(device))
        return solve_on_cpu(j, device, asked, error);
    return solve_parts(&(worker){j, device, true, fitting_part(j, device, asked, 1)}, error);
}

static void forget_results(job *j)
{
    for (int64_t index = 0; index < j->count; index++) {
        cantle_result_destroy(j->results[index]);
        j->results[index] = NULL;
    }
    j->next_member = j->ended = 0;
}

static cantle_status solve_together(job *j, int64_t asked, cantle_error *error)
{
    cantle_solver *solver = j->solver;
    for (;;) {
        cantle_device *device = NULL;
        cantle_error failure = {0};
        TRY(placement_choose(&solver->devices, &solver->options, lp_size(&j->lp) * j->count, 0, &device, error));
        if (solve_on(j, device, asked, &failure) == CANTLE_OK)
            return CANTLE_OK;
        solver_drop_engine(solver);
        if (!placement_gives_up(&solver->devices, &solver->options, device, &failure))
            return FAIL(error, failure.status, "%s", failure.message);
        forget_results(j);
    }
}

static void report_outcomes(const job *j)
{
    int64_t counts[CANTLE_NUMERICAL_ERROR + 1] = {0}, malformed = 0;
    for (int64_t index = 0; index < j->count; index++)
        ++*(j->results[index] ? &counts[j->results[index]->outcome] : &malformed);
    const cantle_options *options = &j->solver->options;
    for (cantle_outcome outcome = 0; outcome <= CANTLE_NUMERICAL_ERROR; outcome++)
        if (counts[outcome])
            log_line(options, CANTLE_LOG_INFO, "Status: %s for %" PRId64 " of %" PRId64 " members",
                     cantle_outcome_name(outcome), counts[outcome], j->count);
    if (malformed)
        log_line(options, CANTLE_LOG_WARNING, "%" PRId64 " of %" PRId64 " members are malformed, and have no result",
                 malformed, j->count);
}

static cantle_status solve_batch(job *j, const cantle_lp_batch *lps, cantle_error *error)
{
    TRY(solver_require_model(j->solver, error));
    TRY(solver_require_continuous(j->solver, error));
    TRY(solver_require_linear(j->solver, "a batch", error));
    TRY(solver_analyse_matrix(j->solver, error));
    TRY(take_inputs(j, lps, error));
    const cantle_options *options = &j->solver->options;
    TRY(check_vertex_options(options, error));
    bool by_simplex = false;
    TRY(solve_by_simplex(j, &by_simplex, error));
    bool is_halpern = options->method == METHOD_AUTO || options->method == METHOD_HALPERN;
    if (j->count && !by_simplex && is_halpern && options->polish != POLISH_ON)
        TRY(solve_together(j, lps->part_size, error));
    TRY(solve_rest_alone(j, error));
    report_outcomes(j);
    return CANTLE_OK;
}

cantle_status cantle_solver_run_batch(cantle_solver *solver, const cantle_lp_batch *lps, cantle_result **results,
                                      cantle_error *member_errors, cantle_error *error)
{
    if (!lps || (lps->count && !results))
        return FAIL(error, CANTLE_BAD_INPUT, "cantle_solver_run_batch needs a batch and room for its results");
    if (lps->count < 0 || lps->count > INT32_MAX)
        return FAIL(error, CANTLE_BAD_INPUT, "a batch has 0 to %d members, not %" PRId64, INT32_MAX, lps->count);
    for (int64_t index = 0; index < lps->count; index++)
        results[index] = NULL;
    if (lps->part_size < 0)
        return FAIL(error, CANTLE_BAD_INPUT, "part_size is negative");
    if (solver->options.group)
        return FAIL(error, CANTLE_UNSUPPORTED,
                    "a batch runs on one device: give each rank a solver and members of its own");
    job j = {solver, .count = lps->count, .results = results, .member_errors = member_errors};
    begin_limits(&j.limits, solver);
    cantle_status status = solve_batch(&j, lps, error);
    if (status != CANTLE_OK)
        forget_results(&j);
    pool_release(&j.memory);
    return status;
}
