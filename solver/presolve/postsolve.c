/* Carrying points and rays between the original LP and the reduced one. */
#include "core/parallel.h"
#include "solver/lp/verdict.h"
#include "solver/presolve/state.h"
#include "solver/presolve/steps.h"

#include <float.h>

static interval col_bounds(const lp_problem *lp, int32_t col)
{
    return (interval){lp->col_lower[col], lp->col_upper[col]};
}

static interval row_bounds(const lp_problem *lp, int32_t row)
{
    return (interval){lp->row_lower[row], lp->row_upper[row]};
}

/* `position` is NULL where no line was removed. */
static void spread(const double *from, const int32_t *position, int32_t size, double filler, int threads, double *to)
{
#pragma omp parallel for num_threads(threads_for(size, threads))
    for (int32_t i = 0; i < size; i++) {
        int32_t source = position ? position[i] : i;
        to[i] = source == REMOVED ? filler : from[source];
    }
}

static void gather(const double *from, const int32_t *position, int32_t size, double *to)
{
    for (int32_t i = 0; i < size; i++)
        if (position[i] != REMOVED)
            to[position[i]] = from[i];
}

/* Puts x within its bounds and gives y allowed signs. */
static void project(const lp_problem *lp, const recovery *point)
{
    int32_t cols = point->x ? lp->cols : 0, rows = point->y ? lp->rows : 0;
#pragma omp parallel num_threads(threads_for((int64_t)rows + cols, point->w->threads))
    {
#pragma omp for nowait
        for (int32_t col = 0; col < cols; col++)
            point->x[col] = nearest_in(bounds_for(point, col_bounds(lp, col)), point->x[col]);
#pragma omp for
        for (int32_t row = 0; row < rows; row++)
            point->y[row] = nearest_in(allowed_signs(row_bounds(lp, row)), point->y[row]);
    }
}

/* The verdict decides which of c - A'y is reduced cost and which is residual, so that both LPs are judged alike. Only
 * the first is handed on to rows: a distant bound would magnify the second in the dual objective. */
static void price_point(presolve *p, const lp_point *point)
{
    lp_goal goal = {.tolerance = {DBL_EPSILON, DBL_EPSILON, DBL_EPSILON}};
    goal_set_scales(&p->original, &goal);
    judge_point(&p->reduced.lp, &goal, point, p->prices, p->work.threads);
}

static void price_ray(presolve *p, const double *y)
{
    const lp_problem *lp = &p->reduced.lp;
    csr_multiply(&lp->by_col, y, p->prices, p->work.threads);
    for (int32_t col = 0; col < lp->cols; col++)
        p->prices[col] = nearest_in(allowed_signs(col_bounds(lp, col)), -p->prices[col]);
}

/* From the unfolded x and y and p->prices, recovers the vectors that `original` has room for. */
static void recover(presolve *p, const double *x, const double *y, lp_point original, bool ray)
{
    recovery to = {&p->work, original.x, original.y, p->scratch.x, ray};
    if (to.x)
        spread(x, p->reduced.cols.position, p->original.cols, 0, p->work.threads, to.x);
    if (to.y)
        spread(y, p->reduced.rows.position, p->original.rows, 0, p->work.threads, to.y);
    if (p->unchanged)
        return;
    if (to.y)
        spread(p->prices, p->reduced.cols.position, p->original.cols, NAN, p->work.threads, to.r);
    undo_steps(&to);
    project(&p->original, &to);
}

void postsolve_point(presolve *p, const lp_point *reduced, const lp_point *original)
{
    if (p->folding.folded) {
        unfold_point(&p->folding, reduced->x, reduced->y, p->work.threads);
        reduced = &p->folding.unfolded;
    }
    if (!p->unchanged)
        price_point(p, reduced);
    recover(p, reduced->x, reduced->y, *original, false);
}

void postsolve_primal_ray(presolve *p, const double *reduced, double *original)
{
    if (p->folding.folded) {
        unfold_point(&p->folding, reduced, NULL, p->work.threads);
        reduced = p->folding.unfolded.x;
    }
    recover(p, reduced, NULL, (lp_point){original, NULL}, true);
}

void postsolve_dual_ray(presolve *p, const double *reduced, double *original)
{
    if (p->folding.folded) {
        unfold_point(&p->folding, NULL, reduced, p->work.threads);
        reduced = p->folding.unfolded.y;
    }
    if (!p->unchanged)
        price_ray(p, reduced);
    recover(p, NULL, reduced, (lp_point){NULL, original}, true);
}

static void carry_through_reductions(presolve *p, const lp_point *original, const lp_point *reduced)
{
    const lp_point *copy = p->unchanged ? reduced : &p->scratch;
    spread(original->x, NULL, p->original.cols, 0, p->work.threads, copy->x);
    spread(original->y, NULL, p->original.rows, 0, p->work.threads, copy->y);
    if (p->unchanged)
        return;
    carry_through_steps(&p->work, copy);
    gather(copy->x, p->reduced.cols.position, p->original.cols, reduced->x);
    gather(copy->y, p->reduced.rows.position, p->original.rows, reduced->y);
}

void presolve_point(presolve *p, const lp_point *original, const lp_point *reduced)
{
    carry_through_reductions(p, original, p->folding.folded ? &p->folding.unfolded : reduced);
    if (p->folding.folded)
        fold_point(&p->folding, reduced);
    project(presolve_reduced(p), &(recovery){.w = &p->work, .x = reduced->x, .y = reduced->y});
}
