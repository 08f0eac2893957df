/* What stands behind the public preconditioner. Its blocks are the lower ones in the order of the forward solve, then
 * the upper ones in the order of the backward solve, then each row's inverse diagonal. */
#ifndef CANTLE_SOLVER_LINEAR_PRECONDITIONER_H
#define CANTLE_SOLVER_LINEAR_PRECONDITIONER_H

#include "solver/linear/block_matrix.h"
#include "solver/linear/host_setup.h"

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
    buffer codes, lifted, totals;
    buffer weights; /* of the rows, when it was made */
    buffer gather;  /* the row that each element of `work` begins as; null for its own */
    buffer work;    /* the solves run in place here, so one recording serves all vectors */
    recording factoring, solving;
    vendor_system vendor;
    void *vendor_plan;
};

/* Orders the rows, finds the pattern of the factors and schedules the work, and puts all that on the device. */
cantle_status analyse_factors(cantle_preconditioner *m, const cantle_options *options, setup_limits *limits,
                              cantle_error *error);
/* The same for finished factors of single entries. */
cantle_status adopt_factors(cantle_preconditioner *m, const host_factors *factors, cantle_error *error);

/* A preconditioner of the kind "ilut", for blocks of one row on one rank. It cannot be updated. Destroy it after a
 * failure too. */
cantle_status preconditioner_from_factors(const cantle_block_matrix *a, const host_factors *factors,
                                          const cantle_options *options, cantle_preconditioner **out,
                                          cantle_error *error);

const char *preconditioner_name(preconditioner_choice kind);

/* z = M^-1 r */
void queue_preconditioner(cantle_preconditioner *m, buffer r, buffer z);

#endif
