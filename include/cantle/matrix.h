/* Sparse matrices on a device, and their products. vector.h says what "queues" and "waits" mean. */
#ifndef CANTLE_MATRIX_H
#define CANTLE_MATRIX_H

#include <cantle/vector.h>

typedef struct cantle_matrix cantle_matrix;

/** Checks and copies arrays in host memory, and lays them out as the options "precision" and "spmv" say. The handle
 *  keeps the entries in host memory too. Waits. On failure *out is NULL. */
CANTLE_API cantle_status cantle_matrix_create(cantle_device *device, const cantle_sparse *arrays,
                                              const cantle_options *options, cantle_matrix **out, cantle_error *error);
/** The same for arrays in device memory: device pointers, or for OpenCL a cl_mem each. */
CANTLE_API cantle_status cantle_matrix_create_from_device(cantle_device *device, const cantle_sparse *arrays,
                                                          const cantle_options *options, cantle_matrix **out,
                                                          cantle_error *error);
/** Borrows CSR arrays in device memory, with CANTLE_INT32 columns, in the precision of their values. They must outlive
 *  the handle, and only their values may change. Columns and values are neither copied nor checked. With "spmv" set to
 *  scalar or warp nothing is read and nothing waits; otherwise the call waits and reads the offsets. */
CANTLE_API cantle_status cantle_matrix_wrap(cantle_device *device, const cantle_sparse *arrays,
                                            const cantle_options *options, cantle_matrix **out, cantle_error *error);
/** Accepts NULL, and ignores a transpose. Work that is already queued is not harmed. */
CANTLE_API void cantle_matrix_destroy(cantle_matrix *a);

typedef struct {
    int64_t rows, cols;
    int64_t nnz;           /* with repeated entries summed, unless the arrays are borrowed */
    cantle_type precision; /* the type of the vectors that it multiplies */
    const char *variant;   /* "scalar", "warp", "block", "sliced" or "vendor" */
    const char *reason;    /* why that one */
    int64_t device_bytes;  /* that its layout owns */
    int64_t product_bytes; /* of the matrix, that one product reads */
} cantle_matrix_info;

/** Lives as long as the matrix. */
CANTLE_API const cantle_matrix_info *cantle_matrix_describe(const cantle_matrix *a);

/** The transpose, as a matrix that `a` owns. The first call lays it out, and waits. */
CANTLE_API cantle_status cantle_matrix_transpose(cantle_matrix *a, cantle_matrix **out, cantle_error *error);

/** Takes new values from `arrays`, which have the matrix's pattern and lie in the kind of memory that it was made from.
 *  The transpose follows, and recorded batches stay valid. Arrays that are refused change nothing. Waits.
 *  A borrowed matrix sees new values at once, and needs this call, with NULL, only to renew its transpose. */
CANTLE_API cantle_status cantle_matrix_update(cantle_matrix *a, const cantle_sparse *arrays, cantle_error *error);

/** Queues y = alpha A x + beta y. With beta = 0, y is not read. x and y must not overlap. */
CANTLE_API cantle_status cantle_spmv(double alpha, const cantle_matrix *a, const cantle_vector *x, double beta,
                                     cantle_vector *y, cantle_error *error);

/** The same for dense X and Y of `columns` columns, stored row after row. The first call for each number of columns
 *  also sets the product up, and waits. */
CANTLE_API cantle_status cantle_spmm(double alpha, cantle_matrix *a, const cantle_vector *x, double beta,
                                     cantle_vector *y, int64_t columns, cantle_error *error);

/** Makes the variant "vendor" use its library's CSR algorithm 1, 2 or (for cantle_spmm alone) 3, in place of 2. Sums
 *  may then differ between runs. Batches that use the matrix must be destroyed first. Waits. */
CANTLE_API cantle_status cantle_matrix_set_vendor_algorithm(cantle_matrix *a, int algorithm, cantle_error *error);

typedef struct {
    const char *variant;
    char reason[248];
} cantle_variant_choice;

/** What the heuristic chooses for these host arrays on this host's CPU and on any GPU. Needs no device. */
CANTLE_API cantle_status cantle_choose_variants(const cantle_sparse *arrays, const cantle_options *options,
                                                cantle_variant_choice *cpu, cantle_variant_choice *gpu,
                                                cantle_error *error);

#endif
