/* The builders of the formats in core/ops/layout.h. They work in the arena's staging pool, and leave a lack of memory
 * for its commit to report. */
#ifndef CANTLE_CORE_MATRIX_LAYOUTS_H
#define CANTLE_CORE_MATRIX_LAYOUTS_H

#include "core/matrix/matrix.h"

enum { CPU_DEPTH = 64 };

/* How many entries a lane takes before a row is given more lanes. */
int slice_depth(const cantle_device *device, int64_t nnz);

typedef struct {
    int log_lanes;  /* above SLICE_LOG_LANES for a broad row */
    int steps;      /* of each slice */
    int32_t pieces; /* 0 unless the row is split */
} row_shape;

row_shape shape_row(int64_t length, int depth);

/* Sorts rows by shape, split ones first and then longest first, keeping like rows in order. NULL without memory. */
int32_t *order_for_slices(const cantle_device *device, const csr *a, pool *owner);

/* An order for vectors that keep the caller's: split and broad rows first, and the rest near their places. NULL
 * without memory. */
int32_t *order_in_windows(const cantle_device *device, const csr *a, pool *owner, bool *moved);

static inline int32_t placed_column(const csr *a, const int32_t *col_place, int64_t entry)
{
    return col_place ? col_place[a->index[entry]] : a->index[entry];
}

/* A slice with a lane for each row. */
typedef struct {
    const csr *a;
    const int32_t *rows;
    int count;
    const int32_t *col_place; /* may be NULL */
} slice_rows;

/* Whether all entries lie on the diagonals through those of the longest row, and in their order. `out` needs
 * room for each entry of that row, or for CPU_DEPTH. */
bool find_diagonals(const slice_rows *slice, slice_diagonal *out);
/* Whether that holds for most of a sample of slices, with the rows in their own order. */
bool is_mostly_diagonals(const csr *a);

void request_slices(arena *memory, const matrix_source *source, matrix *out);
void request_blocks(arena *memory, const csr *a, matrix *out);

/* Asks for an array of structs or bytes, and counts it as read by every product. */
void request_table(arena *memory, matrix *a, buffer *target, int64_t bytes, const void *content);
/* Asks for the pieces of split rows, and the room to join them. */
void request_pieces(arena *memory, const row_piece *pieces, int64_t count, matrix *out);
/* Asks for `values` in the matrix's precision. */
void request_reals(arena *memory, matrix *a, buffer *target, int64_t count, const double *values);

#endif
