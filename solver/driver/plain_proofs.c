/* Proofs that an LP has no optimum which need no iterations. */
#include "solver/driver/run.h"

static int32_t find_crossed(const double *lower, const double *upper, int32_t count)
{
    for (int32_t k = 0; k < count; k++)
        if (lower[k] > upper[k])
            return k;
    return -1;
}

bool has_crossed_bounds(const lp_problem *lp)
{
    return find_crossed(lp->row_lower, lp->row_upper, lp->rows) >= 0 ||
           find_crossed(lp->col_lower, lp->col_upper, lp->cols) >= 0;
}

/* Crossed bounds are their own proof, and come with a ray of zeros. */
cantle_status settle_crossed_bounds(run *r, cantle_error *error)
{
    const lp_problem *lp = r->lp;
    int32_t row = find_crossed(lp->row_lower, lp->row_upper, lp->rows);
    int32_t col = find_crossed(lp->col_lower, lp->col_upper, lp->cols);
    bool crossed = row >= 0 || col >= 0;
    if (!group_any(r->group, crossed))
        return CANTLE_OK;
    if (crossed)
        report_crossed_bounds(r, row < 0 ? COLUMNS : ROWS, row < 0 ? col : row);
    r->best.figures = judge_point(lp, &r->goal, &r->best.point, r->best.reduced_costs, r->threads);
    r->ray = POOL_ZEROS(&r->memory, double, lp->rows);
    end_run(r, CANTLE_PRIMAL_INFEASIBLE);
    return r->ray ? CANTLE_OK : OUT_OF_MEMORY(error, "a ray");
}

/* Whether no bound and no row stops the column in the direction that lowers the cost. */
static bool is_endless(const lp_problem *lp, int32_t col)
{
    bool rises = lp->cost[col] < 0;
    if (lp->cost[col] == 0 || !isinf(rises ? lp->col_upper[col] : lp->col_lower[col]))
        return false;
    const csr *a = &lp->by_col;
    for (int64_t k = a->start[col]; k < a->start[col + 1]; k++)
        if (!isinf((a->value[k] > 0) == rises ? lp->row_upper[a->index[k]] : lp->row_lower[a->index[k]]))
            return false;
    return true;
}

bool has_endless_column(const lp_problem *lp)
{
    for (int32_t col = 0; col < lp->cols; col++)
        if (is_endless(lp, col))
            return true;
    return false;
}

/* Iterations can miss such a column, or even meet the tolerance, when its cost is small beside the others. */
cantle_status settle_endless_columns(run *r, cantle_error *error)
{
    const lp_problem *lp = r->lp;
    double *ray = POOL_ZEROS(&r->memory, double, lp->cols);
    if (!ray)
        return OUT_OF_MEMORY(error, "a ray");
    for (int32_t col = 0; col < lp->cols; col++)
        ray[col] = is_endless(lp, col) ? copysign(1, -lp->cost[col]) : 0;
    r->best.figures = judge_point(lp, &r->goal, &r->best.point, r->best.reduced_costs, r->threads);
    offer_ray(r, &(stage){.lp = lp, .point = {.x = ray}}, COLUMNS);
    return CANTLE_OK;
}
