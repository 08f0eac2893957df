/* Sparse matrices on a device. */
#ifndef CANTLE_CORE_MATRIX_MATRIX_H
#define CANTLE_CORE_MATRIX_MATRIX_H

#include "core/csr.h"
#include "core/device/arena.h"

typedef struct {
    device_matrix stored;
    spmv_choice variant;
    int64_t bytes; /* that a product reads of the matrix */
} matrix;

/* A host matrix, perhaps reordered. */
typedef struct {
    const csr *entries;
    const int32_t *row_order; /* which of its rows comes k-th; NULL for their own order. From order_for_slices. */
    const int32_t *col_place; /* where each of its columns goes; NULL for their own places */
} matrix_source;

typedef struct {
    spmv_choice variant; /* SPMV_HEURISTIC chooses among those that keep CSR */
    cantle_type precision;
    bool wide_offsets; /* even where 32 bits would do */
} matrix_format;

/* Lays the matrix out in the arena's staging pool and asks for its memory. After the arena's commit, matrix_finish
 * makes it usable. *out must not move in between. */
cantle_status matrix_request(arena *memory, const matrix_source *source, matrix_format format, matrix *out,
                             cantle_error *error);
/* `x` has a real for each column. */
cantle_status matrix_finish(cantle_device *device, matrix *a, buffer x, cantle_error *error);
/* Releases what the arena does not own. Accepts a zeroed or unfinished matrix. */
void matrix_release(cantle_device *device, matrix *a);

#endif
