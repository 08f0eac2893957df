/* Folding a symmetric LP. Averaging over each class of lines keeps an optimum optimal, so the columns of a class can
 * share one value, and one row can stand for each class of rows. */
#ifndef CANTLE_SOLVER_PRESOLVE_FOLDING_H
#define CANTLE_SOLVER_PRESOLVE_FOLDING_H

#include "solver/lp/lp.h"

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
    lp_point unfolded; /* a point of the LP before folding */
} folding;

/* `f` starts zeroed. False when memory ran out. Release f->memory either way. */
bool fold_lp(const lp_problem *lp, int threads, folding *f);

/* Reads f->unfolded. */
void fold_point(const folding *f, const lp_point *folded);
/* Writes f->unfolded, from those of x and y that are not NULL. Rays unfold as points do. */
void unfold_point(const folding *f, const double *x, const double *y, int threads);

#endif
