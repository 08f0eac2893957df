/* What stands behind the public vector and matrix handles, for the algorithms that take them. */
#ifndef CANTLE_CORE_API_HANDLES_H
#define CANTLE_CORE_API_HANDLES_H

#include "core/csr.h"
#include "core/device/device.h"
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
    csr entries;          /* of borrowed arrays, the offsets at most */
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

void forget_dense_products(cantle_matrix *a);

/* device_arrays.c. Reading a caller's sparse arrays that lie in device memory. These wait. */
/* As sparse_import, by rows. */
cantle_status import_from_device(cantle_device *device, const cantle_sparse *arrays, pool *owner, csr *out,
                                 cantle_error *error);

/* Checks the offsets of CSR arrays, and gives a matrix that has only those. */
cantle_status import_offsets_from_device(cantle_device *device, const cantle_sparse *arrays, pool *owner, csr *out,
                                         cantle_error *error);

#endif
