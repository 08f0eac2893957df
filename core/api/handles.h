/* What stands behind the public vector and matrix handles, for the algorithms that take them. */
#ifndef CANTLE_CORE_API_HANDLES_H
#define CANTLE_CORE_API_HANDLES_H

#include "core/matrix/choice.h"
#include "core/matrix/spmm.h"
#include <cantle/matrix.h>

struct cantle_vector {
    cantle_device *device;
    buffer elements;
    arena memory; /* empty if the elements are borrowed */
};

typedef enum { FROM_HOST, FROM_DEVICE, BORROWED, TRANSPOSED } matrix_origin;

struct cantle_matrix {
    cantle_device *device;
    cantle_matrix_info info;
    matrix_origin origin;
    spmv_choice wanted;
    chosen_layout layout; /* in the caller's order of rows and columns */
    csr entries;          /* read them with matrix_entries */
    pool host;
    cantle_sparse borrowed;

    /* Made on first use. */
    cantle_matrix *transpose; /* of a transpose, its owner */
    chosen_layout plain;      /* CSR for dense products, where the layout is sliced */
    struct dense_product {
        struct dense_product *next;
        spmm_plan plan;
    } * dense_products;
};

/* Fails, naming the operand by `role`, unless `vector` is on `device` and has this type and size. */
cantle_status vector_check(const cantle_vector *vector, const char *role, const cantle_device *device, cantle_type type,
                           int64_t size, cantle_error *error);

bool buffers_overlap(const cantle_device *device, buffer a, buffer b);

/* The matrix in host memory, with sorted rows and no repeats, to be read only. It is valid until `scratch` is released
 * or the matrix changes. Waits if the arrays are borrowed. */
cantle_status matrix_entries(const cantle_matrix *a, pool *scratch, csr *out, cantle_error *error);

void forget_dense_products(cantle_matrix *a);

#endif
