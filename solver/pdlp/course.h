/* The numbers that steer one LP's iterations, and the rules that read and change them. None of this touches a device,
 * so it serves a single solve and each member of a batch alike. */
#ifndef CANTLE_SOLVER_PDLP_COURSE_H
#define CANTLE_SOLVER_PDLP_COURSE_H

#include "solver/pdlp/pdhg.h"

#include <math.h>

/* Scaling proves that the matrix's norm is at most 1, so no estimate of it is needed. */
#define SAFE_STEP 0.998

/* Below this share of the point's size, a step in fp32 is rounding. */
#define ROUNDING_SHARE 1e-6

enum { CHECK_TOTALS = SIDE_COUNT * MAX_TOTALS };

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

typedef struct {
    const pdhg_settings *settings;
    lp_goal goal;
    double objective_offset;
    pdhg_state state;
    pdhg_motion motion;
    pdhg_epoch epoch;
    double best_excess;
    int divergences;
} pdhg_course;

/* The norm in which PDHG contracts, without its cross term, of squared distances on each side. */
static inline double weighted_square(const pdhg_course *c, const double squares[SIDE_COUNT])
{
    return c->state.pace.weight * squares[COLUMNS] + squares[ROWS] / c->state.pace.weight;
}

static inline double primal_step_of(const pdhg_pace *pace)
{
    return pace->step / pace->weight;
}

static inline double dual_step_of(const pdhg_pace *pace)
{
    return pace->step * pace->weight;
}

static inline void count_iterations(pdhg_course *c, int64_t count)
{
    c->epoch.iterations += count;
    c->state.pace.iterations += count;
}

static inline void clear_epoch(pdhg_course *c)
{
    c->epoch = (pdhg_epoch){.merit = INFINITY};
}

/* course.c */
pdhg_course begin_course(const pdhg_settings *settings, const lp_goal *goal, double objective_offset, pdhg_pace pace);
/* Halpern's unchecked iterations until the next check: a multiple of 40. */
int64_t check_interval(int64_t iterations);
/* Sets the figures and the motion. */
void read_check(pdhg_course *c, const double totals[CHECK_TOTALS]);
/* Also sets the merits. `first` is from the epoch's first step, or NULL if that has been read. */
void read_halpern_check(pdhg_course *c, const double *first, const double latest[CHECK_TOTALS]);
/* Ends a check. True if its point is now the best, and should be kept. */
bool conclude_check(pdhg_course *c);
bool step_is_within(const pdhg_course *c, double share);
/* Shortens the step if the iterates have diverged. They must then go back to the anchor. */
bool must_retreat(pdhg_course *c);

/* restarts.c */
/* From the squared scaled norms of the costs and of the row bounds. */
double first_weight(const double squares[SIDE_COUNT]);
bool restart_is_due(const pdhg_course *c);
/* Whether either side's point is flying off. */
bool follows_ray(const pdhg_course *c);
/* Whether a restart scales the lines anew. The travel is then measured anew too, before the weight follows it. */
bool restart_adapts_steps(const pdhg_course *c);
/* Counts a restart. */
void update_weight(pdhg_course *c);

#endif
