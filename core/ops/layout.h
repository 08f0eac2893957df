/* How matrices and runs of elements reach a kernel. core/matrix writes these formats, and the back ends walk them. */
#ifndef CANTLE_CORE_OPS_LAYOUT_H
#define CANTLE_CORE_OPS_LAYOUT_H

#include "core/ops/fields.h"

#define GROUP_SIZE 256 /* threads in a work-group */
#define GROUP_LOG_LANES 8
#define SLICE_LANES 32 /* a width of the format, not of the hardware */
#define SLICE_LOG_LANES 5
#define GROUP_SLICES (GROUP_SIZE / SLICE_LANES)
#define BLOCK_ENTRIES 1024 /* 8 KiB of fp64 products: several groups fit on one compute unit */
#define DICTIONARY_SIZE 256
#define ROW_COST 3 /* in entries, when a CPU shares out work */

/* One part of a row that is too long for one slice or block. The parts' sums are joined in order. */
typedef struct {
    int32_t row, first, count; /* first and count name all the row's pieces */
    int32_t unused;
} row_piece;

/* Consecutive CSR rows with at most BLOCK_ENTRIES entries, or one row or piece of any length. */
typedef struct {
    int64_t first_entry;
    int32_t entries, row, rows;
    int32_t piece; /* -1 for whole rows */
} row_block;

/* Up to 32 rows of like length, interleaved so that each of `steps` loads by 32 lanes is contiguous. Its data are
 * 32 x steps indices and then as many values, each in the smallest form that fits this slice.
 * On a GPU a broad row or piece, of more than 32 lanes, is an aligned run of slices, in a group with no other kind. */
typedef struct __attribute__((aligned(16))) {
    uint32_t offset; /* of the data, in units of SLICE_UNIT bytes */
    int32_t row;     /* the first; or the piece, if the slice is one */
    int32_t base;    /* added to 16-bit indices; or ALONG_DIAGONALS */
    uint32_t shape;
} row_slice;

/* On a CPU, a slice whose lanes read neighbours at every step has one of these a step in place of its indices, padded
 * to whole cache lines. All 32 columns from the first exist. */
typedef struct {
    int32_t column;
    uint32_t lanes; /* a bit for each that has an entry */
} slice_diagonal;

#define ALONG_DIAGONALS (-1)
#define DIAGONALS_BYTES(steps) (((steps) * (int)sizeof(slice_diagonal) + 63) / 64 * 64)

#define SLICE_UNIT 32
#define SLICE_MAX_STEPS 1023
#define SHORT_STEPS 4 /* a short slice has at most so many, and a lane for each row */
#define SLICE_STEPS(shape) ((int)((shape)&1023))
#define SLICE_ROWS(shape) ((int)((shape) >> 10 & 63))
#define SLICE_ROW_LOG_LANES(shape) ((int)((shape) >> 16 & 15))
#define SLICE_SHAPE(steps, rows, log_lanes) ((uint32_t)((steps) | (rows) << 10 | (log_lanes) << 16))
#define SLICE_IS_PIECE (1U << 20)
#define SLICE_WIDE (1U << 21)  /* 32-bit indices, padded with -1; otherwise 16-bit, padded with NARROW_PADDING */
#define SLICE_CODED (1U << 22) /* values are one-byte places in the dictionary */
#define SLICE_FULL (1U << 23)  /* values are reals; with neither flag, all are SLICE_CODE's */
#define SLICE_INDEX_SIZE(shape) ((shape)&SLICE_WIDE ? 4 : 2)
#define SLICE_CODE_SHIFT 24
#define SLICE_CODE(shape) ((shape) >> SLICE_CODE_SHIFT)
#define NARROW_PADDING 0xffff

#define matrix_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(const real, x) \
    ARRAY(const int32_t, start)      /* CSR offsets are here or in wide_start */ \
    ARRAY(const int64_t, wide_start) /* for slices on a CPU, the work before each, and of all */ \
    ARRAY(const int32_t, index) \
    ARRAY(const real, value) /* null: all are 1 */ \
    ARRAY(const row_block, blocks) \
    ARRAY(const row_slice, slices) \
    ARRAY(const uint8_t, packed) \
    ARRAY(const real, dictionary) \
    ARRAY(const int32_t, row_order) /* the caller's row for each stored one; null: the same */ \
    ARRAY(const row_piece, pieces) \
    ARRAY(real, partial)     /* a sum for each piece, or for each row after a vendor's product */ \
    ARRAY(uint32_t, arrived) /* how many of a row's pieces are done, at its first piece */ \
    INTEGER(units)           /* how many rows, blocks, slices or pieces to walk */ \
    INTEGER(log_lanes)       /* lanes a CSR row */ \
    INTEGER(first_short)     /* on a GPU, the group of slices from which on all are short */ \
    INTEGER(outgrows_cache)  /* so its entries should not push x out */ \
    INTEGER(gathers)         /* a CPU multiplies with its gather instructions */
DECLARE_FIELDS(matrix);

/* The ways to walk a matrix. WALK_MANY_SLICES has fewer registers, so that more slices run at once. WALK_PARTIALS joins
 * pieces, or takes over a vendor's product. */
typedef enum { WALK_ROWS, WALK_BLOCKS, WALK_SLICES, WALK_MANY_SLICES, WALK_PARTIALS, WALK_COUNT } walk_id;

/* The elements of a map. A fixed number of groups leave partial totals, so sums come out the same every run. */
#define span_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(real, partial) \
    ARRAY(real, totals) \
    INTEGER(count) \
    INTEGER(groups) \
    INTEGER(sums) /* the totals after these are maxima */
DECLARE_FIELDS(span);

#define MAX_TOTALS 8
#define MAX_TOTAL_GROUPS 1024

/* What a walk makes of a row's entries a and the vector's elements x. */
enum {
    FOLD_PRODUCT,   /* sum of a x */
    FOLD_MAGNITUDE, /* sum of |a x| */
    FOLD_LARGEST,   /* largest |a x| */
    FOLD_PATTERN,   /* sum of x */
    FOLD_LOG        /* sum of log |a| */
};

#ifdef REAL_BITS

FUNCTION real fold_term(int fold, real a, real x)
{
    if (fold == FOLD_PRODUCT)
        return a * x;
    if (fold == FOLD_PATTERN)
        return x;
    return fold == FOLD_LOG ? log(fabs(a)) : fabs(a * x);
}

FUNCTION real fold_join(int fold, real a, real b)
{
    return fold == FOLD_LARGEST ? greater_or_nan(a, b) : a + b;
}

FUNCTION int total_fold(const span_view *span, int total)
{
    return total < span->sums ? FOLD_PRODUCT : FOLD_LARGEST;
}

FUNCTION int64_t row_start(const matrix_view *a, int64_t row)
{
    return a->start ? a->start[row] : a->wide_start[row];
}

FUNCTION real entry_term(const matrix_view *a, int fold, int64_t entry)
{
    return fold_term(fold, a->value ? a->value[entry] : 1, a->x[a->index[entry]]);
}

FUNCTION int32_t callers_row(const matrix_view *a, int32_t row)
{
    return a->row_order ? a->row_order[row] : row;
}

#endif
#endif
