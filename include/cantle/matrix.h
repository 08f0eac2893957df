/* Sparse matrices on a device, and their products. vector.h says what "queues" and "waits" mean. */
#ifndef CANTLE_MATRIX_H
#define CANTLE_MATRIX_H

#include <cantle/vector.h>

typedef struct cantle_matrix cantle_matrix;

/** Checks and copies arrays in host memory, and lays them out as the options "precision" and "spmv" say. The handle
 *  keeps the entries in host memory too. Waits. On failure *out is NULL. */
CANTLE_API cantle_status cantle_matrix_create(cantle_device *device, const cantle_sparse *arrays,
                                              const cantle_options *options, cantle_matrix **out, cantle_error *error);
/** Accepts NULL. Work that is already queued is not harmed. */
CANTLE_API void cantle_matrix_destroy(cantle_matrix *a);

typedef struct {
    int64_t rows, cols;
    int64_t nnz;           /* with repeated entries summed, unless the arrays are borrowed */
    cantle_type precision; /* the type of the vectors that it multiplies */
    const char *variant;   /* "scalar", "warp", "block", "sliced" or "vendor" */
    const char *reason;    /* why that one */
    int64_t device_bytes;  /* that the handle owns */
    int64_t product_bytes; /* of the matrix, that one product reads */
} cantle_matrix_info;

/** Lives as long as the matrix. */
CANTLE_API const cantle_matrix_info *cantle_matrix_describe(const cantle_matrix *a);

/** Queues y = alpha A x + beta y. With beta = 0, y is not read. x and y must not overlap. */
CANTLE_API cantle_status cantle_spmv(double alpha, const cantle_matrix *a, const cantle_vector *x, double beta,
                                     cantle_vector *y, cantle_error *error);

#endif
