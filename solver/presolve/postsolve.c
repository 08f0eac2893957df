/* Carrying points and rays between the original LP and the reduced one. */
#include "core/base/parallel.h"
#include "solver/lp/termination.h"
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

static void spread(const double *from, const int32_t *position, int32_t size, double filler, int threads, double *to)
{
#pragma omp parallel for num_threads(threads_for(size, threads))
    for (int32_t i = 0; i < size; i++)
        to[i] = position[i] == REMOVED ? filler : from[position[i]];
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

/* The KKT test decides which of c - A'y is reduced cost and which is residual, so that both LPs are judged alike. Only
 * the first is handed on to rows: a distant bound would magnify the second in the dual objective. Returns the costs'
 * scale. */
static double price_point(presolve *p, const lp_point *point)
{
    lp_tolerances tolerances = {.tolerance = {DBL_EPSILON, DBL_EPSILON, DBL_EPSILON}};
    tolerances_set_scales(&p->original, NULL, p->work.threads, &tolerances);
    evaluate_kkt(&p->reduced.lp, &tolerances, point, p->prices, p->work.threads);
    return tolerances.cost_scale;
}

static void price_ray(presolve *p, const double *y)
{
    const lp_problem *lp = &p->reduced.lp;
    csr_multiply(&lp->by_col, y, p->prices, p->work.threads);
    for (int32_t col = 0; col < lp->cols; col++)
        p->prices[col] = nearest_in(allowed_signs(col_bounds(lp, col)), -p->prices[col]);
}

/* From the reduced x and y and p->prices, recovers the vectors that `original` has room for. */
static void recover(presolve *p, const double *x, const double *y, lp_point original, bool ray, double cost_scale)
{
    recovery to = {&p->work, original.x, original.y, p->scratch.x, ray, cost_scale};
    if (to.x)
        spread(x, p->reduced.cols.position, p->original.cols, 0, p->work.threads, to.x);
    if (to.y)
        spread(y, p->reduced.rows.position, p->original.rows, 0, p->work.threads, to.y);
    if (to.y)
        spread(p->prices, p->reduced.cols.position, p->original.cols, NAN, p->work.threads, to.r);
    undo_steps(&to);
    project(&p->original, &to);
}

static void postsolve_point(void *self, const lp_point *reduced, const lp_point *original)
{
    double cost_scale = price_point(self, reduced);
    recover(self, reduced->x, reduced->y, *original, false, cost_scale);
}

static void postsolve_ray(void *self, side_id side, const double *reduced, double *original)
{
    if (side == ROWS)
        price_ray(self, reduced);
    recover(self, reduced, reduced, side == ROWS ? (lp_point){NULL, original} : (lp_point){original, NULL}, true, 0);
}

static void presolve_point(void *self, const lp_point *original, const lp_point *reduced)
{
    presolve *p = self;
    point_copy(&p->original, original, &p->scratch);
    carry_through_steps(&p->work, &p->scratch);
    gather(p->scratch.x, p->reduced.cols.position, p->original.cols, reduced->x);
    gather(p->scratch.y, p->reduced.rows.position, p->original.rows, reduced->y);
    make_admissible(&p->reduced.lp, reduced, p->work.threads);
}

const transform_ops reduction_ops = {presolve_point, postsolve_point, postsolve_ray};
