#include "solver/driver/vertex/budgets.h"

#include "core/base/error.h"
#include "core/base/parallel.h"

#include <math.h>
#include <unistd.h>

/* Too little for anyone to wait for: a few hundredths of a second. */
#define SLIGHT_WORK 2e7
/* Up to this size (entries, rows and columns) the simplex method is usually the faster, and may work this long. */
#define SMALL_LP 50000
#define SMALL_LP_WORK 3e8
/* A basis of unknown origin is worth this many iterations. */
#define RESTART_ITERATIONS 5000
/* A GPU does this many units in the time of one on a CPU core, and an iteration takes it at least so long. */
#define GPU_SPEED 200
#define LEAST_GPU_ITERATION 2000
/* A CPU's iterations keep a core busy for each so much of the LP's size. The real count must not change a result. */
#define SIZE_PER_CORE 250000.0
#define USUAL_CORES 8
/* The budgets as multiples of PDHG's work. */
#define TAKEOVER_SHARE 0.5
#define CROSSOVER_SHARE 0.05
#define RESCUE_SHARE 10

/* What the factors may take unless a vertex is asked for. */
enum { FACTOR_BYTES = 256 << 20, FACTOR_BYTES_PER_ENTRY = 100 };

/* In iterations. After many, an error that only halves with each doubling falls too slowly as well. */
enum { FIRST_LOOK = 1000, MANY_ITERATIONS = 30000 };

static bool names_gpu(const cantle_options *options)
{
    return options->backend != BACKEND_AUTO && options->backend != BACKEND_CPU;
}

cantle_status check_vertex_options(const cantle_options *options, cantle_error *error)
{
    if (options->method == METHOD_SIMPLEX && options->vertex == VERTEX_OFF)
        return FAIL(error, CANTLE_BAD_INPUT, "the method simplex ends at a vertex, so the option vertex cannot be off");
    if (options->method == METHOD_SIMPLEX && names_gpu(options))
        return FAIL(error, CANTLE_UNSUPPORTED,
                    "the method simplex runs on the CPU; for a vertex by way of %s, set the option vertex to on",
                    backend_name(options->backend));
    if (options->group && insists_on_vertex(options))
        return FAIL(error, CANTLE_UNSUPPORTED,
                    "a distributed solve gives no vertex; start one process from its solution, with vertex on");
    return CANTLE_OK;
}

bool insists_on_vertex(const cantle_options *options)
{
    return options->vertex == VERTEX_ON || options->method == METHOD_SIMPLEX;
}

bool may_pivot(const cantle_options *options)
{
    return options->vertex != VERTEX_OFF && !options->group;
}

bool may_start_from_basis(const cantle_options *options)
{
    return may_pivot(options) && options->method != METHOD_HALPERN && options->method != METHOD_CLASSIC;
}

bool asks_for_pdhg(const cantle_options *options)
{
    return options->method != METHOD_AUTO || names_gpu(options) || options->device >= 0 ||
           options->precision == PRECISION_FP32 || options->precision == PRECISION_MIXED ||
           options->spmv != SPMV_HEURISTIC || options->polish == POLISH_ON;
}

simplex_limits pivot_limits(const cantle_options *options, const lp_problem *lp)
{
    int64_t half_of_memory = sysconf(_SC_PHYS_PAGES) / 2 * sysconf(_SC_PAGESIZE);
    int64_t bytes = FACTOR_BYTES + FACTOR_BYTES_PER_ENTRY * lp_size(lp);
    return (simplex_limits){.factor_bytes = insists_on_vertex(options) ? max_int(bytes, half_of_memory) : bytes,
                            .pivots = options->iteration_limit};
}

simplex_limits limits_for_vertex(solve_limits *clock, int64_t work)
{
    cantle_options options = clock->solver->options;
    options.vertex = VERTEX_ON;
    simplex_limits limits = pivot_limits(&options, &clock->solver->lp);
    limits.work = work, limits.should_stop = wants_to_stop, limits.user = clock;
    return limits;
}

int64_t iteration_work(const cantle_device *device, int64_t size, int64_t iterations)
{
    return iterations * (!device || device_is_host(device) ? size : size / GPU_SPEED + LEAST_GPU_ITERATION);
}

int64_t work_of_one_core(const cantle_device *device, const lp_problem *lp, int64_t work)
{
    double cores = fmin(fmax((double)lp_size(lp) / SIZE_PER_CORE, 1), USUAL_CORES);
    return device_is_host(device) ? (int64_t)((double)work / cores) : work;
}

int64_t batch_iteration_work(const cantle_device *device, int64_t size, int64_t iterations)
{
    return iterations * size / (device_is_host(device) ? 1 : GPU_SPEED);
}

/* Nothing is begun that is unlikely to end. */
static int64_t budget(const cantle_options *options, const lp_problem *lp, double work)
{
    return may_pivot(options) && work >= 2 * (double)simplex_least_work(lp) ? (int64_t)work : 0;
}

int64_t first_budget(const cantle_options *options, const lp_problem *lp)
{
    if (options->method == METHOD_SIMPLEX)
        return SIMPLEX_NO_LIMIT;
    return asks_for_pdhg(options) || lp_size(lp) > SMALL_LP ? 0 : budget(options, lp, SMALL_LP_WORK);
}

int64_t restart_budget(const cantle_options *options, const lp_problem *lp, int64_t cold_work)
{
    if (options->method == METHOD_SIMPLEX)
        return SIMPLEX_NO_LIMIT;
    int64_t work = cold_work ? cold_work : RESTART_ITERATIONS * lp_size(lp);
    return may_start_from_basis(options) ? max_int(work + (int64_t)SLIGHT_WORK, first_budget(options, lp)) : 0;
}

int64_t takeover_budget(const cantle_options *options, const lp_problem *lp, int64_t work)
{
    return budget(options, lp, TAKEOVER_SHARE * (double)work);
}

int64_t crossover_budget(const cantle_options *options, const lp_problem *lp, int64_t work, cantle_outcome outcome,
                         int64_t members)
{
    if (outcome != CANTLE_OPTIMAL && outcome != CANTLE_NUMERICAL_ERROR)
        return 0;
    if (insists_on_vertex(options))
        return SIMPLEX_NO_LIMIT;
    double share = outcome == CANTLE_OPTIMAL ? CROSSOVER_SHARE : RESCUE_SHARE;
    double allowance = lp_size(lp) <= SMALL_LP ? SMALL_LP_WORK : SLIGHT_WORK;
    return budget(options, lp, allowance / (double)members + share * (double)work);
}

bool has_stalled(stall_watch *watch, int64_t iterations, double error)
{
    if (!watch->next_look)
        *watch = (stall_watch){iterations + FIRST_LOOK, INFINITY, INFINITY, INFINITY};
    watch->least_error = fmin(error, watch->least_error);
    if (iterations < watch->next_look)
        return false;
    bool has_halved = watch->least_error < watch->error_at_look / 2;
    watch->next_look = 2 * iterations;
    watch->error_at_look = watch->least_error;
    return !has_halved || iterations >= MANY_ITERATIONS;
}

bool wants_new_guess(stall_watch *watch)
{
    bool is_much_better = watch->least_error < watch->error_at_guess / 10;
    watch->error_at_guess = is_much_better ? watch->least_error : watch->error_at_guess;
    return is_much_better;
}
