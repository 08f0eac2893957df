/* One reflected Halpern PDHG iteration, as the epilogues of A'y and of Ax.
 *
 * The matrix stays unscaled; each line (row or column) carries its scaling in a step of its own. The low bits of that
 * float say which of the line's other numbers are worth reading. */
#ifndef CANTLE_SOLVER_PDLP_KERNELS_PDHG_STEP_H
#define CANTLE_SOLVER_PDLP_KERNELS_PDHG_STEP_H

#include "core/ops/layout.h"

/* What changes between replays of a recording lives in device memory. */
enum { CONTROL_PRIMAL_STEP, CONTROL_DUAL_STEP, CONTROL_COUNT /* iterations since the restart */, CONTROL_SIZE };

/* Without steps, it only adds `count`. */
#define set_control_FIELDS(ARRAY, INTEGER, REAL) ARRAY(real, control) REAL(primal_step) REAL(dual_step) REAL(count)
DECLARE_FIELDS(set_control);

/* Makes `next` the anchor and the current point of one side, and sets the flags in its steps. */
#define restart_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(float, steps) \
    ARRAY(const real, lower) \
    ARRAY(const real, upper) \
    ARRAY(const real, cost) \
    ARRAY(const real, next) \
    ARRAY(real, anchor) \
    ARRAY(real, current)
DECLARE_FIELDS(restart);

/* Only the reflected point is stored: x is its blend with the anchor. */
#define primal_step_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(const float, steps) \
    ARRAY(const real, lower) \
    ARRAY(const real, upper) \
    ARRAY(const real, cost) \
    ARRAY(const real, anchor) \
    ARRAY(const real, control) \
    ARRAY(real, reflected) \
    ARRAY(real, next) /* null except before a check */ \
    REAL(offset)      /* this iteration's place in its recording */
DECLARE_FIELDS(primal_step);

#define dual_step_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(const float, steps) \
    ARRAY(const real, lower) \
    ARRAY(const real, upper) \
    ARRAY(const real, origin) /* what y is measured from; null for zero */ \
    ARRAY(const real, anchor) \
    ARRAY(const real, control) \
    ARRAY(real, y) \
    ARRAY(real, next) /* this and the next two are null except before a check */ \
    ARRAY(real, change) \
    ARRAY(real, reflected_activity) \
    REAL(offset)
DECLARE_FIELDS(dual_step);

#ifdef REAL_BITS

enum {
    LOWER_STORED = 1,
    LOWER_INFINITE = 2,
    UPPER_STORED = 4,
    UPPER_INFINITE = 8,
    UPPER_IS_LOWER = 16,
    COST_STORED = 32,
    ANCHOR_STORED = 64,
    LINE_FLAGS = 127
};

/* Clearing the flags rounds a step down, which is the safe side. */
FUNCTION real line_step(float packed)
{
    return float_of(bits_of(packed) & ~(uint32_t)LINE_FLAGS);
}

FUNCTION real line_lower(uint32_t flags, GLOBAL const real *lower, int32_t i)
{
    real implied = flags & LOWER_INFINITE ? -REAL_INFINITY : 0;
    return READ_IF(flags & LOWER_STORED, lower[i], implied);
}

FUNCTION real line_upper(uint32_t flags, GLOBAL const real *upper, int32_t i, real lower)
{
    real implied = flags & UPPER_INFINITE ? REAL_INFINITY : 0, own = READ_IF(flags & UPPER_STORED, upper[i], implied);
    return flags & UPPER_IS_LOWER ? lower : own; /* chosen last, so that neither load waits for the other */
}

FUNCTION uint32_t bound_flags(real lower, real upper)
{
    uint32_t flags = lower == 0 ? 0 : isinf(lower) ? LOWER_INFINITE : LOWER_STORED;
    return flags | (upper == 0 ? 0 : upper == lower ? UPPER_IS_LOWER : isinf(upper) ? UPPER_INFINITE : UPPER_STORED);
}

/* The weight count / (count + 1) of the newest point against the anchor. A float division is exact enough, since any
 * weight leaves fixed points where they are. */
FUNCTION real halpern_weight(real count)
{
    return 1 - (real)RECIPROCAL((float)(count + 1));
}

/* The step for a row's multiplier, whose sign turns at `zero`. */
FUNCTION real dual_move(real y, real step, real activity, real lower, real upper, real zero)
{
    return clamped(zero, y + step * (lower - activity), y + step * (upper - activity));
}

FUNCTION void set_control_apply(const set_control_view *op, int64_t i, real *totals)
{
    if (op->primal_step == 0 && op->dual_step == 0) {
        op->control[CONTROL_COUNT] += op->count;
        return;
    }
    op->control[CONTROL_PRIMAL_STEP] = op->primal_step;
    op->control[CONTROL_DUAL_STEP] = op->dual_step;
    op->control[CONTROL_COUNT] = op->count;
}

FUNCTION void restart_apply(const restart_view *op, int64_t i, real *totals)
{
    real point = op->next[i];
    uint32_t flags = bound_flags(op->lower[i], op->upper[i]) | (point != 0 ? ANCHOR_STORED : 0) |
                     (op->cost && op->cost[i] != 0 ? COST_STORED : 0);
    op->steps[i] = float_of((bits_of(op->steps[i]) & ~(uint32_t)LINE_FLAGS) | flags);
    op->anchor[i] = op->current[i] = point;
}

typedef struct {
    real step, lower, upper, cost, x, reflected;
} primal_step_state;

FUNCTION int primal_step_fold(const primal_step_view *op)
{
    return FOLD_PRODUCT;
}

/* `step` and `count` are the control's. */
FUNCTION primal_step_state load_column(const primal_step_view *op, int32_t j, real step, real count)
{
    uint32_t flags = bits_of(op->steps[j]);
    primal_step_state line;
    line.reflected = READ_IF(flags, FRESH(op->reflected + j), 0); /* see pdhg_rest.h */
    line.step = step * line_step(op->steps[j]);
    line.lower = line_lower(flags, op->lower, j);
    line.upper = line_upper(flags, op->upper, j, line.lower);
    line.cost = READ_IF(flags & COST_STORED, op->cost[j], 0);
    real anchor = READ_IF(flags & ANCHOR_STORED, op->anchor[j], 0);
    line.x = anchor + halpern_weight(count + op->offset) * (line.reflected - anchor);
    return line;
}

FUNCTION primal_step_state primal_step_load(const primal_step_view *op, int32_t j)
{
    return load_column(op, j, op->control[CONTROL_PRIMAL_STEP], op->control[CONTROL_COUNT]);
}

FUNCTION real column_move(primal_step_state line, real product)
{
    return clamped(line.x - line.step * (line.cost - product), line.lower, line.upper);
}

FUNCTION void primal_step_finish(const primal_step_view *op, primal_step_state line, int32_t j, real product)
{
    real next = column_move(line, product), reflected = next + (next - line.x);
    WRITE_IF(reflected != line.reflected, op->reflected[j], reflected); /* most columns rest on a bound */
    if (op->next)
        op->next[j] = next;
}

typedef struct {
    real step, lower, upper, anchor, y, weight;
} dual_step_state;

FUNCTION int dual_step_fold(const dual_step_view *op)
{
    return FOLD_PRODUCT;
}

FUNCTION dual_step_state load_row(const dual_step_view *op, int32_t i, real step, real count)
{
    uint32_t flags = bits_of(op->steps[i]);
    dual_step_state line;
    line.y = READ_IF(flags, FRESH(op->y + i), 0);
    line.step = step * line_step(op->steps[i]);
    line.weight = halpern_weight(count + op->offset + 1);
    line.lower = line_lower(flags, op->lower, i);
    line.upper = line_upper(flags, op->upper, i, line.lower);
    line.anchor = READ_IF(flags & ANCHOR_STORED, op->anchor[i], 0);
    return line;
}

FUNCTION dual_step_state dual_step_load(const dual_step_view *op, int32_t i)
{
    return load_row(op, i, op->control[CONTROL_DUAL_STEP], op->control[CONTROL_COUNT]);
}

FUNCTION void dual_step_finish(const dual_step_view *op, dual_step_state line, int32_t i, real activity)
{
    real next = dual_move(line.y, line.step, activity, line.lower, line.upper, op->origin ? -op->origin[i] : 0);
    real y = line.anchor + line.weight * (next + (next - line.y) - line.anchor);
    WRITE_IF(y != line.y, op->y[i], y);
    if (op->next) {
        op->next[i] = next;
        op->change[i] = next - line.y;
        op->reflected_activity[i] = activity;
    }
}

#endif
#endif
