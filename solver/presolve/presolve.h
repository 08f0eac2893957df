/* Presolve: makes an LP smaller, and carries points and rays between the two. Nothing that it returns is trusted: the
 * caller tests every answer on the original. */
#ifndef CANTLE_SOLVER_PRESOLVE_PRESOLVE_H
#define CANTLE_SOLVER_PRESOLVE_PRESOLVE_H

#include "solver/lp/lp.h"

typedef struct presolve presolve;

typedef struct {
    int threads;
    bool reusable; /* only the reductions that hold for any costs and bounds, so that presolve_update works */
    /* Polled between passes, on the calling thread; may be NULL. On true, presolve ends with what it has. */
    bool (*should_stop)(void *user);
    void *user;
} presolve_settings;

/* `original` has no crossed bounds, and its arrays must outlive *out. The result is the same at any thread count. */
cantle_status presolve_create(const lp_problem *original, const presolve_settings *settings, presolve **out,
                              cantle_error *error);
void presolve_destroy(presolve *p);

/* The LP to iterate on, which may have no rows or columns and may share arrays with the original. NULL where presolve
 * found the original infeasible or unbounded: the caller then looks for a ray without it. */
const lp_problem *presolve_reduced(const presolve *p);

/* For a reusable presolve: takes the same matrix with other costs and bounds. The reduced matrix stays as it is. */
cantle_status presolve_update(presolve *p, const lp_problem *original, cantle_error *error);

/* Carries a point of the original to the reduced LP; an optimal one stays optimal. */
void presolve_point(presolve *p, const lp_point *original, const lp_point *reduced);

/* These write the original's vectors from the reduced LP's. They allocate nothing and can be called many times.
 * The reduced x is within its bounds and y has allowed signs, but both are only roughly optimal. */
void postsolve_point(presolve *p, const lp_point *reduced, const lp_point *original);
void postsolve_primal_ray(presolve *p, const double *reduced, double *original);
void postsolve_dual_ray(presolve *p, const double *reduced, double *original);

#endif
