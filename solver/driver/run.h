/* One call of cantle_solver_run. */
#ifndef CANTLE_SOLVER_DRIVER_RUN_H
#define CANTLE_SOLVER_DRIVER_RUN_H

#include "solver/driver/checks.h"
#include "solver/driver/log.h"
#include "solver/driver/vertex/budgets.h"
#include "solver/driver/vertex/pivoter.h"
#include "solver/lp/active_set.h"

typedef struct {
    cantle_solver *solver;
    const cantle_options *options;
    cantle_group *group; /* NULL unless distributed. Every rank then makes the same calls. */
    solve_limits limits;
    lp_answer answer;
    run_log log;

    cantle_device *device;
    method_settings settings;
    bool left_fp32;    /* a mixed run that stalled has gone on in fp64 */
    bool refines_fp64; /* a run that floated in fp64's rounding has gone on around an origin */

    bool resumes, outlasted_presolve; /* the earlier solve had gone on without it */
    int64_t earlier_iterations;
    uint64_t lp_hash;    /* 0 until a state needs it */
    int64_t spared_work; /* by iterating on a submatrix */

    pivoter pivoter;
    int64_t pivot_polls; /* since its last checkpoint */
    stall_watch stalls;
    transform_chain last_chain; /* the latest stage's; empty before there is one */
    bool began_at_basis;
    double interior_work; /* in this stage, a QP's next turn with that method needs a budget above this */
} run;

/* What earlier tries have taught. */
typedef struct {
    int64_t next_iteration; /* the method's */
    double most_gap;        /* over its tolerance */
} polish_schedule;

/* Iterations on one form of the LP: presolved, or as the caller gave it. */
typedef struct {
    transform_chain chain;
    bool presolved;
    uint64_t lp_hash; /* as the run's */
    int64_t patience; /* the iterations at which it is given up; 0 for never */

    check_loop loop;
    watched_lp watched;
    int32_t place;
    lp_point point; /* of the inner LP: the start, and then the latest that was read */
    bool found[SIDE_COUNT];
    polish_schedule polish;
    active_set active;
    bool has_used_submatrix;
    int64_t next_look; /* for a submatrix, in the method's iterations */
} stage;

/* What may make a better point of PDHG's, and offer it to the answer. Each is asked at every check. */
typedef struct {
    bool (*is_due)(run *r, stage *s);
    cantle_status (*finish)(run *r, stage *s, cantle_error *error);
} finisher;

extern const finisher polishing, interior_takeover, takeover, submatrix;

static inline int64_t all_iterations(const run *r)
{
    return r->earlier_iterations + r->answer.iterations;
}

static inline int64_t pdhg_work(const run *r)
{
    const cantle_profile *iterated = &r->answer.profile;
    int64_t curved = is_quadratic(r->answer.lp) ? csr_nnz(&r->answer.lp->quadratic) : 0;
    return iteration_work(r->device, iterated->nnz + curved + iterated->rows + iterated->cols, all_iterations(r)) -
           r->spared_work;
}

/* As many iterations on all of this LP as would have taken the same work on a CPU. */
static inline int64_t full_iterations(const run *r, const lp_problem *lp)
{
    return all_iterations(r) - r->spared_work / (lp_size(lp) + 1);
}

static inline precision_choice run_precision(const run *r)
{
    return r->left_fp32 ? PRECISION_MIXED : settings_precision(&r->settings);
}

/* stage.c */
/* Starts from the best point. Returns with the answer ended, or with the stage given up. */
cantle_status solve_stage(run *r, transform_chain chain, bool presolved, int64_t patience, cantle_error *error);
/* Hands the answer, with the state that it has, to the caller. */
cantle_status report_checkpoint(run *r, cantle_error *error);
cantle_status save_checkpoint(run *r, stage *s, cantle_error *error);
/* Into s->point. */
cantle_status read_stage(stage *s, point_kind kind, cantle_error *error);
cantle_status offer_stage_point(stage *s, point_kind kind, cantle_error *error);
/* Offers the method's best point, and then its latest, which stays in s->point. */
cantle_status offer_stage(stage *s, cantle_error *error);

/* engine.c */
bool can_leave_fp32(const run *r);
/* From the options, the device, and what the run has turned to for more digits. */
cantle_status choose_settings(run *r, cantle_error *error);
/* The device that suits an LP of this size now. */
cantle_status choose_device(run *r, const lp_problem *lp, cantle_error *error);
/* Makes sure of an engine for the stage on that device, and loads the stage's point. */
cantle_status load_stage(run *r, stage *s, const step_state *steps, cantle_error *error);

/* resume.c */
/* Makes the run go on from the solver's state, if that belongs to its LP and its start. */
void take_state(run *r);
/* For a stage that has just been loaded. Does nothing unless the run's state is that stage's. */
cantle_status restore_state(run *r, stage *s, cantle_error *error);
/* Into the answer. The stage's point is lost. */
cantle_status save_state(run *r, stage *s, cantle_error *error);
/* The same two for the simplex method. The second starts the pivoter, if the state is that chain's. */
void save_pivots(run *r);
bool restore_pivots(run *r, const transform_chain *chain);
/* Ties the answer's state to its best point, or drops it if the solve is over. */
void seal_state(run *r);

/* quadratic.c */
/* For a QP, refuses what only LPs can have, and a Q that is not convex. */
cantle_status admit_quadratic(run *r, cantle_error *error);
/* The interior-point method's turns, which only a QP has, and only if they are cheap. */
void interior_first(run *r, const transform_chain *chain);
/* For an answer that has ended. */
void interior_last(run *r);

/* ranks.c */
/* Deals the stage's LP and point out to the ranks, if there are several. */
cantle_status spread_stage(run *r, stage *s, cantle_error *error);

/* vertex/turns.c. Each of the three turns is taken only if it has a budget. */
void begin_pivots(run *r);
void pivot_from_basis(run *r);
void pivot_first(run *r, const transform_chain *chain);
/* For an answer that has ended. */
void cross_over(run *r);
void end_pivots(run *r);

#endif
