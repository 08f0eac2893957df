/* Products of a CSR matrix with dense blocks of one width. */
#ifndef CANTLE_CORE_MATRIX_SPMM_H
#define CANTLE_CORE_MATRIX_SPMM_H

#include "core/matrix/matrix.h"
#include "core/matrix/segments.h"

typedef struct {
    const matrix *a;
    int64_t columns, longest;
    arena memory;
    segment_passes cut;
    buffer segments, partial;
    bool in_teams;
    int log_lanes;       /* of a segment in a team */
    buffer places, ones; /* the entries with which teams add up partial sums */
    void *vendor_plan;
} spmm_plan;

/* `rows` has the offsets of `a`, which must outlive the plan; x and y are any operands. Waits. Release *out after a
 * failure too. */
cantle_status spmm_prepare(cantle_device *device, const matrix *a, const csr *rows, buffer x, buffer y, int64_t columns,
                           spmm_plan *out, cantle_error *error);
/* The same with no teams, for kernels that take each segment alone. */
cantle_status spmm_prepare_without_teams(cantle_device *device, const matrix *a, const csr *rows, int64_t columns,
                                         spmm_plan *out, cantle_error *error);
void spmm_multiply(const spmm_plan *plan, double alpha, buffer x, double beta, buffer y);
void spmm_release(spmm_plan *plan);

#endif
