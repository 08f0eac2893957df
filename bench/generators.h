/* Matrices of any size with random values, named KIND:ROWS[:LENGTH]. The same at any thread count. */
#ifndef CANTLE_BENCH_GENERATORS_H
#define CANTLE_BENCH_GENERATORS_H

#include "bench/plain_matrix.h"

/* Whether the operand has a colon, and is no file. */
bool names_a_generator(const char *operand);
cantle_status generate_matrix(const char *name, bool with_values, plain_matrix *out, cantle_error *error);

/* The k-th of a fixed sequence between -1 and 1. */
double random_element(int64_t k);

#endif
