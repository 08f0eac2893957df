/* One call of cantle_solver_run, and what the files of this folder share. */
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
} stage;

static inline double run_seconds(const run *r)
{
    return clock_seconds() - r->began - r->solver->devices.waited;
}

static inline precision_choice run_precision(const run *r)
{
    return r->settings.refined                    ? PRECISION_MIXED
           : r->settings.precision == CANTLE_FP32 ? PRECISION_FP32
                                                  : PRECISION_FP64;
}

static inline void end_run(run *r, cantle_outcome outcome)
{
    r->ended = true;
    r->outcome = outcome;
}

/* run.c */
/* Whether the time is up or the caller has interrupted. */
bool run_should_stop(void *user);
bool checkpoint_is_due(const run *r);
/* Makes sure of an engine for the stage on the device that suits it now, and loads the stage's point. */
cantle_status load_stage(run *r, const stage *s, const pdhg_pace *pace, cantle_error *error);

/* answer.c */
/* Carries the stage's point to the caller's LP, keeps it if it is the best so far, and ends the run if it is optimal.
 */
lp_figures offer_point(run *r, const stage *s);
/* The same for the ray over `side` in the stage's point. */
void offer_ray(run *r, const stage *s, side_id side);
cantle_status make_result(const run *r, cantle_outcome outcome, cantle_result **out, cantle_error *error);

/* iterate.c */
/* Returns with the run ended, or with a presolved stage given up. */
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
