/* A check: two products and two fused reductions, whose totals come back together. */
#include "solver/pdlp/internal.h"

void queue_check(pdhg *p)
{
    const pdhg_side *rows = &p->side[ROWS], *columns = &p->side[COLUMNS];
    for (side_id side = 0; side < SIDE_COUNT; side++)
        operator_multiply(&p->a, side, p->side[other_side(side)].next, p->side[side].product, true);
    device_map_totals(p->device, columns->next.count, OP_check_columns,
                      &(check_columns_args){columns->steps, columns->lower, columns->upper, columns->cost,
                                            columns->origin, columns->anchor, columns->next, columns->current,
                                            columns->product},
                      COLUMN_TOTALS, p->scratch, buffer_part(p->totals, (int64_t)COLUMNS * MAX_TOTALS, COLUMN_TOTALS));
    device_map_totals(p->device, rows->next.count, OP_check_rows,
                      &(check_rows_args){rows->steps, rows->lower, rows->upper, rows->origin, rows->anchor, rows->next,
                                         rows->change, rows->reflected_activity, rows->product},
                      ROW_TOTALS, p->scratch, buffer_part(p->totals, (int64_t)ROWS * MAX_TOTALS, ROW_TOTALS));
}

static lp_figures figures_of(const pdhg *p, const double *rows, const double *columns, int residual, int gap)
{
    double objective = p->objective_offset + columns[TOTAL_OBJECTIVE] + rows[TOTAL_OBJECTIVE];
    double dual_objective = objective - (columns[gap] + rows[TOTAL_GAP]);
    return (lp_figures){.objective = objective,
                        .dual_objective = dual_objective,
                        .error = {sqrt(rows[TOTAL_RESIDUAL]) / p->goal.bound_scale,
                                  sqrt(columns[residual]) / p->goal.cost_scale,
                                  relative_gap(objective, dual_objective)}};
}

void read_check(const pdhg *p, const double totals[CHECK_TOTALS], lp_figures *figures, pdhg_motion *motion)
{
    const double *columns = totals + (ptrdiff_t)COLUMNS * MAX_TOTALS, *rows = totals + (ptrdiff_t)ROWS * MAX_TOTALS;
    lp_figures any = figures_of(p, rows, columns, TOTAL_RESIDUAL, TOTAL_GAP);
    lp_figures near = figures_of(p, rows, columns, TOTAL_NEAR_RESIDUAL, TOTAL_NEAR_GAP);
    *figures = dual_excess(&any, &p->goal) <= dual_excess(&near, &p->goal) ? any : near;
    *motion = (pdhg_motion){.move = {columns[TOTAL_MOVE], rows[TOTAL_MOVE]},
                            .travel = {columns[TOTAL_TRAVEL], rows[TOTAL_TRAVEL]},
                            .size = {columns[TOTAL_SIZE], rows[TOTAL_SIZE]},
                            .interaction = rows[TOTAL_INTERACTION]};
}
