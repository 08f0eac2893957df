/* What is known of one LP so far. Whatever a method finds is offered here, and tested on the caller's own LP: these
 * functions decide every proven status, for a single solve, for a member of a batch and across ranks. */
#ifndef CANTLE_SOLVER_DRIVER_ANSWER_H
#define CANTLE_SOLVER_DRIVER_ANSWER_H

#include "core/options.h"
#include "solver/lp/basis.h"
#include "solver/lp/termination.h"
#include "solver/lp/transform.h"
#include <cantle/solver.h>

typedef struct {
    lp_point point;
    double *reduced_costs;
    kkt_errors errors;
} lp_candidate;

/* See resume.c. */
typedef struct {
    double *values;
    int64_t size;
} solve_state;

typedef struct {
    const lp_problem *lp;
    lp_tolerances tolerances;
    int threads;

    pool memory; /* once it has failed, offers do nothing */
    lp_candidate best, trial;
    bool has_best;
    bool at_vertex; /* the best point is optimal, and has this basis */
    lp_basis basis;
    const double *ray;
    solve_state state;
    bool ended;
    cantle_outcome outcome; /* once it has ended */

    int64_t iterations, pivots;
    cantle_profile profile;
} lp_answer;

static inline void end_answer(lp_answer *a, cantle_outcome outcome)
{
    a->ended = true;
    a->outcome = outcome;
}

static inline bool is_limit(cantle_outcome outcome)
{
    return outcome == CANTLE_TIME_LIMIT || outcome == CANTLE_ITERATION_LIMIT || outcome == CANTLE_INTERRUPTED;
}

/* answer.c */
lp_answer begin_answer(const cantle_options *options, const lp_problem *lp, const lp_scaling *scaling, int threads);
/* Allocates the two candidates, the best as zeros, unless they are there. */
bool answer_has_room(lp_answer *a);
/* Copies a point of the caller's LP on all threads, which then share the first touch of its pages. NULL stands for
 * zeros. */
void fill_point(const lp_answer *a, const lp_point *from, const lp_point *to);
/* Carries a point of the chain's inner LP to the caller's, keeps it if it is the best so far, and ends with it if it is
 * optimal. Returns its errors. */
kkt_errors offer_point(lp_answer *a, const transform_chain *chain, const lp_point *point);
/* Ends the answer if the ray is a proof after at most so many steps of cleaning. Returns those that it took. */
int64_t offer_ray(lp_answer *a, const transform_chain *chain, side_id side, const double *found, int64_t steps);
enum { CLEANING_STEPS = 200 }; /* enough for a ray that is nearly exact */
/* As offer_point, for a basic solution of the caller's LP. True if it is optimal, and then it replaces any other. */
bool offer_vertex(lp_answer *a, const lp_point *point, const lp_basis *basis);
/* As offer_point, for a point of the caller's LP. False if it is too large for fp64, and so is not kept. */
bool offer_start(lp_answer *a, const lp_point *start);
/* Measures the best point anew, or zeros if there is none. */
void evaluate_best(lp_answer *a);

/* plain_proofs.c */
/* The first line whose bounds are crossed, or -1. */
int32_t find_crossed_bounds(const lp_problem *lp, side_id side);
bool has_crossed_bounds(const lp_problem *lp, int threads);
/* Ends the answer if there is any. */
void settle_crossed_bounds(lp_answer *a);
bool has_unbounded_column(const lp_problem *lp, int threads);
/* For an LP that has one: ends the answer with their ray. */
void settle_unbounded_columns(lp_answer *a);
/* Makes a point fit to start from. A column with no entries goes straight to its best bound, however far that is. */
void prepare_start(const lp_problem *lp, const lp_point *point, int threads);

#endif
