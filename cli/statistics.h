/* What `cantle info` counts in a matrix or a model. */
#ifndef CANTLE_CLI_STATISTICS_H
#define CANTLE_CLI_STATISTICS_H

#include <cantle/sparse.h>

enum { LENGTH_BINS = 32 }; /* lengths 0, 1, 2-3, 4-7 and so on */

/* Of the finite magnitudes other than zero; both are 0 where there is none. */
typedef struct {
    double least, most;
} range;

typedef struct {
    int64_t bins[LENGTH_BINS], longest;
} length_counts;

typedef struct {
    length_counts rows, cols;
    range values;
} matrix_statistics;

typedef enum { FREE, LOWER_ONLY, UPPER_ONLY, BOXED, FIXED, BOUND_KINDS } bound_kind;

typedef struct {
    int64_t kinds[BOUND_KINDS];
    range values;
} bound_statistics;

static inline int64_t bin_start(int bin)
{
    return (INT64_C(1) << bin) / 2;
}

range measure_range(const double *values, int64_t count);

/* For CSR or CSC with the types that the library's readers give. */
matrix_statistics measure_matrix(const cantle_sparse *a);

bound_statistics measure_bounds(const double *lower, const double *upper, int64_t count);

#endif
