/* Sparse matrices in host memory. */
#ifndef CANTLE_CORE_CSR_H
#define CANTLE_CORE_CSR_H

#include "core/base/pool.h"
#include <cantle/sparse.h>

#include <math.h>

#define CSR_MAX_DIMENSION (INT32_MAX - 1)

/* A view: some pool owns the arrays. */
typedef struct {
    int32_t rows, cols;
    int64_t *start; /* rows + 1 */
    int32_t *index;
    double *value; /* NULL in a pattern, for the functions that allow one */
} csr;

static inline int64_t csr_nnz(const csr *a)
{
    return a->start[a->rows];
}

static inline int64_t csr_length(const csr *a, int32_t row)
{
    return a->start[row + 1] - a->start[row];
}

static inline double csr_row_product(const csr *a, int32_t row, const double *x)
{
    double sum = 0;
    for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
        sum += a->value[k] * x[a->index[k]];
    return sum;
}

/* Also adds the magnitudes of the product's terms to `terms`. */
static inline double csr_product_and_terms(const csr *a, int32_t row, const double *x, double *terms)
{
    double sum = 0;
    for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) {
        double term = a->value[k] * x[a->index[k]];
        sum += term, *terms += fabs(term);
    }
    return sum;
}

/* Only start[0] is set. False when memory ran out. */
bool csr_allocate(pool *owner, int32_t rows, int32_t cols, int64_t nnz, csr *out);

/* The same with no values unless `valued`. */
bool csr_allocate_as(pool *owner, int32_t rows, int32_t cols, int64_t nnz, bool valued, csr *out);

/* Row k of the result is row order[k] of `a`, which may be a pattern. Column j becomes place[j], unless that is NULL.
 * False when memory ran out. */
bool csr_reorder(const csr *a, const int32_t *order, const int32_t *place, int threads, pool *owner, csr *out);

/* A view of the lines from `first` on, with offsets of its own. Those are NULL when memory ran out. */
csr csr_lines_from(const csr *a, int32_t first, pool *owner);

/* The result's rows are sorted, and the same at any thread count. Takes patterns and repeated entries too. */
cantle_status csr_transpose(const csr *a, int threads, pool *owner, csr *out, cantle_error *error);

/* The first row of share `part` of `parts`, balanced by entries and rows. */
int32_t csr_share_start(const csr *a, int part, int parts);

/* y = Ax, each row summed in order. */
void csr_multiply(const csr *a, const double *x, double *y, int threads);

/* Fails unless a finite value stays finite in `precision`. `row` is for the message. */
cantle_status check_range(double value, cantle_type precision, int64_t row, cantle_error *error);
/* The same for every entry. */
cantle_status csr_check_range(const csr *a, cantle_type precision, cantle_error *error);

/* csr_tidy.c. Sorting the rows of a host matrix and summing its repeated entries, in place. */
/* Sums run in the order stored, and one that overflows is refused. `repeats` receives how many entries were added
 * to an earlier one. */
cantle_status csr_tidy(csr *a, bool drop_zeros, int threads, int64_t *repeats, cantle_error *error);

#endif
