/* Row-length statistics, and the variant that they call for. */
#ifndef CANTLE_CORE_MATRIX_ROW_LENGTHS_H
#define CANTLE_CORE_MATRIX_ROW_LENGTHS_H

#include "core/csr.h"
#include "core/device/backend.h"
#include "core/options.h"

typedef struct {
    int64_t rows, nnz, longest;
    int64_t padded; /* the entries, if each run of SLICE_LANES rows were as long as its longest */
} row_lengths;

/* Reads only the offsets. */
row_lengths measure_rows(const csr *a);

/* Lanes a row for the variant warp: near the mean length. */
int warp_log_lanes(int64_t rows, int64_t nnz);

enum { REASON_SIZE = 248 };

/* The heuristic. Without `may_copy` it keeps to the variants that walk plain CSR, and reads only the offsets. */
spmv_choice choose_variant(const csr *a, const device_traits *device, bool may_copy, char reason[REASON_SIZE]);

#endif
