/* The numbers that steer one LP's iterations, and the rules that read and change them. None of this touches a device,
 * so it serves a single solve and each member of a batch alike. */
#ifndef CANTLE_SOLVER_PDLP_CONTROLLER_H
#define CANTLE_SOLVER_PDLP_CONTROLLER_H

#include "solver/lp/method.h"
#include "solver/pdlp/kernels/list.h"

#include <math.h>

/* Scaling proves that the matrix's norm is at most 1, so no estimate of it is needed. */
#define SAFE_STEP 0.998

/* Below this share of the point's size, a step in fp32 is rounding. */
#define ROUNDING_SHARE 1e-6

/* Each side's totals of pdhg_check.h, and then each side's of pdhg_each.h. */
enum { CHECK_TOTALS = 2 * SIDE_COUNT * MAX_TOTALS };
/* Those of pdhg_quadratic.h take the spare places at the end. */
enum { FIRST_CURVED_TOTAL = CHECK_TOTALS - CURVED_TOTALS };
_Static_assert(EACH_TOTALS + CURVED_TOTALS <= MAX_TOTALS, "a check has no room for a QP's totals");
/* The work of each side's pruned matrix takes spare places too. */
enum { FIRST_PRUNED_TOTAL = SIDE_COUNT * MAX_TOTALS + EACH_TOTALS };
/* Those that are maxima, in two checks' totals. */
#define CHECK_MAXIMA (UINT64_C(0x0101000001010000) * ((1U << EACH_TOTALS) - (1U << EACH_SUMS)))

/* The step size and the primal weight, with the counts that their rules use. It can be carried to another load. */
typedef struct {
    int64_t iterations, restarts;
    double step_size, primal_weight; /* the primal step is their ratio, and the dual one their product */
    double least_excess;             /* over the tolerance, as of the iteration `last_gain` */
    int64_t last_gain;
    double pace; /* of a QP's lag */
} step_state;

/* What a check finds besides its errors. Distances are scaled and squared. */
typedef struct {
    double move[SIDE_COUNT], travel[SIDE_COUNT], size[SIDE_COUNT];
    double interaction;
    double coupled_move; /* a QP's: G's part of the step's length */
} pdhg_motion;

/* Since the last restart. */
typedef struct {
    int64_t iterations;
    int64_t owed; /* until the next check, where a limit has brought one forward. Nothing is decided at that one. */
    double first_merit, last_merit, merit;
    double summed_steps, pending_step; /* classic: the average's weight, and the current point's once it joins */
} pdhg_epoch;

typedef struct {
    const method_settings *settings;
    lp_tolerances tolerances;
    double objective_offset;
    bool is_quadratic;
    double origin_curvature[CURVED_TOTALS]; /* of the point that a QP's is measured from */
    double scales[MEMBER_SCALES];           /* for the device */
    step_state steps;
    kkt_errors errors; /* at the latest check */
    pdhg_motion motion;
    double curved_travel; /* since the restart, as Q limits the steps; set with the pace */
    pdhg_epoch epoch;
    double best_excess;
    int64_t checks;
    int divergences;
    bool stalled, is_costless;
} pdhg_controller;

/* The norm in which PDHG contracts, without its cross term, of squared distances on each side. */
static inline double weighted_square(const pdhg_controller *c, const double squares[SIDE_COUNT])
{
    return c->steps.primal_weight * squares[COLUMNS] + squares[ROWS] / c->steps.primal_weight;
}

static inline double primal_step_of(const step_state *steps)
{
    return steps->step_size / steps->primal_weight;
}

static inline double dual_step_of(const step_state *steps)
{
    return steps->step_size * steps->primal_weight;
}

static inline void count_iterations(pdhg_controller *c, int64_t count)
{
    c->epoch.iterations += count;
    c->steps.iterations += count;
}

static inline void clear_epoch(pdhg_controller *c)
{
    c->epoch = (pdhg_epoch){.merit = INFINITY};
}

/* controller.c */
/* That of a new solve that starts with this weight. */
step_state fresh_step_state(double primal_weight);
method_state controller_state(const pdhg_controller *c);
/* `scale` is that of the LP that is iterated on, under the device's equilibration. Without `steps` it starts afresh. */
pdhg_controller begin_control(const method_settings *settings, const lp_tolerances *tolerances, const lp_scale *scale,
                              double objective_offset, const step_state *steps);
/* Halpern's unchecked iterations until the next check: a multiple of 40. */
int64_t check_interval(int64_t iterations);
/* Sets the errors and the motion. */
void read_check(pdhg_controller *c, const double totals[CHECK_TOTALS]);
/* Also sets the merits. `first` is from the epoch's first step, or NULL if that has been read. */
void read_halpern_check(pdhg_controller *c, const double *first, const double latest[CHECK_TOTALS]);
/* Ends a check. True if its point is now the best, and should be kept. */
bool conclude_check(pdhg_controller *c);
bool step_is_within(const pdhg_controller *c, double share);
/* Shortens the step if the iterates have diverged. They must then go back to the anchor. */
bool must_retreat(pdhg_controller *c);

/* restarts.c */
bool restart_is_due(const pdhg_controller *c);
/* Whether this side's point is flying off, as it does along a ray. Feeding that with longer steps delays the proof. */
bool runs_away(const pdhg_controller *c, side_id side);
bool follows_ray(const pdhg_controller *c);
/* Whether a restart scales the lines anew. The travel is then measured anew too, before the weight follows it. */
bool restart_adapts_steps(const pdhg_controller *c);

/* primal_weight.c */
double first_primal_weight(const lp_scale *scale);
/* Counts a restart. */
void update_primal_weight(pdhg_controller *c);
/* For a QP's restart, before that. Takes the columns' travel from these totals. */
void update_pace(pdhg_controller *c, const double travel[TRAVEL_TOTALS]);

#endif
