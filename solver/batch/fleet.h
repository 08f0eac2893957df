/* PDHG for many LPs that share a matrix, on one device. They iterate in step, each on its own course. As solver/pdlp
 * does, it reports estimates and proves nothing.
 *
 * A member is known by its place, which changes when others leave. Points are x and then y, one member after another.
 */
#ifndef CANTLE_SOLVER_BATCH_FLEET_H
#define CANTLE_SOLVER_BATCH_FLEET_H

#include "solver/pdlp/course.h"

typedef struct fleet fleet;

/* The vectors of all members, which begin `stride` apart: by their length, or by 0 if they share one. */
typedef struct {
    const double *values;
    int64_t stride;
} strided;

typedef enum { COST, COL_LOWER, COL_UPPER, ROW_LOWER, ROW_UPPER, LP_VECTORS } lp_vector;

static inline side_id side_of(lp_vector vector)
{
    return vector < ROW_LOWER ? COLUMNS : ROWS;
}

static inline const double **lp_vector_in(lp_problem *lp, lp_vector vector)
{
    const double **vectors[LP_VECTORS] = {&lp->cost, &lp->col_lower, &lp->col_upper, &lp->row_lower, &lp->row_upper};
    return vectors[vector];
}

/* What every member starts with. */
typedef struct {
    double *steps[SIDE_COUNT], *base[SIDE_COUNT];
} fleet_scaling;

cantle_status fleet_scale(cantle_device *device, const lp_problem *lp, cantle_type precision, pool *owner,
                          fleet_scaling *out, cantle_error *error);

/* How many members the device can be expected to hold. At least 1. */
int64_t fleet_room(const cantle_device *device, const lp_problem *lp, cantle_type precision);

/* Takes the matrix and the offset of `lp`. *out is NULL after a failure. */
cantle_status fleet_create(cantle_device *device, const lp_problem *lp, cantle_type precision, int64_t capacity,
                           fleet **out, cantle_error *error);
void fleet_destroy(fleet *f);

/* Replaces all members. Their starts are admissible. */
cantle_status fleet_load(fleet *f, int64_t count, const fleet_scaling *scaling, const strided vectors[LP_VECTORS],
                         const lp_goal *goals, const double *starts, cantle_error *error);

/* As pdhg_advance, for every member. */
cantle_status fleet_advance(fleet *f, const pdhg_limits *limits, cantle_error *error);

const pdhg_state *fleet_status(const fleet *f, int32_t place);

typedef enum { LATEST_POINTS, BEST_POINTS, RAYS } fleet_points;

/* RAYS are those of the last search. */
cantle_status fleet_read(fleet *f, fleet_points which, const int32_t *places, int64_t count, double *points,
                         cantle_error *error);

/* As pdhg_seek_rays, with a pair of findings for each place. */
cantle_status fleet_seek_rays(fleet *f, bool (*found)[SIDE_COUNT], cantle_error *error);

/* Keeps `count` members. Each of the `moves` pairs of places brings one from beyond those into one of them. */
void fleet_shrink(fleet *f, int64_t count, const int32_t *pairs, int64_t moves);

#endif
