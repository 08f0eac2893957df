/* What the files of this folder share with each other and with solver/batch. */
#ifndef CANTLE_SOLVER_PDLP_INTERNAL_H
#define CANTLE_SOLVER_PDLP_INTERNAL_H

#include "core/error.h"
#include "core/matrix/tiles.h"
#include "solver/pdlp/course.h"

/* The vectors over the columns or over the rows. Those that a side or a method does without are null. */
typedef struct {
    buffer steps, lower, upper, cost;
    buffer origin;          /* refined only: the point that the others are measured from */
    buffer anchor, current; /* Halpern keeps the reflected x in the columns' `current` */
    buffer next;            /* the latest check's point */
    buffer product, best;
    buffer base, motion;               /* what the steps are adapted from */
    buffer change, reflected_activity; /* rows only: of the step before a check */
    buffer average, current_product;   /* classic only */
} pdhg_side;

enum { LONG_RUN, SHORT_RUN, CHECKED_STEP, RECORDINGS };

struct pdhg {
    cantle_device *device;
    pdhg_settings settings;
    arena memory;
    linear_operator a;
    const tiled_operator *tiles; /* in a batch it stands in for `a`, and the vectors are those of all members */
    pdhg_side side[SIDE_COUNT];
    buffer control, scratch;
    buffer totals; /* the latest check's, then those of the first step after a restart */
    batch recordings[RECORDINGS];

    lp_problem lp;
    pdhg_course course;
    int64_t vector_bytes;
    int ray_turn;

    pool host; /* refined only */
    lp_point origin, host_best;
    bool best_is_on_host;
};

static inline double *point_side(const lp_point *point, side_id side)
{
    return side == ROWS ? point->y : point->x;
}

/* A launch over the lines of one side. */

static inline void side_product(const pdhg *p, side_id side, buffer x, op_id id, const void *args, bool early)
{
    if (p->tiles)
        tiles_fused(p->tiles, side, x, id, args);
    else
        operator_fused(&p->a, side, x, id, args, early);
}

static inline void side_multiply(const pdhg *p, side_id side, buffer x, buffer y, bool early)
{
    side_product(p, side, x, OP_scale_add, &(scale_add_args){y, 1, 0}, early);
}

/* y = |A| x, for a positive x. */
static inline void side_magnitudes(const pdhg *p, side_id side, buffer x, buffer y)
{
    if (p->tiles)
        tiles_multiply_magnitudes(p->tiles, side, x, y);
    else
        operator_fold(&p->a, side, FOLD_MAGNITUDE, x, y);
}

static inline void side_map(const pdhg *p, side_id side, op_id id, const void *args)
{
    if (p->tiles)
        tiles_map(p->tiles, side, id, args, 0, (buffer){0});
    else
        device_map(p->device, p->side[side].next, id, args);
}

/* The map's `count` totals go to p->totals from `first` on. */
static inline void side_totals(const pdhg *p, side_id side, op_id id, const void *args, int sums, int first, int count)
{
    buffer totals = buffer_part(p->totals, first, count);
    if (p->tiles)
        tiles_map(p->tiles, side, id, args, sums, totals);
    else
        device_map_totals(p->device, p->side[side].next.count, id, args, sums, p->scratch, totals);
}

/* pdhg.c */
/* Asks for vectors with so many elements. */
void request_side(pdhg *p, side_id id, int64_t count);

/* load.c */
/* Leaves what first_weight takes in the first totals. */
void queue_scaled_norms(const pdhg *p);
/* The device's part of begin_epoch. */
void queue_restart(const pdhg *p);
/* Makes the latest point the anchor and the current point, and begins an epoch. */
void begin_epoch(pdhg *p);
/* Moves the origin to the latest point, and begins an epoch. */
cantle_status recentre(pdhg *p, cantle_error *error);

/* check.c */
/* Queues a check of `next` into the first CHECK_TOTALS totals. */
void queue_check(const pdhg *p);

/* adapt.c */
/* Leaves each side's travel, measured anew, in the first totals. An epoch must begin after it. */
void queue_adaptation(const pdhg *p);

/* rays.c */
typedef struct {
    double ray[RAY_TOTALS], test[RAY_TOTALS];
} ray_totals;
/* Leaves the ray_totals of each side in the first totals. Each turn tries another direction of drift. */
void queue_ray_search(const pdhg *p, int turn);
bool looks_like_proof(const pdhg_settings *settings, const ray_totals *totals);
/* Leaves that turn's ray in the side's `product`. */
void queue_ray(const pdhg *p, side_id id, int turn);

/* halpern.c */
void queue_half_step(const pdhg *p, side_id id, int offset, bool checked, bool early);

/* Each method's `iterate` ends with a check: it sets the figures, the motion and the epoch's merits. */
cantle_status halpern_iterate(pdhg *p, const pdhg_limits *limits, cantle_error *error);
cantle_status classic_iterate(pdhg *p, const pdhg_limits *limits, cantle_error *error);

#endif
