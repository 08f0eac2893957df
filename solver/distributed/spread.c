#include "solver/distributed/spread.h"

#include "core/error.h"

#include <stdlib.h>

static cantle_status deal(cantle_group *group, const lp_problem *source, int threads, lp_spread *spread,
                          cantle_error *error)
{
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
    return owner->failed ? OUT_OF_MEMORY(error, "a rank's part of the LP") : CANTLE_OK;
}

cantle_status spread_create(cantle_group *group, const lp_problem *source, int threads, lp_spread **out,
                            cantle_error *error)
{
    lp_spread *spread = calloc(1, sizeof *spread);
    if (!spread)
        return OUT_OF_MEMORY(error, "a rank's part of the LP");
    cantle_status status = deal(group, source, threads, spread, error);
    if (status == CANTLE_OK)
        *out = spread;
    else
        spread_destroy(spread);
    return status;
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

void spread_point(const lp_spread *spread, const lp_point *source, const lp_point *out)
{
    route_forward(&spread->matrix.routes[COLUMNS], source->x, out->x);
    route_forward(&spread->matrix.routes[ROWS], source->y, out->y);
}

void gather_point(const lp_spread *spread, const lp_point *point, const lp_point *source)
{
    route_back(&spread->matrix.routes[COLUMNS], point->x, source->x);
    route_back(&spread->matrix.routes[ROWS], point->y, source->y);
}

lp_counts count_lp(cantle_group *group, const lp_problem *lp)
{
    double counts[] = {lp->rows, lp->cols, (double)csr_nnz(&lp->by_col)};
    group_join(group, counts, sizeof counts / sizeof *counts, ALL_SUMS);
    return (lp_counts){(int64_t)counts[0], (int64_t)counts[1], (int64_t)counts[2]};
}
