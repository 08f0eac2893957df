/* CSR in host memory, for references and baselines. */
#ifndef CANTLE_BENCH_PLAIN_MATRIX_H
#define CANTLE_BENCH_PLAIN_MATRIX_H

#include <cantle/cantle.h>

typedef struct {
    int64_t rows, cols;
    int64_t *start;
    int32_t *index;
    double *value; /* NULL in a pattern */
} plain_matrix;

cantle_sparse plain_view(const plain_matrix *a);

/* The rows of CSR, or the columns of CSC, with the types that the library's readers give. Shares their arrays. */
plain_matrix plain_lines(const cantle_sparse *a);

/* The transpose of CSR or COO with those types, with sorted rows where that is CSR. */
plain_matrix plain_transpose(const cantle_sparse *a);

void plain_free(plain_matrix *a);

#endif
