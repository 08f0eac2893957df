/* Sparse matrices on a device. */
#ifndef CANTLE_CORE_MATRIX_MATRIX_H
#define CANTLE_CORE_MATRIX_MATRIX_H

#include "core/csr.h"
#include "core/device/arena.h"

typedef struct {
    device_matrix stored;
    spmv_choice variant;
    int64_t bytes; /* that a product reads of the matrix */
    bool borrowed;
} matrix;

/* A host matrix, perhaps reordered. Where it has no values, all are 1 and none is stored. */
typedef struct {
    const csr *entries;
    const int32_t *row_order;      /* which of its rows comes k-th; NULL for their own order. From order_for_slices. */
    const int32_t *col_place;      /* where each of its columns goes; NULL for their own places */
    bool values_change;            /* keep room for any values on this pattern */
    int64_t host_nnz;              /* of all parts of a shared matrix on this host, which compete for its caches */
    const cantle_sparse *borrowed; /* CSR on the device. `entries` then has at most its offsets. */
} matrix_source;

typedef struct {
    spmv_choice variant; /* by name */
    cantle_type precision;
    bool wide_offsets; /* even where 32 bits would do */
} matrix_format;

/* Refuses a variant that the device's back end lacks. */
cantle_status require_variant(const cantle_device *device, spmv_choice variant, cantle_error *error);

/* Lays the matrix out in the arena's staging pool and asks for its memory. After the arena's commit, matrix_finish
 * makes it usable. *out must not move in between. */
cantle_status matrix_request(arena *memory, const matrix_source *source, matrix_format format, matrix *out,
                             cantle_error *error);
/* `x` has a real for each column. */
cantle_status matrix_finish(cantle_device *device, matrix *a, buffer x, cantle_error *error);
/* y = alpha Ax + beta y. */
void matrix_multiply(cantle_device *device, const matrix *a, double alpha, buffer x, double beta, buffer y);
/* Releases what the arena does not own. Accepts a zeroed or unfinished matrix. */
void matrix_release(cantle_device *device, matrix *a);

#endif
