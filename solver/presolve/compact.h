/* Gathering what is left of the workspace into an LP. */
#ifndef CANTLE_SOLVER_PRESOLVE_COMPACT_H
#define CANTLE_SOLVER_PRESOLVE_COMPACT_H

#include "solver/presolve/workspace.h"

typedef struct {
    int32_t *position; /* of each original line among those that are left, or REMOVED */
    double *lower, *upper;
} compact_axis;

typedef struct {
    lp_problem lp;
    compact_axis rows, cols;
    double *cost;
} compact_lp;

/* Allocates from the workspace. False when memory ran out. */
bool compact_matrix(workspace *w, compact_lp *out);
/* Fills in the costs and bounds. */
void compact_vectors(const workspace *w, compact_lp *out);

#endif
