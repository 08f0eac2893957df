#include "core/api/handles.h"
#include "core/error.h"
#include "core/sparse_import.h"

#include <stdlib.h>

static cantle_status lay_out(cantle_matrix *a, const cantle_sparse *arrays, const cantle_options *options,
                             cantle_error *error)
{
    matrix_format format = {.variant = options->spmv == SPMV_MEASURE ? SPMV_HEURISTIC : options->spmv};
    TRY(device_precision(a->device, options->precision, &format.precision, error));
    TRY(sparse_import(arrays, IMPORT_BY_ROWS, IMPORT_KEEP_ZEROS, a->device->threads, &a->host, &a->entries, error));
    int64_t held = a->device->bytes_held;
    buffer x = {0};
    TRY(matrix_request(&a->memory, &(matrix_source){.entries = &a->entries}, format, &a->layout, error));
    if (format.variant == SPMV_VENDOR)
        arena_request(&a->memory, &x, format.precision, a->entries.cols, NULL);
    TRY(arena_commit(&a->memory, error));
    a->info = (cantle_matrix_info){a->entries.rows,
                                   a->entries.cols,
                                   csr_nnz(&a->entries),
                                   format.precision,
                                   spmv_name(a->layout.variant),
                                   a->reason,
                                   a->device->bytes_held - held,
                                   a->layout.bytes};
    return matrix_finish(a->device, &a->layout, x, error);
}

cantle_status cantle_matrix_create(cantle_device *device, const cantle_sparse *arrays, const cantle_options *options,
                                   cantle_matrix **out, cantle_error *error)
{
    *out = NULL;
    if (!device)
        return FAIL(error, CANTLE_BAD_INPUT, "the device is NULL");
    cantle_matrix *a = calloc(1, sizeof *a);
    if (!a)
        return OUT_OF_MEMORY(error, "a matrix");
    a->device = a->memory.device = device;
    cantle_options settings = options_or_defaults(options);
    cantle_status status = lay_out(a, arrays, &settings, error);
    if (status == CANTLE_OK)
        *out = a;
    else
        cantle_matrix_destroy(a);
    return status;
}

void cantle_matrix_destroy(cantle_matrix *a)
{
    if (!a)
        return;
    matrix_release(a->device, &a->layout);
    arena_release(&a->memory);
    pool_release(&a->host);
    free(a);
}

const cantle_matrix_info *cantle_matrix_describe(const cantle_matrix *a)
{
    return &a->info;
}

cantle_status matrix_entries(const cantle_matrix *a, pool *scratch, csr *out, cantle_error *error)
{
    *out = a->entries;
    return CANTLE_OK;
}

cantle_status cantle_spmv(double alpha, const cantle_matrix *a, const cantle_vector *x, double beta, cantle_vector *y,
                          cantle_error *error)
{
    if (!a)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    TRY(vector_check(x, "x", a->device, a->info.precision, a->info.cols, error));
    TRY(vector_check(y, "y", a->device, a->info.precision, a->info.rows, error));
    if (buffers_overlap(a->device, x->elements, y->elements))
        return FAIL(error, CANTLE_BAD_INPUT, "x and y overlap");
    device_spmv(a->device, &a->layout.stored, alpha, x->elements, beta, y->elements);
    return CANTLE_OK;
}
