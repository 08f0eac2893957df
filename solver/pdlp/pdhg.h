/* PDHG for one matrix on one device. It reports estimates; solver/driver decides what they prove. */
#ifndef CANTLE_SOLVER_PDLP_PDHG_H
#define CANTLE_SOLVER_PDLP_PDHG_H

#include "core/matrix/operator.h"
#include "solver/lp/verdict.h"

typedef struct pdhg pdhg;

typedef struct {
    method_choice method;
    spmv_choice spmv;
    cantle_type precision;
    bool refined; /* fp32 iterations around an origin that the host keeps in fp64 */
} pdhg_settings;

/* The step and the primal weight, with the counts that their rules use. It can be carried to another load or device. */
typedef struct {
    int64_t iterations, restarts;
    double step, weight; /* the primal step is step / weight, and the dual one step * weight */
    double least_excess; /* over the tolerance, as of the iteration `last_gain` */
    int64_t last_gain;
} pdhg_pace;

/* The pace of a new solve that starts with this weight. */
pdhg_pace pdhg_fresh_pace(double weight);

typedef struct {
    lp_figures figures; /* at the latest check */
    pdhg_pace pace;
    bool stalled; /* rounding, or numbers that are not finite, keep it from getting closer */
    int64_t checks;
} pdhg_state;

/* Lays the matrix out on the device. Then pdhg_scale, and pdhg_load. */
cantle_status pdhg_create(cantle_device *device, const lp_problem *lp, const pdhg_settings *settings, pdhg **out,
                          cantle_error *error);
void pdhg_destroy(pdhg *p);
cantle_status pdhg_scale(pdhg *p, cantle_error *error);

/* Takes an LP with the same matrix, whose arrays must outlive the load, and restarts from an admissible point.
 * A NULL pace starts afresh. */
cantle_status pdhg_load(pdhg *p, const lp_problem *lp, const lp_goal *goal, const lp_point *start,
                        const pdhg_pace *pace, cantle_error *error);

/* Times the variants of each half-step and keeps the fastest. The point is lost: load again. */
cantle_status pdhg_measure(pdhg *p, double seconds[SIDE_COUNT][SPMV_VENDOR + 1], cantle_error *error);

typedef struct {
    int64_t iterations; /* the most to take; at least 1 */
    bool (*should_stop)(void *user);
    void *user;
} pdhg_limits;

/* Restarts if the last check calls for it, iterates, and makes the next check. */
cantle_status pdhg_advance(pdhg *p, const pdhg_limits *limits, cantle_error *error);

const pdhg_state *pdhg_status(const pdhg *p);
const linear_operator *pdhg_operator(const pdhg *p);
/* Stored bytes that an iteration reads or writes, each counted once. */
int64_t pdhg_iteration_bytes(const pdhg *p);

/* The latest check's point, or nearly the best since the load. */
cantle_status pdhg_latest_point(pdhg *p, const lp_point *out, cantle_error *error);
cantle_status pdhg_best_point(pdhg *p, const lp_point *out, cantle_error *error);

/* Tests one direction of drift, another at each call. found[side] says that a ray over that side looks like a proof and
 * is now in `rays`. */
cantle_status pdhg_seek_rays(pdhg *p, const lp_point *rays, bool found[SIDE_COUNT], cantle_error *error);

#endif
