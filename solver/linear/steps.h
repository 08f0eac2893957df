/* Cutting groups of independent block rows into the steps of solver/linear/kernels/blocks.h, and those into launches.
 */
#ifndef CANTLE_SOLVER_LINEAR_STEPS_H
#define CANTLE_SOLVER_LINEAR_STEPS_H

#include "core/ordering/ordering.h"
#include "solver/linear/kernels/list.h"
#include "solver/linear/schedule.h"

/* A launch: a work-group for each step of a wide level, or one for all the steps of a run of narrow ones. */
typedef struct {
    int32_t first, count;
    bool is_run;
    int64_t blocks;
} step_stage;

typedef struct {
    int block_size;
    bool by_rows; /* sweeps give a thread a whole row */
    int32_t stage_count;
    step_stage *stages;
    buffer steps, rows, upper_rows;
} step_list;

typedef struct {
    int block_size;
    schedule_choice schedule;
    const row_groups *groups;
    /* In the order of the groups, and valid until the commit. Only a factorisation has `upper_rows`. */
    const block_row *rows, *upper_rows;
} step_source;

/* `out` must stay where it is until the commit, which reports a lack of memory. Its stages belong to `owner`. */
void request_steps(const step_source *source, arena *memory, pool *owner, step_list *out);

/* The same for all rows of a pattern at once. */
void request_product_steps(const csr *pattern, int block_size, schedule_choice schedule, arena *memory, pool *owner,
                           step_list *out);

/* These fill in the arguments that `list` holds. The first launch starts after all earlier ones have ended. */
void queue_sweep(cantle_device *device, const step_list *list, sweep_teams_args args);
/* Only the steps from `first` to before `end`. */
void queue_factor(cantle_device *device, const step_list *list, factor_rows_args args, bool by_levels, int32_t first,
                  int32_t end);

int32_t step_count(const step_list *list);

#endif
