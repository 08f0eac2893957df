/* Prices the lines of one side after a check, and finds those that the next iterations will leave where they are. */
#ifndef CANTLE_SOLVER_PDLP_KERNELS_PDHG_REST_H
#define CANTLE_SOLVER_PDLP_KERNELS_PDHG_REST_H

#include "solver/pdlp/kernels/pdhg_step.h"

/* `cost` is null on the rows. */
#define find_resting_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(const float, steps) \
    ARRAY(const real, lower) \
    ARRAY(const real, upper) \
    ARRAY(const real, cost) \
    ARRAY(const real, origin) \
    ARRAY(const real, anchor) \
    ARRAY(const real, current) \
    ARRAY(const real, next) \
    ARRAY(const real, product) \
    ARRAY(float, margin)      /* how far the line's reduced cost or activity was from waking it */ \
    ARRAY(float, swing)       /* how far that has lately moved between two checks */ \
    ARRAY(float, awake_steps) /* a resting line gets a step of 0, and no flags if it rests at 0 */ \
    REAL(decay)               /* of the swing; 0 at the first pricing */ \
    REAL(swings)              /* a line stays awake while it is within so many of waking */
DECLARE_FIELDS(find_resting);

#ifdef REAL_BITS

#define WIDEST_MARGIN 1e30f

FUNCTION void find_resting_apply(const find_resting_view *op, int64_t i, real *totals)
{
    uint32_t flags = bits_of(op->steps[i]);
    real lower = line_lower(flags, op->lower, (int32_t)i), upper = line_upper(flags, op->upper, (int32_t)i, lower);
    real anchor = READ_IF(flags & ANCHOR_STORED, op->anchor[i], 0), product = op->product[i], margin;
    bool still = op->next[i] == anchor && op->current[i] == anchor;
    if (op->cost) {
        real reduced = READ_IF(flags & COST_STORED, op->cost[i], 0) - product;
        margin = lower == upper ? WIDEST_MARGIN : anchor == upper ? -reduced : reduced;
        still = still && (anchor == lower || anchor == upper);
    } else {
        margin = lesser(lesser(product - lower, upper - product), WIDEST_MARGIN);
        still = still && anchor == 0 && !(op->origin && op->origin[i] != 0);
    }
    real swing = op->decay > 0 ? greater(fabs((float)margin - op->margin[i]), op->decay * op->swing[i]) : 0;
    uint32_t at_rest = anchor == 0 ? 0 : LOWER_INFINITE | UPPER_INFINITE | ANCHOR_STORED;
    op->margin[i] = (float)margin;
    op->swing[i] = (float)swing;
    op->awake_steps[i] = float_of(still && margin > op->swings * swing ? at_rest : flags);
}

#endif
#endif
