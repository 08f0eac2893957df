/* Postsolve turns a reduced cost into a multiplier of the row that bounded its column, which presses on that row's
 * other columns, and so on. Down a chain of such rows the multipliers can grow until fp64 loses the costs beside them.
 * So each end of a column carries a bound on that growth, and a row that would pass the limit stays in the LP.
 *
 * Growth does no harm in a row whose bound is 0 and which pins all its columns to bounds of 0. Its multiplier adds
 * nothing to the dual objective, and may be raised until rounding cannot change the sign of any reduced cost. Such
 * chains must go: a tolerated violation at one end grows as much, and the iterations then find another optimum. */
#ifndef CANTLE_SOLVER_PRESOLVE_MAGNIFICATION_H
#define CANTLE_SOLVER_PRESOLVE_MAGNIFICATION_H

#include "solver/presolve/workspace.h"

#define MOST_MAGNIFICATION 1e8
#define MOST_HARMLESS_GROWTH 1e120 /* the multipliers' squares stay finite */

typedef enum { MAY_NOT_BOUND, MAY_BOUND, MAY_BOUND_HARMLESSLY } permission;

/* Whether the row, with a multiplier of that sign, is such a one in the original. */
static inline bool pins_to_zero(const workspace *w, int32_t row, double sign)
{
    if ((sign > 0 ? w->rows.lower : w->rows.upper)[row] != 0 || version_of(&w->rows, row) ||
        bitset_has(w->rows.altered, row) || w->reusable)
        return false;
    line entries = line_of(&w->rows, row);
    for (int32_t k = 0; k < entries.length; k++) {
        int32_t col = entries.index[k];
        if ((sign * entries.value[k] > 0 ? w->cols.upper : w->cols.lower)[col] != 0 || bitset_has(w->cols.altered, col))
            return false;
    }
    return true;
}

/* Records that the row, with a multiplier of that sign, bounds its live columns, unless that magnifies too much. It
 * presses each column against one end of its range, and supplies the other. Harmless growth is held negated. */
static inline permission may_bound_columns(workspace *w, int32_t row, double sign)
{
    own_vectors(w);
    line entries = line_of(&w->rows, row);
    double harm = 0, growth = 0;
    for (int32_t k = 0; k < entries.length; k++) {
        double pressure = fabs(entries.value[k]) * w->magnification[entries.index[k]][sign * entries.value[k] > 0];
        harm += greater(pressure, 0);
        growth -= lesser(pressure, 0);
    }
    FOR_LIVE (k, entries, &w->cols)
        if (harm > MOST_MAGNIFICATION * fabs(entries.value[k]) ||
            growth > MOST_HARMLESS_GROWTH * fabs(entries.value[k]))
            return MAY_NOT_BOUND;
    bool harmless = harm == 0 && pins_to_zero(w, row, sign);
    FOR_LIVE (k, entries, &w->cols) {
        double factor = 1 + (harmless ? growth : harm) / fabs(entries.value[k]);
        w->magnification[entries.index[k]][sign * entries.value[k] < 0] = harmless ? -factor : factor;
        w->has_steep_chain |= growth > MOST_MAGNIFICATION * fabs(entries.value[k]);
    }
    return harmless ? MAY_BOUND_HARMLESSLY : MAY_BOUND;
}

#endif
