/* A matrix and its transpose on one device: the solver's only way to either.
 *
 * The pair owns an order of rows and of columns. Vectors on the device are kept in those orders, so no product permutes
 * anything. Every product and every total passes through here, which is where several devices exchange entries
 * and add up their sums: core/distributed/shared_operator.c has that part. */
#ifndef CANTLE_CORE_MATRIX_OPERATOR_H
#define CANTLE_CORE_MATRIX_OPERATOR_H

#include "core/distributed/group.h"
#include "core/matrix/matrix.h"

/* The lines that a product has one result for: Ax is over the rows, and A'y over the columns. */
typedef enum { COLUMNS, ROWS, SIDE_COUNT } side_id;

static inline side_id other_side(side_id side)
{
    return side == ROWS ? COLUMNS : ROWS;
}

typedef struct matrix_share matrix_share;

typedef struct {
    cantle_device *device;
    pool memory;
    matrix lines[SIDE_COUNT];
    int32_t *order[SIDE_COUNT]; /* the caller's line for each of the device's */
    matrix_source sources[SIDE_COUNT];
    arena measured[SIDE_COUNT]; /* holds a matrix that operator_measure preferred */
    /* These are NULL on one device. Otherwise `lines` holds only those that wait for an exchange. */
    cantle_group *group;
    const matrix_share *share;
    struct shared_side *shared;
} linear_operator;

/* As matrix_request. SPMV_HEURISTIC and SPMV_MEASURE start from the sliced layout. `out` starts zeroed. */
cantle_status operator_request(arena *memory, const csr *by_row, const csr *by_col, matrix_format format,
                               linear_operator *out, cantle_error *error);
/* The same for this rank's lines of a shared matrix; `share` may be NULL, and must outlive *out. Products, folds and
 * totals are then collective, and cannot be recorded. */
cantle_status operator_request_share(arena *memory, const csr *by_row, const csr *by_col, const matrix_share *share,
                                     matrix_format format, linear_operator *out, cantle_error *error);
/* How many elements a vector over `side` needs room for, if it is to be multiplied. */
int64_t operator_extent(const linear_operator *a, side_id side);
/* `x` and `y` are any vectors over the columns and the rows. */
cantle_status operator_finish(linear_operator *a, buffer x, buffer y, cantle_error *error);
void operator_release(linear_operator *a);

/* Times `step`, which launches a product over `side`, with each variant, and keeps the fastest. The host matrices must
 * still be there. `seconds` gets each variant's time, or 0 where it was not tried. */
cantle_status operator_measure(linear_operator *a, side_id side, buffer x, void (*step)(void *user, side_id side),
                               void *user, double seconds[SPMV_VENDOR + 1], cantle_error *error);

/* What one product over each side reads of this rank's matrices, and sends to other ranks. */
int64_t operator_matrix_bytes(const linear_operator *a);
int64_t operator_sent_bytes(const linear_operator *a);

cantle_status shared_finish(linear_operator *a, side_id side, buffer x, cantle_error *error);
void shared_release(linear_operator *a, side_id side);
void shared_fused(const linear_operator *a, side_id side, buffer x, op_id id, const void *args);
void shared_fold(const linear_operator *a, side_id side, int fold, buffer x, buffer y);

static inline void operator_fused(const linear_operator *a, side_id side, buffer x, op_id id, const void *args,
                                  bool early)
{
    if (a->shared)
        shared_fused(a, side, x, id, args);
    else
        device_fused(a->device, &a->lines[side].stored, x, id, args, early);
}

static inline void operator_multiply(const linear_operator *a, side_id side, buffer x, buffer y, bool early)
{
    operator_fused(a, side, x, OP_scale_add, &(scale_add_args){y, 1, 0}, early);
}

/* FOLD_LOG may overwrite x. */
static inline void operator_fold(const linear_operator *a, side_id side, int fold, buffer x, buffer y)
{
    if (a->shared)
        shared_fold(a, side, fold, x, y);
    else
        device_fold(a->device, &a->lines[side].stored, fold, x, y);
}

/* Waits, and brings totals to the host. `maxima` marks those that are not sums, as for group_join. */
cantle_status operator_mixed_totals(const linear_operator *a, buffer totals, uint64_t maxima, double *out,
                                    cantle_error *error);

static inline cantle_status operator_totals(const linear_operator *a, buffer totals, double *out, cantle_error *error)
{
    return operator_mixed_totals(a, totals, ALL_SUMS, out, error);
}

#endif
