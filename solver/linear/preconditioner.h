/* What stands behind the public preconditioner. Its blocks are the lower ones in the order of the forward solve, then
 * the upper ones in the order of the backward solve, then each row's inverse diagonal. */
#ifndef CANTLE_SOLVER_LINEAR_PRECONDITIONER_H
#define CANTLE_SOLVER_LINEAR_PRECONDITIONER_H

#include "solver/linear/block_matrix.h"

struct cantle_preconditioner {
    const cantle_block_matrix *a;
    cantle_preconditioner_info info;
    preconditioner_choice kind;
    schedule_choice schedule;
    int64_t sweeps;
    bool quantized;
    pool host;
    arena memory;
    step_list factor, forward, backward; /* Jacobi's `forward` is a product with the inverses */
    int64_t off_diagonal;                /* blocks */
    buffer index, source, update_start, updates;
    buffer values; /* without the off-diagonal blocks if those are in `codes` */
    buffer codes, lifted, lifted_count;
    buffer work; /* the solves run in place here, so one recording serves all vectors */
    batch factoring, solving;
    vendor_system vendor;
    void *vendor_plan;
};

/* Orders the rows, finds the pattern of the factors and schedules the work, and puts all that on the device. */
cantle_status analyse_factors(cantle_preconditioner *m, const cantle_options *options, cantle_error *error);

/* z = M^-1 r */
void queue_preconditioner(cantle_preconditioner *m, buffer r, buffer z);

#endif
