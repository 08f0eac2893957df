/* What the rounds of a solve are made of. */
#ifndef CANTLE_SOLVER_SIMPLEX_PHASES_H
#define CANTLE_SOLVER_SIMPLEX_PHASES_H

#include "solver/simplex/state.h"

/* The ratio tests ignore smaller entries. */
#define LEAST_RATE 1e-9
/* A smaller pivot waits until there is no other, and is then taken carefully. */
#define SAFE_PIVOT 1e-7
/* How far the pivot in the row and the one in the column may differ. */
#define PIVOT_DISAGREEMENT 1e-7
/* After this many steps of length zero in a row, ties are broken by perturbation. */
#define LONGEST_STALL 50

/* dual.c and primal.c. The two simplex methods, which need current values and reduced costs. Each call takes one step,
 * and sets the stage to CHOOSING when the method is done. */
void begin_dual_phase(simplex *s);
void begin_primal_phase(simplex *s);

void take_dual_step(simplex *s);
void take_primal_step(simplex *s);

static inline bool pivots_agree(double in_row, double in_column)
{
    return fabs(in_row - in_column) <= PIVOT_DISAGREEMENT * fabs(in_column);
}

/* Counts a step, and says whether the phase has stalled for so long that a pass over `items` is cheap beside it. */
static inline bool has_stalled(simplex *s, double step, int32_t items)
{
    s->phase.steps++;
    s->phase.stalled = step > 0 ? 0 : s->phase.stalled + 1;
    if (s->phase.stalled < LONGEST_STALL + items / 1000)
        return false;
    s->phase.stalled = 0;
    return true;
}

/* Passes over a candidate whose pivot is small, unless the phase has no others left. */
static inline bool postpone(simplex *s, int32_t candidate)
{
    if (s->phase.insists)
        return false;
    ranking_set(&s->candidates, candidate, 0);
    s->phase.postponed++;
    return true;
}

/* With no candidate left, turns to those that were postponed, if there are any. */
static inline bool turn_to_postponed(simplex *s)
{
    if (!s->phase.postponed)
        return false;
    s->phase.insists = true;
    s->is_fresh = false;
    return true;
}

/* rounds.c. The rounds of a solve, from stage to stage. */
/* Forgets the last solve, and takes the given costs and bounds. */
void begin_solve(simplex *s, simplex_stage stage);
/* The far bounds matter after all, and the rounds begin again. */
void heed_far_bounds(simplex *s);
/* Takes no bound for a far one if s->moves says that a variable rests on it, unless it is very far. */
void heed_far_bounds_in_use(simplex *s);

/* shifts.c. Temporary changes to the costs and bounds, which make a basis feasible or break its ties. */
/* A scaled bound this far from zero would swamp the other values, so none rests there until it has to. */
#define FAR_BOUND 1e6

void restore_costs(simplex *s);
/* Leaves out the far ones while the control ignores them. */
void copy_given_bounds(simplex *s);
/* The same, and the nonbasic variables follow their bounds. */
void restore_bounds(simplex *s);
/* The bounds under which an optimal basis has the least dual infeasibility. */
void set_phase_one_bounds(simplex *s);

/* Flips the boxed variables whose reduced costs have the wrong sign. Returns how many others there are. */
int32_t flip_to_dual_feasibility(simplex *s);
void shift_to_dual_feasibility(simplex *s);
void shift_to_primal_feasibility(simplex *s);
/* Makes a reduced cost 0. */
void shift_cost(simplex *s, int32_t j);
/* Moves a basic variable's bound to its value, if that is beyond it. */
void shift_bound(simplex *s, int32_t slot);

/* Each moves by a few times its own tolerance and a small share of its own size, towards feasibility. */
void perturb_costs(simplex *s);
void perturb_bounds(simplex *s);

/* weights.c. Steepest-edge weights: the squared lengths of the edges that leave a vertex of the LP or of its dual. */
/* Whether the phase has done enough work with unknown weights to pay for estimating them. */
bool weights_are_worth_estimating(const simplex *s);

/* Exact weights cost a solve each. The mean square of an edge's products with a few random vectors gives all of them
 * to within a factor of about two. */
void estimate_dual_weights(simplex *s);
void estimate_primal_weights(simplex *s);

#endif
