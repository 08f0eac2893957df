/* One call of cantle_solver_run, and what the files of this folder share with each other and with solver/batch. */
#ifndef CANTLE_SOLVER_DRIVER_RUN_H
#define CANTLE_SOLVER_DRIVER_RUN_H

#include "core/clock.h"
#include "core/error.h"
#include "solver/driver/solver.h"

#include <math.h>

/* A point of the caller's LP, with its verdict. */
typedef struct {
    lp_point point;
    double *reduced_costs;
    lp_figures figures;
} judged_point;

typedef struct {
    cantle_solver *solver;
    const cantle_options *options;
    const lp_problem *lp; /* the caller's */
    cantle_group *group;  /* NULL unless distributed. Every rank then makes the same calls. */
    lp_goal goal;
    int threads;
    double began, next_checkpoint;

    pool memory;
    judged_point best, trial;
    bool has_best;
    const double *ray;

    cantle_device *device;
    pdhg_settings settings;
    bool left_fp32; /* a mixed run that stalled has gone on in fp64 */
    bool ended;
    cantle_outcome outcome; /* once it has ended */
    bool interrupted;
    int64_t iterations;
    cantle_profile profile;
    int64_t logged_iterations;
    double logged_seconds;
} run;

/* The LP that is iterated on, with room for its points. */
typedef struct {
    const lp_problem *lp;
    presolve *presolve; /* NULL where it is the caller's */
    lp_point point;
    const lp_spread *spread; /* NULL unless `lp` has been dealt out to ranks */
    lp_point gathered;       /* then room for a point of the LP that it came from */
    int64_t patience;        /* the run's iterations at which it is given up; 0 for never */
} stage;

/* A proof costs as much as hundreds of iterations, so after a failed one the estimates must first fall by what was
 * missing. All counts are the run's iterations. */
typedef struct {
    lp_goal bar;
    int64_t first_failed_proof, earliest_proof, next_proof, next_ray_search, next_polish;
    int false_rays;
    bool given_up;
} schedule;

enum { FIRST_RAY_SEARCH = 200 };

static inline double run_seconds(const run *r)
{
    return clock_seconds() - r->began - r->solver->devices.waited;
}

static inline precision_choice run_precision(const run *r)
{
    return r->settings.refined || r->left_fp32    ? PRECISION_MIXED
           : r->settings.precision == CANTLE_FP32 ? PRECISION_FP32
                                                  : PRECISION_FP64;
}

static inline void end_run(run *r, cantle_outcome outcome)
{
    r->ended = true;
    r->outcome = outcome;
}

/* run.c */
lp_goal goal_for(const cantle_options *options, const lp_problem *lp);
cantle_status settings_for(const run *r, const cantle_device *device, pdhg_settings *out, cantle_error *error);
/* Makes room for the best point and for one on trial. */
cantle_status allocate_verdicts(run *r, cantle_error *error);
/* A column with no entries goes straight to its best bound, however far that is. */
void settle_empty_columns(const lp_problem *lp, double *x);
/* As offer_point, but a start that overflows is not kept. */
void offer_start(run *r, const lp_point *start);
/* Whether the time is up or the caller has interrupted. */
bool run_should_stop(void *user);
bool checkpoint_is_due(const run *r);
/* Makes sure of an engine for the stage on the device that suits it now, and loads the stage's point. */
cantle_status load_stage(run *r, const stage *s, const pdhg_pace *pace, cantle_error *error);

/* plain_proofs.c */
bool has_crossed_bounds(const lp_problem *lp);
/* Ends the run if there are any. */
cantle_status settle_crossed_bounds(run *r, cantle_error *error);
bool has_endless_column(const lp_problem *lp);
/* For an LP that has one: ends the run with their ray. */
cantle_status settle_endless_columns(run *r, cantle_error *error);

/* answer.c */
/* Carries the stage's point to the caller's LP, keeps it if it is the best so far, and ends the run if it is optimal.
 */
lp_figures offer_point(run *r, const stage *s);
/* The same for the ray over `side` in the stage's point. */
void offer_ray(run *r, const stage *s, side_id side);
cantle_status make_result(const run *r, cantle_outcome outcome, cantle_result **out, cantle_error *error);

/* iterate.c */
bool proof_is_due(const run *r, const schedule *plan, const lp_figures *estimate);
/* After a proof has failed. */
void lower_bar(const run *r, schedule *plan, const lp_figures *estimate, const lp_figures *truth);
/* After a search at so many iterations. */
int64_t next_ray_search(int64_t iterations);
/* Returns with the run ended, or with the stage given up. */
cantle_status iterate_stage(run *r, const stage *s, cantle_error *error);
/* Goes to the next check, within the limits and at most `most` iterations on. */
cantle_status advance(run *r, int64_t most, cantle_error *error);

/* ranks.c */
/* Deals the stage's LP and point out to the ranks, if there are several. */
cantle_status spread_stage(run *r, stage *s, cantle_error *error);

/* polish.c */
cantle_status polish(run *r, const stage *s, cantle_error *error);

/* report.c */
void report_lp(const run *r, const char *title, const lp_problem *lp);
void report_device(run *r);
void report_variant_times(const run *r, side_id side, const double seconds[SPMV_VENDOR + 1]);
void report_progress(run *r, const lp_figures *figures);
void report_crossed_bounds(const run *r, side_id side, int32_t line);
void report_outcome(const run *r);

#endif
