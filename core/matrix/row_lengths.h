/* Row-length statistics, and the variant that they call for. */
#ifndef CANTLE_CORE_MATRIX_ROW_LENGTHS_H
#define CANTLE_CORE_MATRIX_ROW_LENGTHS_H

#include "core/csr.h"
#include "core/options.h"

typedef struct {
    int64_t rows, nnz, longest;
} row_lengths;

row_lengths measure_rows(const csr *a);

/* Lanes a row for the variant warp: near the mean length. */
int warp_log_lanes(const row_lengths *lengths);

/* The best of the variants that keep plain CSR. */
spmv_choice choose_csr_variant(const row_lengths *lengths);

#endif
