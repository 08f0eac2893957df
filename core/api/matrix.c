/* Making matrices and their transposes, and giving them new values. */
#include "core/api/handles.h"
#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/sparse_import.h"

#include <stdlib.h>
#include <string.h>

static matrix_source source_of(const csr *entries)
{
    return (matrix_source){.entries = entries, .values_change = true};
}

static void describe(cantle_matrix *a)
{
    const matrix *product = &a->layout.product;
    a->info = (cantle_matrix_info){
        product->stored.rows,        product->stored.cols, product->stored.nnz,   product->stored.precision,
        spmv_name(product->variant), a->layout.reason,     a->layout.owned_bytes, product->bytes};
}

static cantle_status import_entries(const cantle_matrix *a, const cantle_sparse *arrays, pool *owner, csr *out,
                                    cantle_error *error)
{
    if (a->origin == FROM_HOST)
        return sparse_import(arrays, IMPORT_BY_ROWS, IMPORT_KEEP_ZEROS, a->device->threads, owner, out, error);
    return import_from_device(a->device, arrays, owner, out, error);
}

static cantle_status copy_arrays(cantle_matrix *a, const cantle_sparse *arrays, precision_choice wanted,
                                 cantle_error *error)
{
    cantle_type precision = CANTLE_FP64;
    TRY(device_precision(a->device, wanted, &precision, error));
    TRY(import_entries(a, arrays, &a->host, &a->entries, error));
    TRY(csr_check_range(&a->entries, precision, error));
    matrix_source source = source_of(&a->entries);
    return layout_choose(a->device, &source, a->wanted, precision, &a->layout, error);
}

static cantle_status borrow_arrays(cantle_matrix *a, const cantle_sparse *arrays, cantle_error *error)
{
    TRY(sparse_check_description(arrays, error));
    if (arrays->format != CANTLE_CSR || !arrays->row || (arrays->col && arrays->col_type != CANTLE_INT32))
        return FAIL(error, CANTLE_BAD_INPUT,
                    "only CSR with 32-bit columns can be borrowed; cantle_matrix_create_from_device copies any form");
    cantle_type precision = arrays->value_type;
    TRY(device_precision(a->device, precision == CANTLE_FP64 ? PRECISION_FP64 : PRECISION_FP32, &precision, error));
    a->borrowed = *arrays;
    if (a->wanted != SPMV_SCALAR && a->wanted != SPMV_WARP)
        TRY(import_offsets_from_device(a->device, arrays, &a->host, &a->entries, error));
    matrix_source source = {.entries = &a->entries, .borrowed = arrays};
    return layout_choose(a->device, &source, a->wanted, precision, &a->layout, error);
}

static void free_matrix(cantle_matrix *a)
{
    forget_dense_products(a);
    layout_release(&a->plain);
    layout_release(&a->layout);
    pool_release(&a->host);
    free(a);
}

void cantle_matrix_destroy(cantle_matrix *a)
{
    if (!a || a->origin == TRANSPOSED)
        return;
    if (a->transpose)
        free_matrix(a->transpose);
    free_matrix(a);
}

static cantle_status new_matrix(cantle_device *device, matrix_origin origin, spmv_choice wanted, cantle_matrix **out,
                                cantle_error *error)
{
    if (!device)
        return FAIL(error, CANTLE_BAD_INPUT, "the device is NULL");
    *out = NEW(cantle_matrix, .device = device, .origin = origin, .wanted = wanted);
    return *out ? CANTLE_OK : OUT_OF_MEMORY(error, "a matrix");
}

static cantle_status hand_over(cantle_matrix *a, cantle_status status, cantle_matrix **out)
{
    if (status == CANTLE_OK) {
        describe(a);
        *out = a;
    } else {
        free_matrix(a);
    }
    return status;
}

static cantle_status make_matrix(cantle_device *device, const cantle_sparse *arrays, matrix_origin origin,
                                 const cantle_options *options, cantle_matrix **out, cantle_error *error)
{
    cantle_options settings = options_or_defaults(options);
    cantle_matrix *a = *out = NULL;
    TRY(new_matrix(device, origin, settings.spmv, &a, error));
    return hand_over(
        a, origin == BORROWED ? borrow_arrays(a, arrays, error) : copy_arrays(a, arrays, settings.precision, error),
        out);
}

cantle_status cantle_matrix_create(cantle_device *device, const cantle_sparse *arrays, const cantle_options *options,
                                   cantle_matrix **out, cantle_error *error)
{
    return make_matrix(device, arrays, FROM_HOST, options, out, error);
}

cantle_status cantle_matrix_create_from_device(cantle_device *device, const cantle_sparse *arrays,
                                               const cantle_options *options, cantle_matrix **out, cantle_error *error)
{
    return make_matrix(device, arrays, FROM_DEVICE, options, out, error);
}

cantle_status cantle_matrix_wrap(cantle_device *device, const cantle_sparse *arrays, const cantle_options *options,
                                 cantle_matrix **out, cantle_error *error)
{
    return make_matrix(device, arrays, BORROWED, options, out, error);
}

const cantle_matrix_info *cantle_matrix_describe(const cantle_matrix *a)
{
    return &a->info;
}

static cantle_status transpose_entries(const cantle_matrix *a, pool *owner, csr *out, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    csr entries = a->entries;
    if (a->origin == BORROWED)
        TRY(import_entries(a, &a->borrowed, &scratch, &entries, error));
    return csr_transpose(&entries, a->device->threads, owner, out, error);
}

static cantle_status make_transpose(cantle_matrix *a, cantle_error *error)
{
    cantle_matrix *flipped = NULL;
    TRY(new_matrix(a->device, TRANSPOSED, a->wanted, &flipped, error));
    flipped->transpose = a;
    matrix_source source = source_of(&flipped->entries);
    cantle_status status = transpose_entries(a, &flipped->host, &flipped->entries, error);
    if (status == CANTLE_OK)
        status = layout_choose(a->device, &source, a->wanted, a->info.precision, &flipped->layout, error);
    return hand_over(flipped, status, &a->transpose);
}

cantle_status cantle_matrix_transpose(cantle_matrix *a, cantle_matrix **out, cantle_error *error)
{
    *out = NULL;
    if (!a)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    if (!a->transpose)
        TRY(make_transpose(a, error));
    *out = a->transpose;
    return CANTLE_OK;
}

static bool same_pattern(const csr *a, const csr *b)
{
    return a->rows == b->rows && a->cols == b->cols &&
           memcmp(a->start, b->start, ((size_t)a->rows + 1) * sizeof *a->start) == 0 &&
           memcmp(a->index, b->index, (size_t)csr_nnz(a) * sizeof *a->index) == 0;
}

static cantle_status take_values(cantle_matrix *a, const csr *renewed, cantle_error *error)
{
    if (!same_pattern(&a->entries, renewed))
        return FAIL(error, CANTLE_BAD_INPUT, "the new values must lie on the matrix's own pattern, zeros included");
    TRY(csr_check_range(renewed, a->info.precision, error));
    matrix_source source = source_of(renewed);
    TRY(layout_refill(&a->layout, &source, error));
    memcpy(a->entries.value, renewed->value, (size_t)csr_nnz(renewed) * sizeof *renewed->value);
    describe(a);
    return a->plain.memory.device ? layout_refill(&a->plain, &source, error) : CANTLE_OK;
}

cantle_status cantle_matrix_update(cantle_matrix *a, const cantle_sparse *arrays, cantle_error *error)
{
    if (!a || a->origin == TRANSPOSED)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL, or a transpose, which follows its owner");
    if (a->origin == BORROWED && arrays)
        return FAIL(error, CANTLE_BAD_INPUT, "a borrowed matrix takes no arrays: change its values in place");
    TRY(device_may_wait(a->device, error));
    SCRATCH_POOL(scratch);
    csr renewed;
    if (a->origin != BORROWED) {
        TRY(import_entries(a, arrays, &scratch, &renewed, error));
        TRY(take_values(a, &renewed, error));
        pool_release(&scratch);
    }
    if (!a->transpose)
        return CANTLE_OK;
    TRY(transpose_entries(a, &scratch, &renewed, error));
    return take_values(a->transpose, &renewed, error);
}

cantle_status cantle_matrix_set_vendor_algorithm(cantle_matrix *a, int algorithm, cantle_error *error)
{
    if (!a || a->layout.product.variant != SPMV_VENDOR)
        return FAIL(error, CANTLE_BAD_INPUT, "only a matrix of the variant 'vendor' has such an algorithm");
    if (algorithm < 1 || algorithm > VENDOR_ALGORITHMS)
        return FAIL(error, CANTLE_BAD_INPUT, "the algorithm must be from 1 to %d, not %d", VENDOR_ALGORITHMS,
                    algorithm);
    TRY(layout_plan_vendor(&a->layout, algorithm, error));
    forget_dense_products(a);
    return CANTLE_OK;
}

cantle_status cantle_choose_variants(const cantle_sparse *arrays, const cantle_options *options,
                                     cantle_variant_choice *cpu, cantle_variant_choice *gpu, cantle_error *error)
{
    _Static_assert(sizeof cpu->reason == REASON_SIZE, "the reason is written in place");
    cantle_options settings = options_or_defaults(options);
    device_traits this_cpu;
    TRY(cpu_backend.describe(0, &this_cpu, error));
    SCRATCH_POOL(scratch);
    csr entries;
    TRY(sparse_import(arrays, IMPORT_BY_ROWS, IMPORT_KEEP_ZEROS, options_threads(&settings), &scratch, &entries,
                      error));
    cpu->variant = spmv_name(choose_variant(&entries, &this_cpu, true, cpu->reason));
    gpu->variant = spmv_name(choose_variant(&entries, &(device_traits){.is_gpu = true}, true, gpu->reason));
    return CANTLE_OK;
}
