/* What the fleet's two files share. */
#ifndef CANTLE_SOLVER_BATCH_FLEET_INTERNAL_H
#define CANTLE_SOLVER_BATCH_FLEET_INTERNAL_H

#include "solver/batch/fleet.h"
#include "solver/pdlp/internal.h"

/* What is to be done to a member before it iterates again. */
enum { KEEP_BEST = 1, RETREAT = 2, ADAPT = 4, REWEIGH = 8, RESTART = 16 };

struct fleet {
    pdhg all; /* every member's vectors, control and totals, for the launches of solver/pdlp */
    tiled_operator tiles;
    buffer first_totals; /* of the first step after a restart */
    buffer tick;         /* added to the control, it counts one iteration */
    buffer staging, listed;
    batch recording;
    int64_t recorded_count;

    int64_t count;
    int ray_turn;
    pool host;
    pdhg_course *courses;
    int32_t *marks;
    double *control, *totals, *first_host_totals;
};

/* Later launches take every member. */
static inline void take_all(fleet *f)
{
    f->tiles.first = 0;
    f->tiles.end = f->count;
}

/* The part of an array with `size` elements a member that the launches now take. */
static inline buffer taken_part(const fleet *f, buffer array, int64_t size)
{
    return buffer_part(array, f->tiles.first * size, (f->tiles.end - f->tiles.first) * size);
}

/* Controls are tiled as vectors are. */
static inline double *control_of(const fleet *f, int64_t place, int which)
{
    int64_t lane = place & ((1 << f->tiles.log_width) - 1);
    return f->control + (place - lane) * CONTROL_SIZE + (which << f->tiles.log_width) + lane;
}

/* Waits. */
static inline cantle_status read_totals(fleet *f, buffer from, double *to, cantle_error *error)
{
    return device_read(f->all.device, taken_part(f, from, CHECK_TOTALS), NULL, to + f->tiles.first * CHECK_TOTALS,
                       error);
}

#endif
