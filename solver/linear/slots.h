/* Packing the rows of a triangle, level by level, into the slots of solver/linear/kernels/triangular.h. */
#ifndef CANTLE_SOLVER_LINEAR_SLOTS_H
#define CANTLE_SOLVER_LINEAR_SLOTS_H

#include "core/ordering/ordering.h"
#include "solver/linear/kernels/list.h"
#include "solver/linear/schedule.h"

/* A wide level, or a run of narrow ones that each slice of columns walks in turn. */
typedef struct {
    int64_t first, count; /* a run's padding comes after these slots */
    bool is_run;
    /* A level begins with its rows of several slots, each inside one aligned `bundle` of slots. */
    int64_t nested;
    int bundle, deepest;
} slot_stage;

enum { ORIGIN_ZERO = -1, ORIGIN_ONE = -2 };

typedef struct {
    int64_t count, stage_count;
    solve_slot *slots;
    int64_t *origins; /* the entry behind each of a slot's SLOT_WEIGHTS weights */
    slot_stage *stages;
} slot_list;

/* Each row of `triangle` ends with its diagonal. False when memory ran out. */
bool pack_slots(const csr *triangle, const row_groups *levels, schedule_choice schedule, pool *owner, slot_list *out);

/* Queues the solve. `operands` has the list's slots and weights on the device, b, x and the columns. */
void queue_slots(cantle_device *device, const slot_list *list, solve_tiles_args operands);

#endif
