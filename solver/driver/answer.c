/* From the engine's points and rays to answers on the caller's LP. */
#include "solver/driver/run.h"

#include "core/parallel.h"

#include <stdlib.h>

typedef struct {
    cantle_result result;
    cantle_profile profile;
    char device[sizeof((device_traits *)NULL)->name];
    pool memory;
} owned_result;

const char *cantle_outcome_name(cantle_outcome outcome)
{
    static const char *const names[] = {"optimal",         "primal_infeasible", "dual_infeasible", "time_limit",
                                        "iteration_limit", "interrupted",       "numerical_error"};
    return (size_t)outcome < sizeof names / sizeof *names ? names[outcome] : "unknown";
}

static const lp_point *gathered_point(const stage *s)
{
    if (s->spread)
        gather_point(s->spread, &s->point, &s->gathered);
    return s->spread ? &s->gathered : &s->point;
}

lp_figures offer_point(run *r, const stage *s)
{
    double began = clock_seconds();
    judged_point trial = r->trial;
    const lp_point *point = gathered_point(s);
    if (s->presolve)
        postsolve_point(s->presolve, point, &trial.point);
    else
        point_copy(r->lp, point, &trial.point);
    trial.figures = judge_point(r->lp, &r->goal, &trial.point, trial.reduced_costs, r->threads);
    double excess = largest_excess(&trial.figures, &r->goal);
    if (!r->has_best || excess < largest_excess(&r->best.figures, &r->goal)) {
        r->trial = r->best;
        r->best = trial;
        r->has_best = true;
    }
    if (excess <= 1 && !r->ray)
        end_run(r, CANTLE_OPTIMAL);
    r->profile.postsolve += clock_seconds() - began;
    return trial.figures;
}

void offer_ray(run *r, const stage *s, side_id side)
{
    double began = clock_seconds();
    const lp_point *point = gathered_point(s);
    const double *found = side == ROWS ? point->y : point->x;
    int32_t length = side == ROWS ? r->lp->rows : r->lp->cols;
    double *ray = POOL_ARRAY(&r->memory, double, length);
    if (group_any(r->group, !ray) || !ray)
        return; /* the drift will show it again */
    if (s->presolve)
        (side == ROWS ? postsolve_dual_ray : postsolve_primal_ray)(s->presolve, found, ray);
    else
        memcpy(ray, found, (size_t)length * sizeof *ray);
    if ((side == ROWS ? prove_primal_infeasible : prove_dual_infeasible)(r->lp, ray)) {
        r->ray = ray;
        end_run(r, side == ROWS ? CANTLE_PRIMAL_INFEASIBLE : CANTLE_DUAL_INFEASIBLE);
    } else {
        pool_drop(&r->memory, ray);
    }
    r->profile.postsolve += clock_seconds() - began;
}

/* Adding 0 turns -0 into 0. */
static const double *signed_copy(const run *r, pool *owner, const double *values, int32_t count, double sign)
{
    double *copy = POOL_ARRAY(owner, double, count);
    if (!copy)
        return NULL;
#pragma omp parallel for num_threads(threads_for(count, r->threads))
    for (int32_t k = 0; k < count; k++)
        copy[k] = sign * values[k] + 0.0;
    return copy;
}

static void describe_point(const run *r, pool *owner, cantle_result *result)
{
    const lp_problem *lp = r->lp;
    const lp_figures *figures = &r->best.figures;
    double sense = r->solver->sense;
    result->rows = lp->rows;
    result->cols = lp->cols;
    result->x = signed_copy(r, owner, r->best.point.x, lp->cols, 1);
    result->y = signed_copy(r, owner, r->best.point.y, lp->rows, sense);
    result->reduced_costs = signed_copy(r, owner, r->best.reduced_costs, lp->cols, sense);
    result->objective = sense * figures->objective + 0.0;
    result->dual_objective = sense * figures->dual_objective + 0.0;
    result->primal_residual = figures->error[PRIMAL_ERROR];
    result->dual_residual = figures->error[DUAL_ERROR];
    result->gap = figures->error[GAP_ERROR];
    result->worst_row = figures->worst_line[PRIMAL_ERROR];
    result->worst_col = figures->worst_line[DUAL_ERROR];
    result->worst_row_error = figures->worst_error[PRIMAL_ERROR];
    result->worst_col_error = figures->worst_error[DUAL_ERROR];
}

cantle_status make_result(const run *r, cantle_outcome outcome, cantle_result **out, cantle_error *error)
{
    owned_result *owned = calloc(1, sizeof *owned);
    if (!owned)
        return OUT_OF_MEMORY(error, "a result");
    memcpy(owned->device, r->device->traits.name, sizeof owned->device);
    cantle_result *result = &owned->result;
    *result = (cantle_result){.outcome = outcome,
                              .iterations = r->iterations,
                              .criterion = criterion_name(r->options->criterion),
                              .precision = precision_name(run_precision(r)),
                              .backend = r->device->info.backend,
                              .device = owned->device,
                              .profile = &owned->profile};
    describe_point(r, &owned->memory, result);
    if (outcome == CANTLE_PRIMAL_INFEASIBLE)
        result->dual_ray = signed_copy(r, &owned->memory, r->ray, r->lp->rows, 1);
    if (outcome == CANTLE_DUAL_INFEASIBLE)
        result->primal_ray = signed_copy(r, &owned->memory, r->ray, r->lp->cols, 1);
    if (owned->memory.failed) {
        cantle_result_destroy(result);
        return OUT_OF_MEMORY(error, "a result");
    }
    owned->profile = r->profile;
    owned->profile.device_bytes = (int64_t)group_maximum(r->group, (double)r->device->peak_bytes);
    owned->profile.startup = r->solver->devices.waited;
    owned->profile.solve = run_seconds(r);
    *out = result;
    return CANTLE_OK;
}

void cantle_result_destroy(cantle_result *result)
{
    if (result)
        pool_release(&((owned_result *)result)->memory);
    free(result);
}
