/* What stands behind a presolve. */
#ifndef CANTLE_SOLVER_PRESOLVE_STATE_H
#define CANTLE_SOLVER_PRESOLVE_STATE_H

#include "solver/presolve/compact.h"
#include "solver/presolve/presolve.h"

struct presolve {
    pool memory;
    lp_problem original;
    bool unchanged; /* the reduced LP is the original, and what follows holds no memory */
    workspace work;
    compact_lp reduced;
    lp_point scratch; /* over the original's lines */
};

#endif
