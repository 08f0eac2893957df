#include "solver/linear/system.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "solver/linear/block_matrix.h"
#include "solver/linear/host_setup.h"

#include <stdlib.h>

/* What each threshold factorisation drops. The last is complete. */
static const double DROPS[] = {1e-3, 1e-5, 1e-8, 0};

/* As weigh_rows in solver/linear/kernels/blocks.h does. */
static void weigh_host_rows(cantle_system *s)
{
    double coupled = 0, total = 0;
    bool has_tie = false;
    for (int32_t row = 0; row < s->a.rows; row++) {
        double sum = 0, largest = 0, smallest = INFINITY;
        for (int64_t k = s->a.start[row]; k < s->a.start[row + 1]; k++) {
            double magnitude = fabs(s->a.value[k]);
            sum += magnitude;
            largest = fmax(largest, magnitude);
            smallest = magnitude > 0 ? fmin(smallest, magnitude) : smallest;
        }
        s->weights[row] = isnormal(1 / sum) ? 1 / sum : 1;
        has_tie |= IS_TIE(sum, largest, smallest);
        if (smallest < sum)
            coupled++, total += s->weights[row];
    }
    s->usual_weight = has_tie ? total / coupled : 0;
}

static cantle_status take_matrix(cantle_system *s, const cantle_sparse *arrays, cantle_error *error)
{
    TRY(import_square(arrays, s->device->threads, &s->host, &s->a, error));
    double **vectors[] = {&s->weights, &s->r, &s->trial, &s->spare};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
        if (!(*vectors[k] = POOL_ARRAY(&s->host, double, s->a.rows)))
            return OUT_OF_MEMORY(error, "a system");
    weigh_host_rows(s);
    return CANTLE_OK;
}

static cantle_status create(cantle_device *device, const cantle_sparse *arrays, int block_size,
                            const cantle_options *options, cantle_system **out, cantle_error *error)
{
    if (!device)
        return FAIL(error, CANTLE_BAD_INPUT, "the device is NULL");
    cantle_system *s = *out = malloc(sizeof *s);
    if (!s)
        return OUT_OF_MEMORY(error, "a system");
    *s = (cantle_system){device, options_or_defaults(options), .block_size = block_size};
    cantle_group *group = s->options.group = cantle_group_size(s->options.group) > 1 ? s->options.group : NULL;
    options_follow(&s->options, group);
    group_follow(group, &s->block_size, sizeof s->block_size);
    TRY(device_precision(device, s->options.precision, &s->precision, error));
    if (!s->options.tol_was_set)
        s->options.tol = default_tolerance(s->options.precision == PRECISION_MIXED ? CANTLE_FP64 : s->precision);
    s->is_first_rank = !cantle_group_rank(group);
    if (s->is_first_rank)
        TRY(take_matrix(s, arrays, error));
    group_follow(group, &s->usual_weight, sizeof s->usual_weight);
    return CANTLE_OK;
}

cantle_status cantle_system_create(cantle_device *device, const cantle_sparse *arrays, int block_size,
                                   const cantle_options *options, cantle_system **out, cantle_error *error)
{
    OWNED(cantle_system) s = *out = NULL;
    cantle_error problem;
    cantle_status status = create(device, arrays, block_size, options, &s, &problem);
    TRY(group_conclude(options ? options->group : NULL, status, &problem, error));
    *out = HAND_OVER(s);
    return CANTLE_OK;
}

static void release_engine(linear_engine *e)
{
    cantle_krylov_destroy(e->solver);
    cantle_vector_destroy(e->b);
    cantle_vector_destroy(e->x);
    cantle_preconditioner_destroy(e->m);
    cantle_block_matrix_destroy(e->a);
    pool_release(&e->host);
    *e = (linear_engine){0};
}

void cantle_system_destroy(cantle_system *system)
{
    if (!system)
        return;
    release_engine(&system->engine);
    pool_release(&system->host);
    free(system);
}

static cantle_status make_vectors(linear_engine *e, cantle_error *error)
{
    const cantle_block_matrix_info *a = &e->a->info;
    if (!(e->part = POOL_ARRAY(&e->host, double, a->rows)))
        return OUT_OF_MEMORY(error, "a vector");
    TRY(cantle_vector_create(e->a->device, a->precision, a->rows, &e->b, error));
    return cantle_vector_create(e->a->device, a->precision, a->rows, &e->x, error);
}

static cantle_status finish_engine(linear_engine *e, const cantle_options *options, cantle_error *error)
{
    TRY(cantle_group_agree(options->group, make_vectors(e, error), error));
    return cantle_krylov_create(e->a, e->m, options, &e->solver, error);
}

/* A rank's preconditioner sees only its own columns, so each row must go to the rank that has its pivot. */
static cantle_status arrange_for_ranks(cantle_system *s, pool *scratch, csr *out, cantle_error *error)
{
    linear_engine *e = &s->engine;
    pivot_plan plan;
    TRY(plan_pivots(&s->a, &(setup_limits){&s->options, s->deadline, 0}, scratch, &plan, error));
    if (!plan.row_of && !plan.depth)
        return CANTLE_OK;
    int32_t *place = POOL_ARRAY(scratch, int32_t, s->a.rows);
    e->rows = POOL_ARRAY(&e->host, int32_t, s->a.rows);
    e->columns = POOL_ARRAY(&e->host, int32_t, s->a.rows);
    if (!place || e->host.failed)
        return OUT_OF_MEMORY(error, "an ordering");
    for (int32_t k = 0; k < s->a.rows; k++)
        e->columns[k] = k;
    if (!delay_pivots(&plan, true, e->columns))
        return OUT_OF_MEMORY(error, "an ordering");
    for (int32_t k = 0; k < s->a.rows; k++) {
        e->rows[k] = plan.row_of ? plan.row_of[k] : e->columns[k];
        place[e->columns[k]] = k;
    }
    return csr_reorder(&s->a, e->rows, place, s->device->threads, scratch, out) ? CANTLE_OK
                                                                                : OUT_OF_MEMORY(error, "an ordering");
}

static cantle_status deal_matrix(cantle_system *s, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    csr dealt = s->a;
    bool arranges = s->options.group && s->is_first_rank && s->block_size == 1;
    cantle_status status = arranges ? arrange_for_ranks(s, &scratch, &dealt, error) : CANTLE_OK;
    TRY(cantle_group_agree(s->options.group, status, error));
    return deal_block_matrix(s->device, &dealt, s->block_size, &s->options, &s->engine.a, error);
}

static double seconds_left(const cantle_system *s)
{
    return fmax(s->deadline - clock_seconds(), 0);
}

static cantle_status build_engine(cantle_system *s, cantle_error *error)
{
    TRY(deal_matrix(s, error));
    cantle_options options = s->options;
    options.time_limit = seconds_left(s);
    TRY(cantle_preconditioner_create(s->engine.a, &options, &s->engine.m, error));
    return finish_engine(&s->engine, &options, error);
}

static cantle_krylov_outcome cause_of_cancel(const cantle_system *s)
{
    return group_any(s->options.group, seconds_left(s) == 0) ? CANTLE_KRYLOV_TIME_LIMIT : CANTLE_KRYLOV_INTERRUPTED;
}

cantle_status prepare_engine(cantle_system *s, cantle_krylov_outcome *stop, cantle_error *error)
{
    if (s->engine.solver || s->is_alone)
        return CANTLE_OK;
    double began = clock_seconds();
    cantle_status status = build_engine(s, error);
    s->result.setup_seconds += clock_seconds() - began;
    if (status != CANTLE_OK)
        release_engine(&s->engine);
    if (status != CANTLE_CANCELLED)
        return status;
    *stop = cause_of_cancel(s);
    return CANTLE_OK;
}

/* On this rank alone. */
static cantle_status build_threshold_engine(const cantle_system *s, double drop, linear_engine *e, cantle_error *error)
{
    cantle_options alone = s->options;
    alone.group = NULL;
    log_line(&alone, CANTLE_LOG_INFO, "no progress; factorising with pivoting, and dropping entries under %g", drop);
    SCRATCH_POOL(scratch);
    host_factors factors;
    TRY(threshold_lu(&s->a, drop, &(setup_limits){&alone, s->deadline, 0}, &scratch, &factors, error));
    TRY(deal_block_matrix(s->device, &s->a, 1, &alone, &e->a, error));
    TRY(preconditioner_from_factors(e->a, &factors, &alone, &e->m, error));
    pool_release(&scratch); /* before the vectors take their memory */
    return finish_engine(e, &alone, error);
}

static bool may_strengthen(const cantle_system *s)
{
    const cantle_options *o = &s->options;
    return o->preconditioner == PRECONDITIONER_ILU && !o->fill && !o->sweeps && o->schedule != SCHEDULE_VENDOR &&
           o->krylov != KRYLOV_CG && s->rung < (int)(sizeof DROPS / sizeof *DROPS);
}

cantle_status strengthen_engine(cantle_system *s, cantle_krylov_outcome *outcome, cantle_error *error)
{
    if (!may_strengthen(s))
        return CANTLE_OK;
    double began = clock_seconds();
    linear_engine stronger = {0};
    cantle_status status = s->is_first_rank ? build_threshold_engine(s, DROPS[s->rung], &stronger, error) : CANTLE_OK;
    status = cantle_group_agree(s->options.group, status, error);
    s->result.setup_seconds += clock_seconds() - began;
    release_engine(status == CANTLE_OK ? &s->engine : &stronger);
    if (status == CANTLE_OK) {
        s->engine = stronger;
        s->is_alone = true;
        s->rung++;
        *outcome = CANTLE_KRYLOV_CONVERGED;
    } else if (status == CANTLE_CANCELLED) {
        *outcome = cause_of_cancel(s);
    } else if (status == CANTLE_NO_MEMORY) {
        s->rung = (int)(sizeof DROPS / sizeof *DROPS);
        if (s->is_first_rank)
            log_line(&s->options, CANTLE_LOG_WARNING, "there is no room for a stronger preconditioner: %s",
                     error->message);
    } else {
        return status;
    }
    return CANTLE_OK;
}

static cantle_status load_vectors(const linear_engine *e, cantle_error *error)
{
    TRY(cantle_vector_upload(e->b, e->part, CANTLE_FP64, error));
    return cantle_fill(0, e->x, error);
}

/* Collective only among the ranks that have an engine. */
static cantle_status run_engine(cantle_system *s, double tol, int64_t iteration_limit, correction *out,
                                cantle_error *error)
{
    const linear_engine *e = &s->engine;
    cantle_group *group = e->a->group;
    size_t bytes = e->a->info.rows * sizeof *e->part;
    for (int32_t k = 0; k < s->a.rows; k++)
        s->spare[k] = s->r[e->rows ? e->rows[k] : k];
    TRY(cantle_group_scatter(group, s->spare, e->part, bytes, error));
    TRY(cantle_group_agree(group, load_vectors(e, error), error));
    e->solver->options.tol = tol;
    e->solver->options.iteration_limit = iteration_limit;
    e->solver->options.time_limit = seconds_left(s);
    const cantle_krylov_result *result = NULL;
    TRY(cantle_krylov_solve(e->solver, e->b, e->x, &result, error));
    *out = (correction){result->outcome, result->iterations, false};
    if (result->outcome == CANTLE_KRYLOV_STAGNATED)
        TRY(cantle_group_agree(
            group, is_at_rounding(e->solver, e->b->elements, e->x->elements, &out->is_at_rounding, error), error));
    TRY(cantle_group_agree(group, cantle_vector_download(e->x, e->part, CANTLE_FP64, error), error));
    TRY(cantle_group_gather(group, e->part, bytes, s->spare, error));
    for (int32_t k = 0; k < s->a.rows; k++)
        s->r[e->columns ? e->columns[k] : k] = s->spare[k];
    return CANTLE_OK;
}

cantle_status solve_correction(cantle_system *s, double tol, int64_t iteration_limit, correction *out,
                               cantle_error *error)
{
    cantle_status status = s->engine.solver ? run_engine(s, tol, iteration_limit, out, error) : CANTLE_OK;
    if (!s->is_alone)
        return status;
    TRY(cantle_group_agree(s->options.group, status, error));
    return cantle_group_broadcast(s->options.group, out, sizeof *out, error);
}

cantle_status describe_engine(cantle_system *s, cantle_error *error)
{
    static const cantle_preconditioner_info none = {0};
    const cantle_preconditioner *m = s->engine.m;
    const cantle_preconditioner_info *info = m ? &m->info : &none;
    cantle_system_result *result = &s->result;
    int64_t lifted = 0;
    TRY(cantle_group_agree(s->options.group, m ? cantle_preconditioner_lifted_pivots(m, &lifted, error) : CANTLE_OK,
                           error));
    double counts[] = {(double)info->lower_levels, (double)info->colours, (double)info->blocks, (double)lifted};
    group_join(s->options.group, counts, 4, 1 | 2);
    result->levels = (int64_t)counts[0], result->colours = (int64_t)counts[1];
    result->factor_blocks = (int64_t)counts[2], result->lifted_pivots = (int64_t)counts[3];
    result->preconditioner = s->is_alone ? "ilut" : preconditioner_name(s->options.preconditioner);
    result->block_size = s->is_alone ? 1 : s->block_size;
    return CANTLE_OK;
}
