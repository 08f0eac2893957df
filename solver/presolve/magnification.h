/* Postsolve turns a reduced cost into a multiplier of the row that bounded its column, which presses on that row's
 * other columns, and so on. Down a chain of such rows the multipliers can grow until fp64 loses the costs beside them.
 * So each column carries a bound on that growth, and a row that would pass the limit stays in the LP. */
#ifndef CANTLE_SOLVER_PRESOLVE_MAGNIFICATION_H
#define CANTLE_SOLVER_PRESOLVE_MAGNIFICATION_H

#include "solver/presolve/workspace.h"

#define MOST_MAGNIFICATION 1e8

/* Records that the row bounds its live columns, unless that magnifies too much. */
static inline bool may_bound_columns(workspace *w, int32_t row)
{
    own_vectors(w);
    line entries = line_of(&w->rows, row);
    double pressure = 0;
    for (int32_t k = 0; k < entries.length; k++)
        pressure += fabs(entries.value[k]) * w->magnification[entries.index[k]];
    FOR_LIVE (k, entries, &w->cols)
        if (pressure > MOST_MAGNIFICATION * fabs(entries.value[k]))
            return false;
    FOR_LIVE (k, entries, &w->cols)
        w->magnification[entries.index[k]] = (float)(1 + pressure / fabs(entries.value[k]));
    return true;
}

#endif
