/* Sparse LDL' with no pivoting, for matrices that are positive definite or quasi-definite. */
#ifndef CANTLE_SOLVER_INTERIOR_LDL_H
#define CANTLE_SOLVER_INTERIOR_LDL_H

#include "core/csr.h"

typedef struct {
    const csr *a;
    int32_t *order, *place;
    int32_t *parent; /* in the elimination tree */
    csr factor;      /* L by columns, below its diagonal */
    double *pivots;
    double work; /* of a factorisation: the sum of the squared lengths of L's columns */
    /* Room. */
    double *dense;
    int32_t *seen, *path;
    int64_t *end;
} ldl;

/* Plans for matrices that are `a`, which has both triangles and must outlive *out, plus a diagonal. False if a
 * factorisation would take more than `most_work`, or if `owner` fails. */
bool ldl_plan(const csr *a, double most_work, pool *owner, ldl *out);

/* The pivots of the first `positive` lines should be above 0 and the rest below. One that is not is given its sign and
 * a magnitude that freezes its line. Returns the first such line, or -1. */
int32_t ldl_factor(const ldl *f, const double *added_diagonal, int32_t positive);

/* In place. */
void ldl_solve(const ldl *f, double *x);

/* minimum_degree.c. An order of elimination that keeps a symmetric matrix's factor sparse. */
/* `a` has both triangles, and its diagonal is ignored. order[k] becomes the line that goes k-th. False as soon as the
 * squares of the factor's column lengths are sure to add up to more than `most_work`, or if `scratch` fails. */
bool order_by_minimum_degree(const csr *a, double most_work, pool *scratch, int32_t *order);

#endif
