#include "solver/distributed/spread.h"

#include "core/base/error.h"
#include "core/base/owned.h"

#include <stdlib.h>

OWNABLE(lp_spread, spread_destroy)

cantle_status spread_create(cantle_group *group, const lp_problem *source, int threads, lp_spread **out,
                            cantle_error *error)
{
    OWNED(lp_spread) spread = NEW(lp_spread, 0);
    if (!spread)
        return OUT_OF_MEMORY(error, "a rank's part of the LP");
    pool *owner = &spread->memory;
    const csr lines[SIDE_COUNT] = {[COLUMNS] = source->by_col, [ROWS] = source->by_row}, *dealt = spread->matrix.lines;
    TRY(share_balance(group, lines, source->share, threads, owner, &spread->matrix, error));
    int32_t rows = dealt[ROWS].rows, cols = dealt[COLUMNS].rows;
    spread->lp = (lp_problem){.rows = rows,
                              .cols = cols,
                              .by_row = dealt[ROWS],
                              .by_col = dealt[COLUMNS],
                              .cost = POOL_ZEROS(owner, double, cols),
                              .col_lower = POOL_ZEROS(owner, double, cols),
                              .col_upper = POOL_ZEROS(owner, double, cols),
                              .row_lower = POOL_ZEROS(owner, double, rows),
                              .row_upper = POOL_ZEROS(owner, double, rows),
                              .share = &spread->matrix.share};
    point_allocate(owner, &spread->lp, &spread->point);
    if (owner->failed)
        return OUT_OF_MEMORY(error, "a rank's part of the LP");
    *out = HAND_OVER(spread);
    return CANTLE_OK;
}

void spread_destroy(lp_spread *spread)
{
    if (spread)
        pool_release(&spread->memory);
    free(spread);
}

void spread_vectors(lp_spread *spread, const lp_problem *source)
{
    lp_problem *lp = &spread->lp;
    const route *rows = &spread->matrix.routes[ROWS], *columns = &spread->matrix.routes[COLUMNS];
    route_forward(columns, source->cost, (double *)lp->cost);
    route_forward(columns, source->col_lower, (double *)lp->col_lower);
    route_forward(columns, source->col_upper, (double *)lp->col_upper);
    route_forward(rows, source->row_lower, (double *)lp->row_lower);
    route_forward(rows, source->row_upper, (double *)lp->row_upper);
    lp->offset = source->offset; /* presolve has changed rank 0's */
    group_follow(lp->share->group, &lp->offset, sizeof lp->offset);
}

static void spread_point(void *self, const lp_point *source, const lp_point *point)
{
    for (side_id side = 0; side < SIDE_COUNT; side++)
        route_forward(&((lp_spread *)self)->matrix.routes[side], point_side(source, side), point_side(point, side));
}

static void gather_side(void *self, side_id side, const double *values, double *source)
{
    route_back(&((lp_spread *)self)->matrix.routes[side], values, source);
}

static void gather_point(void *self, const lp_point *point, const lp_point *source)
{
    gather_side(self, COLUMNS, point->x, source->x);
    gather_side(self, ROWS, point->y, source->y);
}

lp_transform spread_transform(lp_spread *spread)
{
    static const transform_ops ops = {spread_point, gather_point, gather_side};
    return (lp_transform){&ops, spread, &spread->lp, spread->point};
}

lp_counts count_lp(cantle_group *group, const lp_problem *lp)
{
    double counts[] = {lp->rows, lp->cols, (double)csr_nnz(&lp->by_col)};
    group_join(group, counts, sizeof counts / sizeof *counts, ALL_SUMS);
    return (lp_counts){(int64_t)counts[0], (int64_t)counts[1], (int64_t)counts[2]};
}
