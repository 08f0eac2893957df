/* Launches on the vectors of many members that share a matrix and its transpose; core/ops/tiles.h has the layout. */
#ifndef CANTLE_CORE_MATRIX_TILES_H
#define CANTLE_CORE_MATRIX_TILES_H

#include "core/matrix/operator.h"
#include "core/matrix/spmm.h"

/* Starts zeroed, and must not move. */
typedef struct {
    cantle_device *device;
    int log_width;
    int64_t capacity; /* in members: whole tiles */
    matrix lines[SIDE_COUNT];
    buffer magnitudes[SIDE_COUNT];
    spmm_plan plans[SIDE_COUNT];
    buffer unit_totals;
    buffer marks; /* bits for each member, which the owner uploads */

    /* The owner sets these: a launch takes the members from `first`, which begins a tile, to before `end`. Unless
     * `mark` is 0, a map leaves out those that lack it. */
    int64_t first, end;
    int32_t mark;
} tiled_operator;

/* How many members a tile has, of so many in all. */
int64_t tile_width(const cantle_device *device, int64_t members);

/* As operator_request, with room for at least so many members. Vectors keep the caller's order of lines. */
cantle_status tiles_request(arena *memory, const csr *const lines[SIDE_COUNT], cantle_type precision, int64_t members,
                            tiled_operator *out, cantle_error *error);
cantle_status tiles_finish(tiled_operator *a, const csr *const lines[SIDE_COUNT], cantle_error *error);
void tiles_release(tiled_operator *a);

static inline int64_t tiles_length(const tiled_operator *a, side_id side)
{
    return a->lines[side].stored.rows;
}

/* These take the operations that core/ops/tiles.h lists, with their usual arguments. */
void tiles_fused(const tiled_operator *a, side_id side, buffer x, op_id id, const void *args);
/* y = |A| x. */
void tiles_multiply_magnitudes(const tiled_operator *a, side_id side, buffer x, buffer y);
/* `totals` are the first member's, or null; each later one's lie MEMBER_TOTALS further on. */
void tiles_map(const tiled_operator *a, side_id side, op_id id, const void *args, int sums, buffer totals);

/* Gives member k the vector that begins at from[k * stride]. `to` may hold floats where the reals are doubles. */
void tiles_spread(const tiled_operator *a, side_id side, buffer from, int64_t stride, buffer to);
/* Puts the vector of member listed[k] at to[k * stride]. */
void tiles_collect(const tiled_operator *a, side_id side, buffer listed, buffer from, buffer to, int64_t stride);

#endif
