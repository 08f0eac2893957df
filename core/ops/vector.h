/* The operations of plain linear algebra. */
#ifndef CANTLE_CORE_OPS_VECTOR_H
#define CANTLE_CORE_OPS_VECTOR_H

#include "core/ops/layout.h"

/* y = alpha Ax + beta y. With beta = 0, y is not read. */
#define scale_add_FIELDS(ARRAY, INTEGER, REAL) ARRAY(real, y) REAL(alpha) REAL(beta)
DECLARE_FIELDS(scale_add);

/* y = any fold of the rows. */
#define fold_rows_FIELDS(ARRAY, INTEGER, REAL) ARRAY(real, y) INTEGER(fold)
DECLARE_FIELDS(fold_rows);

/* out = clamp(alpha x + beta y, lower, upper). A vector whose factor is 0 is not read, and either bound may be null. */
#define axpby_clamp_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(real, out) \
    ARRAY(const real, x) \
    ARRAY(const real, y) \
    ARRAY(const real, lower) \
    ARRAY(const real, upper) \
    REAL(alpha) \
    REAL(beta)
DECLARE_FIELDS(axpby_clamp);

/* The sum of the squares of x / scale. */
#define squares_FIELDS(ARRAY, INTEGER, REAL) ARRAY(const real, x) REAL(scale)
DECLARE_FIELDS(squares);

#define copy_FIELDS(ARRAY, INTEGER, REAL) ARRAY(real, to) ARRAY(const real, from)
DECLARE_FIELDS(copy);

#define fill_FIELDS(ARRAY, INTEGER, REAL) ARRAY(real, to) REAL(value)
DECLARE_FIELDS(fill);

/* A fold of x against y, or against ones where y is null. */
#define reduce_FIELDS(ARRAY, INTEGER, REAL) ARRAY(const real, x) ARRAY(const real, y) INTEGER(fold)
DECLARE_FIELDS(reduce);

#ifdef REAL_BITS

typedef int scale_add_state;

FUNCTION int scale_add_fold(const scale_add_view *op)
{
    return FOLD_PRODUCT;
}

FUNCTION scale_add_state scale_add_load(const scale_add_view *op, int32_t row)
{
    return 0;
}

FUNCTION void scale_add_finish(const scale_add_view *op, scale_add_state state, int32_t row, real sum)
{
    op->y[row] = op->beta == 0 ? op->alpha * sum : op->alpha * sum + op->beta * op->y[row];
}

typedef int fold_rows_state;

FUNCTION int fold_rows_fold(const fold_rows_view *op)
{
    return (int)op->fold;
}

FUNCTION fold_rows_state fold_rows_load(const fold_rows_view *op, int32_t row)
{
    return 0;
}

FUNCTION void fold_rows_finish(const fold_rows_view *op, fold_rows_state state, int32_t row, real sum)
{
    op->y[row] = sum;
}

FUNCTION void axpby_clamp_apply(const axpby_clamp_view *op, int64_t i, real *totals)
{
    real value = (op->alpha == 0 ? 0 : op->alpha * op->x[i]) + (op->beta == 0 ? 0 : op->beta * op->y[i]);
    op->out[i] = clamped(value, op->lower ? op->lower[i] : -REAL_INFINITY, op->upper ? op->upper[i] : REAL_INFINITY);
}

FUNCTION void squares_apply(const squares_view *op, int64_t i, real *totals)
{
    real scaled = op->x[i] / op->scale;
    totals[0] += scaled * scaled;
}

FUNCTION void copy_apply(const copy_view *op, int64_t i, real *totals)
{
    op->to[i] = op->from[i];
}

FUNCTION void fill_apply(const fill_view *op, int64_t i, real *totals)
{
    op->to[i] = op->value;
}

FUNCTION void reduce_apply(const reduce_view *op, int64_t i, real *totals)
{
    totals[0] = fold_join((int)op->fold, totals[0], fold_term((int)op->fold, op->x[i], op->y ? op->y[i] : 1));
}

#endif
#endif
