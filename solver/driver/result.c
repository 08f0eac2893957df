/* From an answer to the result that the caller owns. */
#include "solver/driver/result.h"

#include "core/base/owned.h"
#include "core/base/parallel.h"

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

/* Adding 0 turns -0 into 0. */
static const double *signed_copy(const lp_answer *a, pool *owner, const double *values, int32_t count, double sign)
{
    double *copy = POOL_ARRAY(owner, double, count);
    if (!copy)
        return NULL;
#pragma omp parallel for num_threads(threads_for(count, a->threads))
    for (int32_t k = 0; k < count; k++)
        copy[k] = sign * values[k] + 0.0;
    return copy;
}

static void describe_point(const lp_answer *a, double sense, pool *owner, cantle_result *result)
{
    const lp_problem *lp = a->lp;
    const kkt_errors *errors = &a->best.errors;
    result->rows = lp->rows;
    result->cols = lp->cols;
    result->x = signed_copy(a, owner, a->best.point.x, lp->cols, 1);
    result->y = signed_copy(a, owner, a->best.point.y, lp->rows, sense);
    result->reduced_costs = signed_copy(a, owner, a->best.reduced_costs, lp->cols, sense);
    result->objective = sense * errors->objective + 0.0;
    result->dual_objective = sense * errors->dual_objective + 0.0;
    result->primal_residual = errors->norm[PRIMAL_ERROR];
    result->dual_residual = errors->norm[DUAL_ERROR];
    result->gap = errors->norm[GAP_ERROR];
    result->worst_row = errors->worst_line[PRIMAL_ERROR];
    result->worst_col = errors->worst_line[DUAL_ERROR];
    result->worst_row_error = errors->each[PRIMAL_ERROR];
    result->worst_col_error = errors->each[DUAL_ERROR];
}

cantle_status make_result(const solve_limits *limits, const lp_answer *a, const cantle_device *device,
                          precision_choice precision, cantle_result **out, cantle_error *error)
{
    const cantle_solver *solver = limits->solver;
    cantle_outcome outcome = a->ended ? a->outcome : CANTLE_INTERRUPTED;
    owned_result *owned = NEW(owned_result, 0);
    if (!owned)
        return OUT_OF_MEMORY(error, "a result");
    memcpy(owned->device, device->traits.name, sizeof owned->device);
    OWNED(cantle_result) result = &owned->result;
    *result = (cantle_result){.outcome = outcome,
                              .iterations = a->iterations,
                              .criterion = criterion_name(solver->options.criterion),
                              .precision = precision_name(precision),
                              .backend = device->info.backend,
                              .device = owned->device,
                              .profile = &owned->profile,
                              .pivots = a->pivots,
                              .vertex = a->at_vertex && outcome == CANTLE_OPTIMAL};
    describe_point(a, solver->sense, &owned->memory, result);
    if (result->vertex) {
        result->col_basis = pool_copy(&owned->memory, a->basis.columns, a->lp->cols, 1);
        result->row_basis = pool_copy(&owned->memory, a->basis.rows, a->lp->rows, 1);
    }
    if (outcome == CANTLE_PRIMAL_INFEASIBLE)
        result->dual_ray = signed_copy(a, &owned->memory, a->ray, a->lp->rows, 1);
    if (outcome == CANTLE_DUAL_INFEASIBLE)
        result->primal_ray = signed_copy(a, &owned->memory, a->ray, a->lp->cols, 1);
    if (a->state.values) {
        result->state = pool_copy(&owned->memory, a->state.values, a->state.size, sizeof(double));
        result->state_size = a->state.size;
    }
    if (owned->memory.failed)
        return OUT_OF_MEMORY(error, "a result");
    owned->profile = a->profile;
    owned->profile.device_bytes = (int64_t)group_maximum(solver->options.group, (double)device->peak_bytes);
    owned->profile.startup = solver->devices.waited;
    owned->profile.solve = solve_seconds(limits);
    *out = HAND_OVER(result);
    return CANTLE_OK;
}

void cantle_result_destroy(cantle_result *result)
{
    if (result)
        pool_release(&((owned_result *)result)->memory);
    free(result);
}
