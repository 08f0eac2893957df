/* A primal-dual interior-point method for convex QPs, on one thread of the host. It is for those whose Newton systems
 * are cheap to factor, and proves nothing: the driver tests what it finds. */
#ifndef CANTLE_SOLVER_INTERIOR_INTERIOR_H
#define CANTLE_SOLVER_INTERIOR_INTERIOR_H

#include "core/device/arena.h"
#include "solver/lp/termination.h"

/* Work counts multiplications and additions, which take a CPU about as long as PDHG's visits to entries do. */
typedef struct {
    double work;
    int64_t steps;
    stop_hook stop;
} interior_limits;

/* The first suits any scale, but one penalty makes all of it huge. The second is slow if the optimum is huge. */
typedef enum { COVERING_START, SMALL_START } interior_start;

typedef struct {
    int64_t steps; /* 0 if it was not begun, since it was unlikely to end within the limit on work */
    double work;
    bool ran_out_of_work;
    double error; /* the largest of the best point's, by the criterion `each` */
    lp_point best;
    double largest; /* of the best point's entries, where a typical bound and a typical cost are 1 */
    /* Where there is no optimum, one side of these is often a ray. Rounding can turn the steps back from a slight one,
     * so the second has the largest x and y since they came near the end. */
    lp_point last, farthest;
} interior_result;

/* Goes on until the error is `wanted` or stops falling. The points lie in `owner`, and are useless if that fails. */
interior_result interior_solve(const lp_problem *lp, interior_start from, double wanted, const interior_limits *limits,
                               pool *owner);

#endif
