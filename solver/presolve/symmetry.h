/* Finding the rows, and the columns, that an LP cannot tell apart. */
#ifndef CANTLE_SOLVER_PRESOLVE_SYMMETRY_H
#define CANTLE_SOLVER_PRESOLVE_SYMMETRY_H

#include "solver/lp/lp.h"

/* The least line of each line's class. Lines of a class have the same bounds and cost, and the same entries in each
 * class that crosses them. */
typedef struct {
    int32_t *rows, *cols;
} class_leaders;

/* False if the classes would be too many to be of use, or slow to find, or if owner->failed. `room` is scratch. */
bool find_classes(const lp_problem *lp, int threads, lp_point room, pool *owner, class_leaders *out);

#endif
