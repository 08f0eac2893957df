/* Random LPs around a known answer: degenerate, and full of short and parallel lines. */
#ifndef CANTLE_TESTS_PRESOLVE_PLANTED_H
#define CANTLE_TESTS_PRESOLVE_PLANTED_H

#include "tests/presolve/dense_lp.h"

/* One `matrix_seed` gives one matrix, under any `seed`. */
dense_lp plant_optimum(uint64_t matrix_seed, uint64_t seed);
/* These leave the ray in x or in y, and are false for the few seeds that give none. */
bool plant_primal_ray(uint64_t seed, dense_lp *lp);
bool plant_dual_ray(uint64_t seed, dense_lp *lp);

#endif
