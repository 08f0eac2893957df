/* The baseline on the CPU: MKL's inspector-executor products, loaded at run time where MKL is installed. */
#ifndef CANTLE_BENCH_MKL_H
#define CANTLE_BENCH_MKL_H

#include "bench/plain_matrix.h"

typedef struct mkl_product mkl_product;

/* Fails with CANTLE_UNSUPPORTED where there is no MKL. Destroy *out after a failure too. */
cantle_status mkl_create(const plain_matrix *a, cantle_type precision, int64_t columns, mkl_product **out,
                         cantle_error *error);
const char *mkl_version(const mkl_product *product);
cantle_status mkl_multiply(const mkl_product *product, const void *x, void *y, cantle_error *error);
void mkl_destroy(mkl_product *product);

#endif
