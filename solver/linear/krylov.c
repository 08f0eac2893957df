#include "solver/linear/krylov.h"

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/base/parallel.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum {
    /* A GPU is asked how far it is once this much has been queued: launches, or multiplications in products. */
    LAUNCHES_BETWEEN_LOOKS = 100,
    WORK_BETWEEN_LOOKS = 1 << 24,
    /* CG and BiCGStab may wander for long before they fall. */
    LEAST_PATIENCE = 100,
    MOST_PATIENCE = 5000,
    /* CG lowers the error at every step, however long its residual stays up, and rounding can hide that for a while. */
    CG_PATIENCE_FACTOR = 10
};

static const double PROGRESS = 0.99;  /* a residual that does not fall to this share has stagnated */
static const double EVEN_ROWS = 4;    /* within this spread of the rows' sizes, the two norms lead the same way */
static const double MOST_DRIFT = 0.1; /* of the gain that CG claims, from its real one */

const char *cantle_krylov_outcome_name(cantle_krylov_outcome outcome)
{
    static const char *const names[] = {"converged",       "stagnated",  "breakdown",
                                        "iteration_limit", "time_limit", "interrupted"};
    return (unsigned)outcome <= CANTLE_KRYLOV_INTERRUPTED ? names[outcome] : "unknown";
}

static cantle_status allocate_work(cantle_krylov *k, cantle_error *error)
{
    cantle_type type = k->a->info.precision;
    int64_t rows = k->a->info.rows, vectors = k->method->vectors;
    k->longest_cycle = INT32_MAX;
    if (k->options.krylov == KRYLOV_GMRES) {
        int64_t length = k->longest_cycle = min_int(k->options.restart, k->a->all_rows);
        vectors += k->m ? 2 * length : length;
        arena_request(&k->memory, &k->small.triangle, type, length * (length + 1) / 2, NULL);
        arena_request(&k->memory, &k->small.rotations, type, 2 * length, NULL);
        arena_request(&k->memory, &k->small.coordinates, type, length + 1, NULL);
        arena_request(&k->memory, &k->small.first, type, length + MAX_TOTALS, NULL);
        arena_request(&k->memory, &k->small.second, type, length + MAX_TOTALS, NULL);
    }
    arena_request(&k->memory, &k->small.scalars, type, KRYLOV_SCALARS, NULL);
    arena_request(&k->memory, &k->vectors, type, vectors * rows, NULL);
    arena_request(&k->memory, &k->correction, type, rows, NULL);
    arena_request(&k->memory, &k->weights, type, rows, NULL);
    arena_request(&k->memory, &k->scratch, type, TOTALS_SCRATCH_SIZE, NULL);
    return arena_commit(&k->memory, error);
}

static cantle_status create(const cantle_block_matrix *a, cantle_preconditioner *m, const cantle_options *options,
                            cantle_krylov **out, cantle_error *error)
{
    if (m &&
        (m->a->device != a->device || m->a->info.rows != a->info.rows || m->a->info.precision != a->info.precision))
        return FAIL(error, CANTLE_BAD_INPUT, "the preconditioner must have the matrix's device, size and precision");
    cantle_krylov *k = *out = malloc(sizeof *k);
    if (!k)
        return OUT_OF_MEMORY(error, "a Krylov solver");
    *k = (cantle_krylov){.a = a,
                         .m = m && m->kind != PRECONDITIONER_NONE ? m : NULL,
                         .options = options_or_defaults(options),
                         .memory = {.device = a->device}};
    options_follow(&k->options, a->group);
    k->method = &krylov_methods[k->options.krylov];
    if (!k->options.tol_was_set)
        k->options.tol = default_tolerance(a->info.precision);
    return allocate_work(k, error);
}

cantle_status cantle_krylov_create(const cantle_block_matrix *a, cantle_preconditioner *m,
                                   const cantle_options *options, cantle_krylov **out, cantle_error *error)
{
    *out = NULL;
    if (!a)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    cantle_error problem;
    OWNED(cantle_krylov) k = NULL;
    TRY(group_conclude(a->group, create(a, m, options, &k, &problem), &problem, error));
    *out = HAND_OVER(k);
    return CANTLE_OK;
}

void cantle_krylov_destroy(cantle_krylov *solver)
{
    if (!solver)
        return;
    arena_release(&solver->memory);
    free(solver);
}

/* The outcome that the clock or the caller asks for, or else 0. Only rank 0's clock counts. */
static cantle_krylov_outcome outside_stop(const cantle_krylov *k, double deadline)
{
    bool late = !cantle_group_rank(k->a->group) && clock_seconds() >= deadline;
    uint64_t wishes = group_poll(k->a->group, late ? WISH_STOP : options_interrupted(&k->options) ? WISH_INTERRUPT : 0);
    return wishes & WISH_STOP ? CANTLE_KRYLOV_TIME_LIMIT : wishes ? CANTLE_KRYLOV_INTERRUPTED : 0;
}

/* Sets the outcome if a limit has been met after `more` iterations of this cycle. */
static bool must_stop(cantle_krylov *k, int64_t more, double deadline)
{
    cantle_krylov_result *result = &k->result;
    if (result->outcome >= CANTLE_KRYLOV_TIME_LIMIT)
        return true;
    bool spent = result->iterations + more >= k->options.iteration_limit;
    cantle_krylov_outcome stop = spent ? CANTLE_KRYLOV_ITERATION_LIMIT : outside_stop(k, deadline);
    if (stop)
        result->outcome = stop;
    return stop != 0;
}

/* Queues iterations from number `done` on, and returns how many there are then. */
static int64_t queue_iterations(cantle_krylov *k, int64_t done, int64_t most)
{
    const cantle_device *device = k->a->device;
    int64_t launches = device->launches, work = 0;
    do {
        k->method->iterate(k, done++);
        work += k->a->values.count;
    } while (device->traits.is_gpu && !k->a->group && done < most &&
             device->launches - launches < LAUNCHES_BETWEEN_LOOKS && work < WORK_BETWEEN_LOOKS);
    return done;
}

/* Whether a cycle is still getting anywhere. */
typedef struct {
    int64_t patience;
    double best; /* estimate */
    int64_t done_at_best, next_audit;
    double audited_gain;
    bool is_lost;
} cycle_watch;

static cycle_watch begin_watch(const cantle_krylov *k)
{
    int64_t usual = min_int(LEAST_PATIENCE + 2 * k->a->all_rows, MOST_PATIENCE);
    if (k->options.krylov != KRYLOV_CG)
        return (cycle_watch){usual, 1, .next_audit = INT64_MAX};
    return (cycle_watch){CG_PATIENCE_FACTOR * usual, 1, .next_audit = usual};
}

/* On a symmetric definite system CG gains what it claims, which counts as progress. On others the two part. */
static cantle_status watch_cycle(const cantle_krylov *k, cycle_watch *watch, int64_t done, double estimate,
                                 cantle_error *error)
{
    if (estimate < PROGRESS * watch->best)
        watch->best = estimate, watch->done_at_best = done;
    watch->is_lost = done - 2 * watch->done_at_best > watch->patience;
    if (done < watch->next_audit || done < 2 * watch->done_at_best)
        return CANTLE_OK;
    double claimed = 0, real = 0;
    TRY(audit_cg(k, &claimed, &real, error));
    double drift = fabs(claimed - real);
    if (drift < MOST_DRIFT * fabs(claimed - watch->audited_gain))
        watch->done_at_best = done;
    watch->is_lost |= !(drift < MOST_DRIFT * fabs(claimed));
    watch->audited_gain = claimed;
    watch->next_audit = 2 * done;
    return CANTLE_OK;
}

/* Leaves a correction that should shrink the residual to `target` times itself. */
static cantle_status run_cycle(cantle_krylov *k, double target, double deadline, bool *broke, cantle_error *error)
{
    k->small.target = fmax(target, k->a->info.precision == CANTLE_FP64 ? DBL_EPSILON : FLT_EPSILON);
    queue_stage(k, STAGE_START);
    device_fill(k->a->device, k->correction, 0);
    int64_t most = min_int(k->longest_cycle, k->options.iteration_limit - k->result.iterations), done = 0;
    double seen[KRYLOV_ESTIMATE + 1];
    cycle_watch watch = begin_watch(k);
    do {
        done = queue_iterations(k, done, most);
        /* Devices may round differently. */
        TRY(read_joined(k, buffer_part(k->small.scalars, 0, KRYLOV_ESTIMATE + 1), ALL_MAXIMA, seen, error));
        TRY(watch_cycle(k, &watch, done, seen[KRYLOV_ESTIMATE], error));
    } while (seen[KRYLOV_STATE] == KRYLOV_RUNNING && done < most && !watch.is_lost && !must_stop(k, done, deadline));
    if (k->method->finish)
        k->method->finish(k, (int64_t)seen[KRYLOV_STEPS]);
    k->result.iterations += (int64_t)seen[KRYLOV_STEPS];
    *broke = seen[KRYLOV_STATE] == KRYLOV_BROKEN;
    return CANTLE_OK;
}

/* A solve between two cycles. */
typedef struct {
    buffer b, x;
    double deadline;
    norm_kind lowered; /* by the cycles */
    krylov_residual now;
    double least_error; /* of the worst norm */
} krylov_course;

/* Runs a cycle and keeps its result if that is better. The outcome is 0 after progress. */
static cantle_status improve(cantle_krylov *k, krylov_course *c, cantle_krylov_outcome *outcome, cantle_error *error)
{
    cantle_device *device = k->a->device;
    buffer r = krylov_vectors(k, 0, 1);
    double own = c->now.judged.of[c->lowered], norm = own * k->b_norms.of[c->lowered], tol = k->options.tol;
    for (int half = 0; half < 2; half++) /* 1 / norm may not fit */
        device_axpby_clamp(device, &(axpby_clamp_args){.out = r, .x = r, .alpha = 1 / sqrt(norm)});
    k->cycle_weights = c->lowered == NORM_SCALED ? k->weights : (buffer){0};
    bool broke = false;
    double target = own > tol ? PROGRESS * tol / own : tol / worst_norm(c->now.judged, k->strictness) / 2;
    TRY(run_cycle(k, target, c->deadline, &broke, error));
    device_axpby_clamp(
        device, &(axpby_clamp_args){.out = k->correction, .x = k->correction, .y = c->x, .alpha = norm, .beta = 1});
    krylov_residual next;
    TRY(find_residual(k, c->b, k->correction, &next, error));
    double next_error = worst_norm(next.judged, k->strictness);
    bool is_new_best = next_error <= tol || next_error < PROGRESS * c->least_error;
    if (is_new_best || next.judged.of[c->lowered] < own) {
        device_copy(device, k->correction, c->x);
        c->now = next;
        c->least_error = fmin(c->least_error, next_error);
    }
    *outcome = is_new_best || next.judged.of[c->lowered] < PROGRESS * own ? CANTLE_KRYLOV_CONVERGED
               : broke || !isfinite(next_error)                           ? CANTLE_KRYLOV_BREAKDOWN
                                                                          : CANTLE_KRYLOV_STAGNATED;
    return CANTLE_OK;
}

/* Cycles lower the scaled norm, so that the rows' units change nothing. Where columns differ in their units the plain
 * norm can lead further, so it gets a turn after that has stagnated. CG's steps are the same in both. */
static cantle_status run_cycles(cantle_krylov *k, buffer b, buffer x, double spread, cantle_error *error)
{
    cantle_krylov_result *result = &k->result;
    krylov_course c = {b, x, clock_seconds() + k->options.time_limit, .lowered = NORM_SCALED};
    TRY(find_residual(k, b, x, &c.now, error));
    if (!isfinite(c.least_error = worst_norm(c.now.judged, k->strictness)))
        return FAIL(error, CANTLE_BAD_INPUT, "the residual of the start is not finite: x or the matrix is not");
    while (!result->outcome && worst_norm(c.now.judged, k->strictness) > result->tolerance &&
           !must_stop(k, 0, c.deadline)) {
        cantle_krylov_outcome outcome = CANTLE_KRYLOV_CONVERGED;
        TRY(improve(k, &c, &outcome, error));
        if (!outcome || must_stop(k, 0, c.deadline))
            continue;
        if (c.lowered == NORM_SCALED && spread > EVEN_ROWS && k->options.krylov != KRYLOV_CG) {
            c.lowered = NORM_PLAIN;
            TRY(find_residual(k, b, x, &c.now, error));
        } else {
            result->outcome = outcome;
        }
    }
    result->residual = c.now.whole.of[NORM_PLAIN];
    result->scaled_residual = c.now.whole.of[NORM_SCALED];
    if (worst_norm(c.now.judged, k->strictness) <= result->tolerance)
        result->outcome = CANTLE_KRYLOV_CONVERGED;
    return CANTLE_OK;
}

static cantle_status solve(cantle_krylov *solver, const cantle_vector *b, cantle_vector *x, cantle_error *error)
{
    const cantle_block_matrix *a = solver->a;
    TRY(vector_check(b, "b", a->device, a->info.precision, a->info.rows, error));
    TRY(vector_check(x, "x", a->device, a->info.precision, a->info.rows, error));
    if (buffers_overlap(a->device, b->elements, x->elements))
        return FAIL(error, CANTLE_BAD_INPUT, "b and x overlap");
    TRY(device_may_wait(a->device, error));
    solver->result = (cantle_krylov_result){.tolerance = solver->options.tol, .method = solver->method->name};
    double spread = 0;
    TRY(weigh_system(solver, b->elements, &spread, error));
    if (!isfinite(solver->b_norms.of[NORM_PLAIN]))
        return FAIL(error, CANTLE_BAD_INPUT, "b is not finite");
    if (solver->b_norms.of[NORM_PLAIN] == 0)
        device_fill(a->device, x->elements, 0);
    else
        TRY(run_cycles(solver, b->elements, x->elements, spread, error));
    return cantle_device_wait(a->device, error);
}

cantle_status cantle_krylov_solve(cantle_krylov *solver, const cantle_vector *b, cantle_vector *x,
                                  const cantle_krylov_result **result, cantle_error *error)
{
    *result = NULL;
    if (!solver)
        return FAIL(error, CANTLE_BAD_INPUT, "the solver is NULL");
    cantle_error problem;
    group_begin_polls(solver->a->group);
    TRY(group_conclude(solver->a->group, solve(solver, b, x, &problem), &problem, error));
    *result = &solver->result;
    return CANTLE_OK;
}
