/* What stands behind the public vector and matrix handles, for the algorithms that take them. */
#ifndef CANTLE_CORE_API_HANDLES_H
#define CANTLE_CORE_API_HANDLES_H

#include "core/matrix/matrix.h"
#include <cantle/matrix.h>

struct cantle_vector {
    cantle_device *device;
    buffer elements;
    arena memory; /* empty if the elements are borrowed */
};

enum { REASON_SIZE = 160 };

struct cantle_matrix {
    cantle_device *device;
    cantle_matrix_info info;
    char reason[REASON_SIZE];
    matrix layout; /* in the caller's order of rows and columns; layout.stored is what device_spmv takes */
    arena memory;
    csr entries; /* read them with matrix_entries */
    pool host;
};

/* Fails, naming the operand by `role`, unless `vector` is on `device` and has this type and size. */
cantle_status vector_check(const cantle_vector *vector, const char *role, const cantle_device *device, cantle_type type,
                           int64_t size, cantle_error *error);

bool buffers_overlap(const cantle_device *device, buffer a, buffer b);

/* The matrix in host memory, with sorted rows and no repeats, to be read only. It is valid until `scratch` is released
 * or the matrix changes. Waits if the arrays are borrowed. */
cantle_status matrix_entries(const cantle_matrix *a, pool *scratch, csr *out, cantle_error *error);

#endif
