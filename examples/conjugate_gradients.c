/* Conjugate gradients on whichever device there is, for Ax = b with A = tridiag(-1, 4, -1) and b = A 1. */
#include <cantle/cantle.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 100000, MOST_ITERATIONS = 100 };

static cantle_error error;

static void check(cantle_status status)
{
    if (status != CANTLE_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static cantle_matrix *make_matrix(cantle_device *device)
{
    static int32_t row[3 * SIZE], col[3 * SIZE];
    static double value[3 * SIZE];
    int64_t nnz = 0;
    for (int32_t i = 0; i < SIZE; i++)
        for (int32_t j = i ? i - 1 : 0; j <= i + 1 && j < SIZE; j++, nnz++) {
            row[nnz] = i;
            col[nnz] = j;
            value[nnz] = i == j ? 4 : -1;
        }
    cantle_sparse arrays = {CANTLE_COO, SIZE, SIZE, nnz, row, col, value, CANTLE_INT32, CANTLE_INT32, CANTLE_FP64};
    cantle_matrix *a = NULL;
    check(cantle_matrix_create(device, &arrays, NULL, &a, &error));
    return a;
}

/* y = alpha x + beta y */
static void axpby(double alpha, const cantle_vector *x, double beta, cantle_vector *y)
{
    check(cantle_axpby_clamp(alpha, x, beta, y, NULL, NULL, y, &error));
}

static double dot(const cantle_vector *x, const cantle_vector *y)
{
    double value = 0;
    check(cantle_dot(x, y, &value, &error));
    return value;
}

int main(void)
{
    cantle_device *device = NULL;
    check(cantle_device_open(NULL, &device, &error));
    cantle_matrix *a = make_matrix(device);
    cantle_vector *vectors[4];
    for (int k = 0; k < 4; k++)
        check(cantle_vector_create(device, cantle_matrix_describe(a)->precision, SIZE, &vectors[k], &error));
    cantle_vector *x = vectors[0], *residual = vectors[1], *direction = vectors[2], *product = vectors[3];

    check(cantle_fill(1, product, &error));
    check(cantle_spmv(1, a, product, 0, residual, &error));
    check(cantle_copy(residual, direction, &error));
    double squared = dot(residual, residual);
    int iterations = 0;
    for (; squared > 1e-12 && iterations < MOST_ITERATIONS; iterations++) {
        check(cantle_spmv(1, a, direction, 0, product, &error));
        double step = squared / dot(direction, product), before = squared;
        axpby(step, direction, 1, x);
        axpby(-step, product, 1, residual);
        squared = dot(residual, residual);
        axpby(1, residual, squared / before, direction);
    }

    double largest = 0;
    check(cantle_fill(1, product, &error));
    axpby(-1, product, 1, x);
    check(cantle_norm(x, CANTLE_NORM_MAX, &largest, &error));
    printf("%d iterations on %s, largest error %.1e\n", iterations, cantle_device_describe(device)->name, largest);

    for (int k = 0; k < 4; k++)
        cantle_vector_destroy(vectors[k]);
    cantle_matrix_destroy(a);
    cantle_device_close(device);
    return largest < 1e-5 ? 0 : 1;
}
