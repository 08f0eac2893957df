/* What the files of this folder share. */
#ifndef CANTLE_SOLVER_PDLP_INTERNAL_H
#define CANTLE_SOLVER_PDLP_INTERNAL_H

#include "core/error.h"
#include "solver/pdlp/pdhg.h"

#include <math.h>

/* Scaling proves that the matrix's norm is at most 1, so no estimate of it is needed. */
#define SAFE_STEP 0.998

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

/* What a check finds besides its figures. Distances are scaled and squared. */
typedef struct {
    double move[SIDE_COUNT], travel[SIDE_COUNT], size[SIDE_COUNT];
    double interaction;
} pdhg_motion;

/* Since the last restart. */
typedef struct {
    int64_t iterations;
    double first_merit, last_merit, merit;
    double summed_steps, pending_step; /* classic: the average's weight, and the current point's once it joins */
} pdhg_epoch;

enum { CHECK_TOTALS = SIDE_COUNT * MAX_TOTALS };
enum { LONG_RUN, SHORT_RUN, CHECKED_STEP, RECORDINGS };

struct pdhg {
    cantle_device *device;
    pdhg_settings settings;
    arena memory;
    linear_operator a;
    pdhg_side side[SIDE_COUNT];
    buffer control, scratch;
    buffer totals; /* the latest check's, then those of the first step after a restart */
    batch recordings[RECORDINGS];

    lp_problem lp;
    lp_goal goal;
    pdhg_state state;
    pdhg_motion motion;
    pdhg_epoch epoch;
    double objective_offset;
    double best_excess;
    int64_t best_iteration;
    int64_t vector_bytes;
    int ray_turn, divergences;

    pool host; /* refined only */
    lp_point origin, host_best;
    bool best_is_on_host;
};

static inline double *point_side(const lp_point *point, side_id side)
{
    return side == ROWS ? point->y : point->x;
}

/* The norm in which PDHG contracts, without its cross term, of squared distances on each side. */
static inline double weighted_square(const pdhg *p, const double squares[SIDE_COUNT])
{
    return p->state.pace.weight * squares[COLUMNS] + squares[ROWS] / p->state.pace.weight;
}

/* load.c */
/* Makes the latest point the anchor and the current point, and begins an epoch. */
void begin_epoch(pdhg *p);
/* Moves the origin to the latest point, and begins an epoch. */
cantle_status recentre(pdhg *p, cantle_error *error);

/* check.c */
/* Queues a check of `next` into the first CHECK_TOTALS totals. */
void queue_check(pdhg *p);
void read_check(const pdhg *p, const double totals[CHECK_TOTALS], lp_figures *figures, pdhg_motion *motion);

/* adapt.c */
/* Also measures the travel anew. An epoch must begin after it. */
cantle_status adapt_steps(pdhg *p, cantle_error *error);

/* restarts.c */
bool restart_is_due(const pdhg *p);
/* Whether this side's point is flying off, as it does along a ray. Feeding that with longer steps delays the proof. */
bool runs_away(const pdhg *p, side_id side);
void update_weight(pdhg *p);

/* Each method's `iterate` ends with a check: it sets the figures, the motion and the epoch's merits. */
cantle_status halpern_iterate(pdhg *p, const pdhg_limits *limits, cantle_error *error);
cantle_status classic_iterate(pdhg *p, const pdhg_limits *limits, cantle_error *error);

#endif
