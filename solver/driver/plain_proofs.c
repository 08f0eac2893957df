/* What is plain about an LP without any iteration. */
#include "solver/driver/answer.h"

#include "core/base/parallel.h"
#include "core/distributed/share.h"

#include <math.h>

int32_t find_crossed_bounds(const lp_problem *lp, side_id side)
{
    lp_side lines = side_of_lp(lp, side);
    for (int32_t k = 0; k < lines.count; k++)
        if (lines.lower[k] > lines.upper[k])
            return k;
    return -1;
}

bool has_crossed_bounds(const lp_problem *lp, int threads)
{
    bool any = false;
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        lp_side lines = side_of_lp(lp, side);
#pragma omp parallel for reduction(|| : any) num_threads(threads_for(lines.count, threads))
        for (int32_t k = 0; k < lines.count; k++)
            any = any || lines.lower[k] > lines.upper[k];
    }
    return any;
}

/* Crossed bounds are their own proof, and come with a ray of zeros. */
void settle_crossed_bounds(lp_answer *a)
{
    if (!group_any(share_group(a->lp->share), has_crossed_bounds(a->lp, a->threads)))
        return;
    evaluate_best(a);
    a->ray = POOL_ZEROS(&a->memory, double, a->lp->rows);
    end_answer(a, CANTLE_PRIMAL_INFEASIBLE);
}

/* Whether no bound and no row stops the column in the direction that lowers the cost. */
static bool is_unbounded(const lp_problem *lp, int32_t col)
{
    bool rises = lp->cost[col] < 0;
    if (lp->cost[col] == 0 || is_curved(lp, col) || !isinf(rises ? lp->col_upper[col] : lp->col_lower[col]))
        return false;
    const csr *a = &lp->by_col;
    for (int64_t k = a->start[col]; k < a->start[col + 1]; k++)
        if (!isinf((a->value[k] > 0) == rises ? lp->row_upper[a->index[k]] : lp->row_lower[a->index[k]]))
            return false;
    return true;
}

bool has_unbounded_column(const lp_problem *lp, int threads)
{
    bool any = false;
#pragma omp parallel for reduction(|| : any) num_threads(threads_for(lp->cols, threads))
    for (int32_t col = 0; col < lp->cols; col++)
        any = any || is_unbounded(lp, col);
    return any;
}

/* Iterations can miss such a column, or even meet the tolerance, when its cost is small beside the others. */
void settle_unbounded_columns(lp_answer *a)
{
    const lp_problem *lp = a->lp;
    evaluate_best(a);
    if (a->memory.failed)
        return;
    double *ray = a->trial.point.x;
    for (int32_t col = 0; col < lp->cols; col++)
        ray[col] = is_unbounded(lp, col) ? copysign(1, -lp->cost[col]) : 0;
    offer_ray(a, &(transform_chain){.outer = lp}, COLUMNS, ray, CLEANING_STEPS);
}

void prepare_start(const lp_problem *lp, const lp_point *point, int threads)
{
#pragma omp parallel for num_threads(threads_for(lp->cols, threads))
    for (int32_t j = 0; j < lp->cols; j++) {
        if (csr_length(&lp->by_col, j) || lp->cost[j] == 0 || is_curved(lp, j))
            continue;
        double best = lp->cost[j] > 0 ? lp->col_lower[j] : lp->col_upper[j];
        point->x[j] = isinf(best) ? point->x[j] : best;
    }
    make_admissible(lp, point, threads);
}
