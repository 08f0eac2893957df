#include "solver/linear/krylov.h"

#include "core/clock.h"
#include "core/error.h"
#include "core/parallel.h"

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
    /* CG lowers the error at every step, however long its residual stays up. */
    CG_PATIENCE_FACTOR = 10
};

static const double PROGRESS = 0.99; /* a residual that does not fall to this share has stagnated */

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
        k->options.tol = a->info.precision == CANTLE_FP64 ? 1e-8 : 1e-5;
    return allocate_work(k, error);
}

cantle_status cantle_krylov_create(const cantle_block_matrix *a, cantle_preconditioner *m,
                                   const cantle_options *options, cantle_krylov **out, cantle_error *error)
{
    *out = NULL;
    if (!a)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    cantle_error problem;
    cantle_krylov *k = NULL;
    cantle_status status = group_conclude(a->group, create(a, m, options, &k, &problem), &problem, error);
    if (status == CANTLE_OK)
        *out = k;
    else
        cantle_krylov_destroy(k);
    return status;
}

void cantle_krylov_destroy(cantle_krylov *solver)
{
    if (!solver)
        return;
    arena_release(&solver->memory);
    free(solver);
}

static void scale(const cantle_krylov *k, double factor, buffer x)
{
    device_axpby_clamp(k->a->device, &(axpby_clamp_args){.out = x, .x = x, .alpha = factor});
}

static cantle_status fold_vector(const cantle_krylov *k, reduction fold, double *out, cantle_error *error)
{
    buffer result = buffer_part(k->small.scalars, KRYLOV_SQUARE, 1);
    device_reduce(k->a->device, &fold, 1, k->scratch, result);
    TRY(device_read(k->a->device, result, NULL, out, error));
    group_join(k->a->group, out, 1, fold.fold == FOLD_LARGEST ? ALL_MAXIMA : ALL_SUMS);
    return group_status(k->a->group, error);
}

/* Scales r to norm 1, by way of its largest element so that no square overflows or vanishes. */
static cantle_status normalize(const cantle_krylov *k, buffer r, double *norm, cantle_error *error)
{
    double square = 0;
    TRY(fold_vector(k, (reduction){.fold = FOLD_LARGEST, .x = r}, norm, error));
    if (*norm == 0 || !isfinite(*norm))
        return CANTLE_OK;
    double unit = fmax(*norm, r.type == CANTLE_FP64 ? DBL_MIN : FLT_MIN);
    scale(k, 1 / unit, r);
    TRY(fold_vector(k, (reduction){FOLD_PRODUCT, r, r}, &square, error));
    scale(k, 1 / sqrt(square), r);
    *norm = unit * sqrt(square);
    return CANTLE_OK;
}

static cantle_status find_residual(const cantle_krylov *k, buffer b, buffer x, double *norm, cantle_error *error)
{
    buffer r = krylov_vectors(k, 0, 1);
    device_copy(k->a->device, b, r);
    queue_product(k->a, -1, x, 1, r);
    return normalize(k, r, norm, error);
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

static int64_t patience_of(const cantle_krylov *k)
{
    int64_t usual = min_int(LEAST_PATIENCE + 2 * k->a->all_rows, MOST_PATIENCE), limit = k->options.iteration_limit;
    if (k->options.krylov != KRYLOV_CG)
        return usual;
    return limit < INT64_MAX ? limit : CG_PATIENCE_FACTOR * usual;
}

/* Leaves a correction that should shrink the residual to `target` times itself. */
static cantle_status run_cycle(cantle_krylov *k, double target, double deadline, bool *broke, cantle_error *error)
{
    cantle_device *device = k->a->device;
    k->small.target = fmax(target, k->a->info.precision == CANTLE_FP64 ? DBL_EPSILON : FLT_EPSILON);
    queue_stage(k, STAGE_START);
    device_fill(device, k->correction, 0);
    int64_t most = min_int(k->longest_cycle, k->options.iteration_limit - k->result.iterations);
    int64_t patience = patience_of(k), done = 0, done_at_best = 0;
    double seen[KRYLOV_ESTIMATE + 1], best = 1;
    do {
        done = queue_iterations(k, done, most);
        TRY(device_read(device, buffer_part(k->small.scalars, 0, KRYLOV_ESTIMATE + 1), NULL, seen, error));
        group_join(k->a->group, seen, KRYLOV_ESTIMATE + 1, ALL_MAXIMA); /* devices may round differently */
        TRY(group_status(k->a->group, error));
        if (seen[KRYLOV_ESTIMATE] < PROGRESS * best)
            best = seen[KRYLOV_ESTIMATE], done_at_best = done;
    } while (seen[KRYLOV_STATE] == KRYLOV_RUNNING && done < most && done - 2 * done_at_best <= patience &&
             !must_stop(k, done, deadline));
    if (k->method->finish)
        k->method->finish(k, (int64_t)seen[KRYLOV_STEPS]);
    k->result.iterations += (int64_t)seen[KRYLOV_STEPS];
    *broke = seen[KRYLOV_STATE] == KRYLOV_BROKEN;
    return CANTLE_OK;
}

static cantle_status run_cycles(cantle_krylov *k, buffer b, buffer x, double b_norm, cantle_error *error)
{
    cantle_krylov_result *result = &k->result;
    double deadline = clock_seconds() + k->options.time_limit, norm = 0;
    TRY(find_residual(k, b, x, &norm, error));
    if (!isfinite(norm))
        return FAIL(error, CANTLE_BAD_INPUT, "the residual of the start is not finite: x or the matrix is not");
    for (bool progressed = true; progressed && norm / b_norm > result->tolerance && !must_stop(k, 0, deadline);) {
        bool broke = false;
        double next_norm = 0;
        TRY(run_cycle(k, PROGRESS * result->tolerance * (b_norm / norm), deadline, &broke, error));
        device_axpby_clamp(
            k->a->device,
            &(axpby_clamp_args){.out = k->correction, .x = k->correction, .y = x, .alpha = norm, .beta = 1});
        TRY(find_residual(k, b, k->correction, &next_norm, error));
        progressed = next_norm < PROGRESS * norm;
        if (next_norm < norm) {
            device_copy(k->a->device, k->correction, x);
            norm = next_norm;
        }
        if (!progressed && !must_stop(k, 0, deadline))
            result->outcome = broke || !isfinite(next_norm) ? CANTLE_KRYLOV_BREAKDOWN : CANTLE_KRYLOV_STAGNATED;
    }
    result->residual = norm / b_norm;
    if (result->residual <= result->tolerance)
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
    double b_norm = 0;
    device_copy(a->device, b->elements, solver->correction);
    TRY(normalize(solver, solver->correction, &b_norm, error));
    if (!isfinite(b_norm))
        return FAIL(error, CANTLE_BAD_INPUT, "b is not finite");
    if (b_norm == 0)
        device_fill(a->device, x->elements, 0);
    else
        TRY(run_cycles(solver, b->elements, x->elements, b_norm, error));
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
