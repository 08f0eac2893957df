/* A matrix whose rows and columns are numbered rank by rank. Each rank holds its rows of A and its rows of A'. */
#ifndef CANTLE_CORE_DISTRIBUTED_SHARE_H
#define CANTLE_CORE_DISTRIBUTED_SHARE_H

#include "core/base/side.h"
#include "core/distributed/halo.h"

/* With only its group set, rank 0 holds everything. */
typedef struct matrix_share {
    cantle_group *group;
    halo halos[SIDE_COUNT];    /* for the products over each side */
    int64_t first[SIDE_COUNT]; /* this rank's line */
    int64_t lines[SIDE_COUNT]; /* of all ranks */
} matrix_share;

/* These take NULL for a matrix that is not shared. */

static inline cantle_group *share_group(const matrix_share *share)
{
    return share ? share->group : NULL;
}

static inline int64_t share_first(const matrix_share *share, side_id side)
{
    return share ? share->first[side] : 0;
}

/* Extends a vector over the other side to what the lines of `side` index. As halo_extend. */
static inline const double *share_extend(const matrix_share *share, side_id side, const double *own)
{
    return share ? halo_extend(&share->halos[side], own) : own;
}

/* From this rank's rows, which have the column numbers of the whole matrix and are rewritten in place, and the count of
 * its columns. Collective. */
cantle_status share_from_rows(cantle_group *group, csr *by_row, int32_t cols, int threads, pool *owner, csr *by_col,
                              matrix_share *out, cantle_error *error);

/* How a rank's lines on one side go to their new ranks. */
typedef struct {
    int32_t count;
    int32_t *order; /* as they are sent */
    traffic flow;
    double *packed;
} route;

/* These carry a value for each line. Collective; after a failure they write nothing of use. */
void route_forward(const route *path, const double *from, double *to);
void route_back(const route *path, const double *from, double *to);

typedef struct {
    csr lines[SIDE_COUNT];
    matrix_share share;
    route routes[SIDE_COUNT];
} balanced_matrix;

/* Deals a matrix out anew, for equal work and little traffic. `given` has only copies in its halos, or is NULL where
 * rank 0 holds everything. Collective. */
cantle_status share_balance(cantle_group *group, const csr lines[SIDE_COUNT], const matrix_share *given, int threads,
                            pool *owner, balanced_matrix *out, cantle_error *error);

/* partition.c. Which rank gets each row and each column. */
/* Takes what share_balance takes. Collective. */
cantle_status partition(cantle_group *group, const csr lines[SIDE_COUNT], const matrix_share *given, int threads,
                        pool *owner, int32_t *ranks[SIDE_COUNT], cantle_error *error);

#endif
