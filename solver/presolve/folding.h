/* Folding a symmetric LP. Averaging over each class of lines keeps an optimum optimal, so the columns of a class can
 * share one value, and one row can stand for each class of rows. */
#ifndef CANTLE_SOLVER_PRESOLVE_FOLDING_H
#define CANTLE_SOLVER_PRESOLVE_FOLDING_H

#include "solver/lp/transform.h"

typedef struct {
    int32_t lines, classes;
    int32_t *class_of;      /* each line */
    int32_t *leader, *size; /* of each class */
} partition;

typedef struct {
    pool memory;
    bool folded; /* otherwise nothing else is set */
    partition rows, cols;
    lp_problem lp;
    lp_point point;
    int threads;
} folding;

/* `f` starts zeroed, and `room` is scratch. False when memory ran out. Release f->memory either way. */
bool fold_lp(const lp_problem *lp, int threads, lp_point room, folding *f);

extern const transform_ops folding_ops;

#endif
