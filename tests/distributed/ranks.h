/* For tests that every rank of an MPI job runs. Each makes the whole LP, gives its part, and checks the whole answer.
 */
#ifndef CANTLE_TESTS_DISTRIBUTED_RANKS_H
#define CANTLE_TESTS_DISTRIBUTED_RANKS_H

#include "tests/solver/cases.h"

#include <mpi.h>

extern cantle_group *world;
extern int rank, ranks, last_rank;

/* CMocka's group set-up and tear-down. */
int join_world(void **state);
int leave_world(void **state);

cantle_options distributed(cantle_options options);
void assert_same_on_all_ranks(const void *data, size_t size);

/* In UNEVEN_BLOCKS rank 0 gives no rows and the last rank no columns, unless they are the same rank. */
typedef enum { ON_RANK_0, EVEN_BLOCKS, UNEVEN_BLOCKS, LAYOUTS } layout;

/* This rank's part of an LP that has the form of cantle_model_view. The block's vectors point into the LP's. */
typedef struct {
    const cantle_lp *whole;
    layout how;
    int64_t first_row, first_col, cols;
    cantle_lp block;
    pool memory;
} lp_part;

lp_part take_part(const cantle_lp *whole, layout how);
cantle_status give_part(cantle_solver *solver, const lp_part *part, cantle_error *error);
cantle_solver *solver_for_part(const lp_part *part, cantle_options options);

/* As assert_honest, on all ranks' parts of the result. */
void assert_jointly_honest(const lp_part *part, const cantle_result *result, double tolerance);
cantle_result *run_part(cantle_solver *solver, const lp_part *part);
cantle_result *solve_in_parts(const cantle_lp *whole, layout how, cantle_options options);

#endif
