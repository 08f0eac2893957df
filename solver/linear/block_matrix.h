/* What stands behind the public block matrix. */
#ifndef CANTLE_SOLVER_LINEAR_BLOCK_MATRIX_H
#define CANTLE_SOLVER_LINEAR_BLOCK_MATRIX_H

#include "core/csr.h"
#include "core/distributed/group.h"
#include "core/options.h"
#include "solver/linear/kernels/list.h"
#include "solver/linear/steps.h"
#include <cantle/linear.h>

struct cantle_block_matrix {
    cantle_device *device;
    cantle_block_matrix_info info;
    pool host;
    csr pattern; /* of the blocks */
    arena memory;
    step_list product;
    buffer start, index, values;
    /* Unless `group` is NULL these are one rank's rows, and `pattern` has the columns of all. */
    cantle_group *group;
    struct coupling *coupling;
    int32_t first_block;
    int64_t all_rows;
};

/* y = alpha A x + beta y */
void queue_product(const cantle_block_matrix *a, double alpha, buffer x, double beta, buffer y);

/* Fills `weights` and reads back this rank's WEIGHT_TOTALS, as weigh_rows in solver/linear/kernels/blocks.h defines
 * them. */
cantle_status weigh_rows(const cantle_block_matrix *a, buffer weights, buffer scratch, buffer totals, double *out,
                         cantle_error *error);

/* Zeroes what is only rounding in the residual `r` of the x that was multiplied last. */
void queue_clear_rounding(const cantle_block_matrix *a, buffer x, buffer r);

/* coupling.c. What ties a rank's block rows to the other ranks'. Rows that read none of their elements are multiplied
 * while those are on their way. */
/* Numbers the ranks' rows, and requests the product and the indices of `a`, whose pattern is set. Collective. */
cantle_status request_coupling(cantle_block_matrix *a, schedule_choice schedule, cantle_error *error);
void release_coupling(cantle_block_matrix *a);

/* Collective. */
void queue_coupled_product(const cantle_block_matrix *a, sweep_teams_args args);

/* The x that was multiplied last, followed by the other ranks' elements that the rows read. */
buffer with_ghosts(const cantle_block_matrix *a, buffer x);

/* The blocks among this rank's own rows, which are all that its preconditioner sees. False when memory ran out. */
bool own_pattern(const cantle_block_matrix *a, pool *owner, csr *out);

/* system_parts.c. A square matrix that rank 0 has, dealt to the ranks in runs of rows with equally many entries. */
/* Makes this rank's part of `whole`, which only rank 0 of the options' group looks at. Collective. */
cantle_status deal_block_matrix(cantle_device *device, const csr *whole, int block_size, const cantle_options *options,
                                cantle_block_matrix **out, cantle_error *error);

#endif
