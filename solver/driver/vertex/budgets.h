/* When to pivot, and for how long. All is decided by counted work and never by a clock, so that results repeat. The
 * unit is the simplex method's: what one nonzero costs in a product on a CPU core. A budget of 0 means no pivots. */
#ifndef CANTLE_SOLVER_DRIVER_VERTEX_BUDGETS_H
#define CANTLE_SOLVER_DRIVER_VERTEX_BUDGETS_H

#include "solver/driver/limits.h"
#include "solver/simplex/simplex.h"

/* Refuses options that contradict each other. */
cantle_status check_vertex_options(const cantle_options *options, cantle_error *error);

/* By its name, or by an option that would mean nothing without it. */
bool asks_for_pdhg(const cantle_options *options);
bool may_pivot(const cantle_options *options);
bool may_start_from_basis(const cantle_options *options);
/* Whether the caller has asked for a vertex by name. */
bool insists_on_vertex(const cantle_options *options);

/* For all turns on one answer. */
simplex_limits pivot_limits(const cantle_options *options, const lp_problem *lp);
/* For one run on a solver's LP that the caller has asked for by name. */
simplex_limits limits_for_vertex(solve_limits *clock, int64_t work);

/* Of so many iterations of PDHG on an LP of this size. `device` may be NULL if there were none. */
int64_t iteration_work(const cantle_device *device, int64_t size, int64_t iterations);
/* The same for one member of a batch, which shares its launches. */
int64_t batch_iteration_work(const cantle_device *device, int64_t size, int64_t iterations);
/* Of a single solve's work on this LP, what pivots could do in the same time, since they have one core. */
int64_t work_of_one_core(const cantle_device *device, const lp_problem *lp, int64_t work);

/* Before any iteration. */
int64_t first_budget(const cantle_options *options, const lp_problem *lp);
/* From a basis. `cold_work` is what the last solve without one took, or 0. */
int64_t restart_budget(const cantle_options *options, const lp_problem *lp, int64_t cold_work);
/* After PDHG has done `work`: when it has stalled, and when it has ended so, for one of `members` LPs. */
int64_t takeover_budget(const cantle_options *options, const lp_problem *lp, int64_t work);
int64_t crossover_budget(const cantle_options *options, const lp_problem *lp, int64_t work, cantle_outcome outcome,
                         int64_t members);

/* PDHG has stalled when its work has doubled and its error has not halved. Starts zeroed. */
typedef struct {
    int64_t next_look; /* in iterations */
    double least_error, error_at_look, error_at_guess;
} stall_watch;

/* Takes note of the error at each check, and is true at most once a doubling. */
bool has_stalled(stall_watch *watch, int64_t iterations, double error);
/* Whether the point has become so much better that a crossover under way should begin again. */
bool wants_new_guess(stall_watch *watch);

#endif
