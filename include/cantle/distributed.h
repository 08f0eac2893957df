/* One problem across the ranks of an MPI communicator. MPI is loaded by the first cantle_group_create, so neither this
 * header nor the library needs it otherwise.
 *
 * A "collective" call is made by every rank of the group, in the same order. Where it fails on one rank it fails on
 * all, with that rank's status and message. */
#ifndef CANTLE_DISTRIBUTED_H
#define CANTLE_DISTRIBUTED_H

#include <cantle/solver.h>

/** For use by one thread at a time, which MPI's thread level must allow to call it. */
typedef struct cantle_group cantle_group;

/** `communicator` is the address of an MPI_Comm, which is duplicated. NULL stands for MPI_COMM_WORLD; MPI is then
 *  initialised if it has not been, and finalised with this group. Collective. On failure *out is NULL. */
CANTLE_API cantle_status cantle_group_create(const void *communicator, cantle_group **out, cantle_error *error);
/** Accepts NULL. Whatever was made with the group must be destroyed first. Collective. */
CANTLE_API void cantle_group_destroy(cantle_group *group);

CANTLE_API int cantle_group_rank(const cantle_group *group);
CANTLE_API int cantle_group_size(const cantle_group *group);

/** Takes the outcome of this rank's own work, with its message in `error`, and gives every rank that of the first one
 *  that failed. A NULL group returns `status`. Collective. */
CANTLE_API cantle_status cantle_group_agree(cantle_group *group, cantle_status status, cantle_error *error);

/* For a program that does not link MPI itself. Rank 0's `whole` has the ranks' parts one after another, each of the
 * `size` bytes that its rank names; the others' is not used. A broadcast is meant for a few bytes, and `size` is the
 * same on all ranks. A NULL group is a single rank. Collective. */
CANTLE_API cantle_status cantle_group_scatter(cantle_group *group, const void *whole, void *part, size_t size,
                                              cantle_error *error);
CANTLE_API cantle_status cantle_group_gather(cantle_group *group, const void *part, size_t size, void *whole,
                                             cantle_error *error);
CANTLE_API cantle_status cantle_group_broadcast(cantle_group *group, void *data, size_t size, cantle_error *error);

/** Makes what is created with `options` a part of the group's work; NULL undoes that. Ranks on one host then take its
 *  GPUs in turn and divide its cores, unless the options "device" and "threads" are set.
 *
 *  A solver keeps the group that it was created with. cantle_solver_set_model and cantle_solver_run are collective:
 *  rank 0 gives the model and gets the result's vectors, and the others give NULL and get its figures. Rank 0's
 *  options hold for all, but for "backend", "device", "threads" and the callbacks.
 *
 *  A block matrix (linear.h) is given by each rank's own rows, with the column numbers of the whole; rows are numbered
 *  rank by rank, and vectors are over them. Its preconditioners leave out the blocks between ranks. Creating it, them
 *  or a Krylov solver, cantle_block_spmv and cantle_krylov_solve are then collective, and cannot be part of a batch.
 *  Rank 0's options hold for the Krylov solver. */
CANTLE_API void cantle_options_distribute(cantle_options *options, cantle_group *group);

/** Gives a distributed solver its LP in blocks, so that no rank holds all of it. Rows and columns are numbered rank by
 *  rank. The matrix and the row arrays of `block` are this rank's rows, with the column numbers of the whole LP. Its
 *  column arrays are for this rank's `cols` columns. The offset and the sense are rank 0's.
 *
 *  The arrays are copied, and the work is balanced anew whatever the blocks' sizes. Updates, the start and the result's
 *  vectors are over this rank's rows and columns. Presolve is off. Collective. */
CANTLE_API cantle_status cantle_solver_set_block(cantle_solver *solver, const cantle_lp *block, int64_t cols,
                                                 cantle_error *error);

#endif
