/* Packing the rows of a triangle, level by level, into the slots and tiles of core/ops/triangular.h. */
#ifndef CANTLE_SOLVER_LINEAR_TILES_H
#define CANTLE_SOLVER_LINEAR_TILES_H

#include "core/ordering/groups.h"
#include "solver/linear/schedule.h"

/* A wide level, whose tiles are independent, or a run of tiles that each slice of columns walks in turn. */
typedef struct {
    int64_t first, count;
    int64_t plain; /* so many of a level's first tiles hold only rows of one slot */
    bool is_run;
} tile_stage;

enum { ORIGIN_ZERO = -1, ORIGIN_ONE = -2 };

typedef struct {
    int log_lanes; /* a tile has GROUP_SIZE >> log_lanes slots */
    int64_t slot_count, stage_count;
    solve_slot *slots;
    int64_t *origins; /* the entry behind each of a slot's SLOT_WEIGHTS weights */
    tile_stage *stages;
} tiling;

/* Each row of `triangle` ends with its diagonal. False when memory ran out. */
bool make_tiling(const csr *triangle, const row_groups *levels, schedule_choice schedule, pool *owner, tiling *out);

/* Queues the solve. `slots` and `weights` are the tiling's, on the device. */
void queue_tiles(cantle_device *device, const tiling *tiles, buffer slots, buffer weights, int64_t columns, buffer b,
                 buffer x);

#endif
