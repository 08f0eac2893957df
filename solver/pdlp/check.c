/* A check: two products and two fused reductions, whose totals come back together. */
#include "solver/pdlp/internal.h"

void queue_check(const pdhg *p)
{
    const pdhg_side *rows = &p->side[ROWS], *columns = &p->side[COLUMNS];
    for (side_id side = 0; side < SIDE_COUNT; side++)
        side_multiply(p, side, p->side[other_side(side)].next, p->side[side].product, true);
    side_totals(p, COLUMNS, OP_check_columns,
                &(check_columns_args){columns->steps, columns->lower, columns->upper, columns->cost, columns->origin,
                                      columns->anchor, columns->next, columns->current, columns->product},
                COLUMN_TOTALS, COLUMNS * MAX_TOTALS, COLUMN_TOTALS);
    side_totals(p, ROWS, OP_check_rows,
                &(check_rows_args){rows->steps, rows->lower, rows->upper, rows->origin, rows->anchor, rows->next,
                                   rows->change, rows->reflected_activity, rows->product},
                ROW_TOTALS, ROWS * MAX_TOTALS, ROW_TOTALS);
}
