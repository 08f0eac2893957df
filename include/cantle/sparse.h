/* A description of a sparse matrix in the caller's arrays. */
#ifndef CANTLE_SPARSE_H
#define CANTLE_SPARSE_H

#include <cantle/status.h>

typedef enum { CANTLE_FP64 = 0, CANTLE_FP32 = 1, CANTLE_INT32 = 2, CANTLE_INT64 = 3 } cantle_type;

typedef enum { CANTLE_CSR = 0, CANTLE_CSC = 1, CANTLE_COO = 2 } cantle_format;

/** Indices count from 0. Entries may come in any order, and repeated ones are summed.
 *  `rows` and `cols` are below 2^31 - 1; `nnz` has no limit. */
typedef struct {
    cantle_format format;
    int64_t rows, cols, nnz;
    const void *row;    /* CSR: rows + 1 offsets. Otherwise the row of each entry. */
    const void *col;    /* CSC: cols + 1 offsets. Otherwise the column of each entry. */
    const void *values; /* the value of each entry */
    cantle_type row_type, col_type, value_type;
} cantle_sparse;

#endif
