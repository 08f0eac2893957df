/* The host's part in making a preconditioner. */
#ifndef CANTLE_SOLVER_LINEAR_HOST_SETUP_H
#define CANTLE_SOLVER_LINEAR_HOST_SETUP_H

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/csr.h"
#include "core/options.h"

/* What cuts the making of a preconditioner short: the time limit, and the interrupt callback. */
enum { WORK_BETWEEN_POLLS = 1 << 20 }; /* in entries visited, which take milliseconds */

typedef struct {
    const cantle_options *options;
    double deadline;
    int64_t unpolled;
} setup_limits;

/* Counts work that has been done, and fails with CANTLE_CANCELLED once it must stop. */
static inline cantle_status spend_work(setup_limits *limits, int64_t work, cantle_error *error)
{
    if ((limits->unpolled += work) < WORK_BETWEEN_POLLS)
        return CANTLE_OK;
    limits->unpolled = 0;
    if (options_interrupted(limits->options))
        return FAIL(error, CANTLE_CANCELLED, "making the preconditioner was interrupted");
    if (clock_seconds() >= limits->deadline)
        return FAIL(error, CANTLE_CANCELLED, "the time limit ended the making of the preconditioner");
    return CANTLE_OK;
}

/* square.c. Taking in a caller's square matrix. */
/* As sparse_import by rows, keeping zeros. */
cantle_status import_square(const cantle_sparse *arrays, int threads, pool *owner, csr *out, cantle_error *error);

/* Fills `order` for a square pattern, as cantle_rcm does. False when memory ran out. */
bool order_pattern(const csr *a, int64_t seeds, int32_t *order);

/* matching.c. Pairing rows with columns so that the product of the paired entries' magnitudes is largest, by shortest
 * augmenting paths, as Duff and Koster do. */
typedef struct {
    int32_t *row_of; /* for each column; a permutation */
    bool is_perfect; /* otherwise the matrix is singular, and some pairs have no entry */
    /* With each row and column multiplied by e to these, paired entries have magnitude 1 and no other has more. */
    double *log_row_scale, *log_column_scale;
} matching;

cantle_status match_rows(const csr *a, setup_limits *limits, pool *owner, matching *out, cantle_error *error);

/* pivots.c. Pivots for a matrix whose diagonal has zeros, or entries far below the rest of their rows. A saddle-point
 * system keeps its diagonal: each constraint is eliminated after the unknowns that it ties, which fill its pivot in. In
 * any other matrix the rows are exchanged, so that large entries lie on the diagonal. */
/* Zeroed, it changes nothing. At most one of `row_of` and `depth` is set. */
typedef struct {
    const int32_t *row_of; /* the row to put in each one's place */
    const uint8_t *depth;  /* of each row's wait for others: 0 for none, and up to 2 */
    csr values;            /* as given */
} pivot_plan;

/* `a` has sorted rows, and must outlive the plan. */
cantle_status plan_pivots(const csr *a, setup_limits *limits, pool *owner, pivot_plan *out, cantle_error *error);

/* Moves each row that waits to just after the last one that it waits for. One that is past that already stays, unless
 * `draws_near`. False when memory ran out. */
bool delay_pivots(const pivot_plan *plan, bool draws_near, int32_t *order);

/* fill.c. The pattern of ILU(k) by levels of fill: A's entries and the diagonal have level 0, and eliminating entry (i,
 * j) with (j, m) gives (i, m) the sum of their levels plus 1. */
/* Keeps the entries of level `fill` and below, in sorted rows. */
cantle_status fill_pattern(const csr *a, int fill, setup_limits *limits, pool *owner, csr *out, cantle_error *error);

/* threshold_lu.c. Incomplete LU on the host that keeps entries by their size and exchanges pivots, for systems on which
 * ILU by levels stagnates. The rows are matched, scaled and put in reverse Cuthill-McKee order first, so units do not
 * matter. */
/* A is near (D + W)(I + V), as in solver/linear/kernels/block_factor.h. */
typedef struct {
    csr entries;     /* in the order of elimination: each row has W, sorted, then the inverse of D, and then V */
    int32_t *order;  /* the column of each pivot */
    int32_t *row_of; /* the row of each column's pivot */
} host_factors;

/* Drops entries under `drop`, where the largest of each scaled row is 1; with 0 the factors are complete. Fails with
 * CANTLE_NO_MEMORY if they would be too dense. */
cantle_status threshold_lu(const csr *a, double drop, setup_limits *limits, pool *owner, host_factors *out,
                           cantle_error *error);

#endif
