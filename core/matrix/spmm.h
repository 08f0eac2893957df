/* Products of a CSR matrix with dense blocks of one width. Long rows are cut into segments, and later passes add up
 * their partial sums, in a tree whose shape is fixed. */
#ifndef CANTLE_CORE_MATRIX_SPMM_H
#define CANTLE_CORE_MATRIX_SPMM_H

#include "core/matrix/matrix.h"

enum { MAX_SPMM_PASSES = 16 };

typedef struct {
    const device_matrix *a;
    int64_t columns, longest;
    arena memory;
    buffer segments, partial;
    int passes;
    int64_t pass_start[MAX_SPMM_PASSES + 1]; /* in the segments */
    void *vendor_plan;
} spmm_plan;

/* `rows` has the offsets of `a`, which must outlive the plan; x and y are any operands. Waits. Release *out after a
 * failure too. */
cantle_status spmm_prepare(cantle_device *device, const device_matrix *a, const csr *rows, buffer x, buffer y,
                           int64_t columns, spmm_plan *out, cantle_error *error);
void spmm_multiply(const spmm_plan *plan, double alpha, buffer x, double beta, buffer y);
void spmm_release(spmm_plan *plan);

#endif
