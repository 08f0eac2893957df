/* Y = alpha A X + beta Y for dense X and Y that are stored row after row. Neighbouring threads take neighbouring
 * columns, so an entry of A is read once and X in whole lines. */
#ifndef CANTLE_CORE_OPS_SPMM_H
#define CANTLE_CORE_OPS_SPMM_H

#include "core/ops/layout.h"

/* A run of one row's entries; or, in a later pass, of the partial sums that the pass before left. */
typedef struct __attribute__((aligned(16))) {
    int64_t first;
    uint16_t count;
    uint16_t team;  /* how many segments, from this one on, add up to its target; 0 for those that follow the first */
    int32_t target; /* a row of Y; or, below 0, row ~target of the partial sums */
} row_segment;

/* The units of work are the segments and then the rows, of which those longer than `longest` are left to segments.
 * Each has 1 << log_lanes elements of the map, and each of those `width` columns. */
#define spmm_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(const int32_t, start) \
    ARRAY(const int64_t, wide_start) \
    ARRAY(const int32_t, index) /* null in a later pass, where x is the partial sums */ \
    ARRAY(const real, value) \
    ARRAY(const row_segment, segments) \
    ARRAY(const real, x) \
    ARRAY(real, y) \
    ARRAY(real, partial) \
    INTEGER(segment_count) \
    INTEGER(longest) \
    INTEGER(columns) \
    INTEGER(log_lanes) \
    INTEGER(width) \
    INTEGER(units) /* only spmm_teams reads this and the next three */ \
    INTEGER(log_tiles) \
    INTEGER(row_bytes) \
    INTEGER(borrowed) /* so the previous launch may write the matrix */ \
    REAL(alpha) \
    REAL(beta)
DECLARE_FIELDS(spmm);

#define PACK_BYTES 16 /* a GPU's widest load */
#define ENTRIES_AHEAD 4

#ifdef REAL_BITS

#define PACK_REALS (PACK_BYTES * 8 / REAL_BITS)

#ifdef THREAD_ID
#define WIDEST_RUN PACK_REALS
#define UNROLLED _Pragma("unroll")
typedef struct __attribute__((aligned(PACK_BYTES))) {
    real at[WIDEST_RUN];
} real_run;
#else
#define WIDEST_RUN (16 * PACK_REALS) /* as many sums as a CPU's registers hold */
#define UNROLLED
#endif

/* On a GPU `width` is 1, or that of an aligned pack. */
FUNCTION void add_scaled_run(real *sum, real factor, GLOBAL const real *x, int width)
{
#ifdef THREAD_ID
    if (width > 1) {
        real_run run = *(GLOBAL const real_run *)x;
        UNROLLED
        for (int c = 0; c < WIDEST_RUN; c++)
            sum[c] += factor * run.at[c];
    } else {
        sum[0] += factor * *x;
    }
#else
#pragma omp simd
    for (int c = 0; c < width; c++)
        sum[c] += factor * x[c];
#endif
}

FUNCTION void load_run(real *values, GLOBAL const real *from, int width)
{
#ifdef THREAD_ID
    if (width > 1) {
        real_run run = *(GLOBAL const real_run *)from;
        UNROLLED
        for (int c = 0; c < WIDEST_RUN; c++)
            values[c] = run.at[c];
        return;
    }
#endif
    for (int c = 0; c < width; c++)
        values[c] = from[c];
}

FUNCTION void store_run(GLOBAL real *to, const real *values, int width)
{
#ifdef THREAD_ID
    if (width > 1) {
        real_run run;
        UNROLLED
        for (int c = 0; c < WIDEST_RUN; c++)
            run.at[c] = values[c];
        *(GLOBAL real_run *)to = run;
        return;
    }
#endif
    for (int c = 0; c < width; c++)
        to[c] = values[c];
}

FUNCTION void sum_entries(const spmm_view *op, row_segment segment, int64_t column, int width, real *sum)
{
    GLOBAL const real *x = op->x + column;
    if (!op->index) {
#ifdef THREAD_ID
#pragma unroll 8
#endif
        for (int k = 0; k < segment.count; k++)
            add_scaled_run(sum, 1, x + (segment.first + k) * op->columns, width);
        return;
    }
    GLOBAL const int32_t *index = op->index + segment.first;
    GLOBAL const real *value = op->value + segment.first;
    int k = 0, columns = (int)op->columns;
    for (; k + ENTRIES_AHEAD <= segment.count; k += ENTRIES_AHEAD) {
        UNROLLED
        for (int n = k; n < k + ENTRIES_AHEAD; n++)
            add_scaled_run(sum, value[n], x + (int64_t)index[n] * columns, width);
    }
    if (k + 2 <= segment.count) { /* a pair waits for memory once */
        add_scaled_run(sum, value[k], x + (int64_t)index[k] * columns, width);
        add_scaled_run(sum, value[k + 1], x + (int64_t)index[k + 1] * columns, width);
        k += 2;
    }
    if (k < segment.count)
        add_scaled_run(sum, value[k], x + (int64_t)index[k] * columns, width);
}

FUNCTION void finish_run(const spmm_view *op, row_segment segment, int64_t column, int width, real *sum)
{
    if (segment.target < 0) {
        store_run(op->partial + ~segment.target * op->columns + column, sum, width);
        return;
    }
    GLOBAL real *y = op->y + segment.target * op->columns + column;
    UNROLLED
    for (int c = 0; c < width; c++)
        sum[c] *= op->alpha;
    if (op->beta != 0)
        add_scaled_run(sum, op->beta, y, width);
    store_run(y, sum, width);
}

/* `width` is a constant at each call. */
FUNCTION void multiply_run(const spmm_view *op, row_segment segment, int64_t column, int width)
{
    real sum[WIDEST_RUN];
    UNROLLED
    for (int c = 0; c < width; c++)
        sum[c] = 0;
    sum_entries(op, segment, column, width, sum);
    finish_run(op, segment, column, width, sum);
}

/* Takes as many runs of `width` columns as fit, and returns the next column. */
FUNCTION int64_t multiply_runs(const spmm_view *op, row_segment segment, int64_t column, int64_t end, int width)
{
    for (; column + width <= end; column += width)
        multiply_run(op, segment, column, width);
    return column;
}

/* False for a row that is left to segments. */
FUNCTION bool find_segment(const spmm_view *op, int64_t unit, row_segment *segment)
{
    int64_t row = unit - op->segment_count;
    if (row < 0) {
        *segment = op->segments[unit];
        return true;
    }
    segment->first = op->start ? op->start[row] : op->wide_start[row];
    int64_t count = (op->start ? op->start[row + 1] : op->wide_start[row + 1]) - segment->first;
    segment->count = (uint16_t)count;
    segment->team = 1;
    segment->target = (int32_t)row;
    return count <= op->longest;
}

FUNCTION void spmm_apply(const spmm_view *op, int64_t i, real *totals)
{
    int64_t unit = i >> op->log_lanes;
    int64_t column = (i - (unit << op->log_lanes)) * op->width;
    int64_t end = column + op->width < op->columns ? column + op->width : op->columns;
    row_segment segment;
    if (!find_segment(op, unit, &segment))
        return;
    column = multiply_runs(op, segment, column, end, WIDEST_RUN);
#ifndef THREAD_ID
    column = multiply_runs(op, segment, column, end, 16);
    column = multiply_runs(op, segment, column, end, 8);
    column = multiply_runs(op, segment, column, end, 4);
#endif
    multiply_runs(op, segment, column, end, 1);
}

#endif
#endif
