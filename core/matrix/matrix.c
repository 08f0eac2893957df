#include "core/matrix/matrix.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/matrix/layouts.h"
#include "core/matrix/row_lengths.h"

static void request_array(arena *memory, matrix *a, buffer *target, cantle_type type, int64_t count,
                          const void *content)
{
    arena_request(memory, target, type, count, content);
    a->bytes += buffer_bytes(*target);
}

void request_table(arena *memory, matrix *a, buffer *target, int64_t bytes, const void *content)
{
    request_array(memory, a, target, CANTLE_INT32, bytes / 4, content);
}

void request_pieces(arena *memory, const row_piece *pieces, int64_t count, matrix *out)
{
    matrix_args *arrays = &out->stored.arrays;
    out->stored.pieces = count;
    if (!count)
        return;
    request_table(memory, out, &arrays->pieces, count * (int64_t)sizeof *pieces, pieces);
    arena_request(memory, &arrays->partial, out->stored.precision, count, NULL);
    arena_request(memory, &arrays->arrived, CANTLE_INT32, count, POOL_ZEROS(&memory->staging, int32_t, count));
}

void request_reals(arena *memory, matrix *a, buffer *target, int64_t count, const double *values)
{
    float *rounded = a->stored.precision == CANTLE_FP32 ? POOL_ARRAY(&memory->staging, float, count) : NULL;
    if (rounded) {
#pragma omp parallel for num_threads(threads_for(count, memory->device->threads))
        for (int64_t k = 0; k < count; k++)
            rounded[k] = (float)values[k];
    }
    request_array(memory, a, target, a->stored.precision, count, rounded ? (const void *)rounded : values);
}

static void request_csr(arena *memory, const csr *a, bool wide_offsets, matrix *out)
{
    matrix_args *arrays = &out->stored.arrays;
    int64_t nnz = csr_nnz(a), offsets = (int64_t)a->rows + 1;
    if (wide_offsets || nnz > INT32_MAX) {
        request_array(memory, out, &arrays->wide_start, CANTLE_INT64, offsets, a->start);
    } else {
        int32_t *start = POOL_ARRAY(&memory->staging, int32_t, offsets);
        for (int64_t k = 0; start && k < offsets; k++)
            start[k] = (int32_t)a->start[k];
        request_array(memory, out, &arrays->start, CANTLE_INT32, offsets, start);
    }
    request_array(memory, out, &arrays->index, CANTLE_INT32, nnz, a->index);
    if (a->value)
        request_reals(memory, out, &arrays->value, nnz, a->value);
}

static void borrow_csr(const cantle_sparse *a, matrix *out)
{
    device_matrix *stored = &out->stored;
    matrix_args *arrays = &stored->arrays;
    stored->rows = (int32_t)a->rows;
    stored->cols = (int32_t)a->cols;
    stored->nnz = a->nnz;
    buffer *offsets = a->row_type == CANTLE_INT32 ? &arrays->start : &arrays->wide_start;
    *offsets = (buffer){(void *)a->row, 0, a->rows + 1, a->row_type};
    arrays->index = (buffer){(void *)a->col, 0, a->nnz, CANTLE_INT32};
    arrays->value = (buffer){(void *)a->values, 0, a->nnz, a->value_type};
    out->bytes = buffer_bytes(*offsets) + buffer_bytes(arrays->index) + buffer_bytes(arrays->value);
    out->borrowed = true;
}

/* Only the variant block reads `a`, and only its offsets. */
static void request_csr_walk(arena *memory, const csr *a, matrix *out)
{
    device_matrix *stored = &out->stored;
    if (out->variant == SPMV_BLOCK) {
        request_blocks(memory, a, out);
        return;
    }
    stored->walk = WALK_ROWS;
    stored->arrays.units = stored->rows;
    stored->arrays.log_lanes = out->variant == SPMV_SCALAR ? 0 : warp_log_lanes(stored->rows, stored->nnz);
    if (out->variant == SPMV_VENDOR)
        arena_request(memory, &stored->arrays.partial, stored->precision, stored->rows, NULL);
}

static void request_copy(arena *memory, const matrix_source *source, bool wide_offsets, matrix *out)
{
    csr a = *source->entries;
    out->stored.rows = a.rows;
    out->stored.cols = a.cols;
    out->stored.nnz = csr_nnz(&a);
    if (out->variant == SPMV_SLICED) {
        request_slices(memory, source, out);
    } else if (!source->row_order || csr_reorder(source->entries, source->row_order, source->col_place,
                                                 memory->device->threads, &memory->staging, &a)) {
        request_csr(memory, &a, wide_offsets, out);
        request_csr_walk(memory, &a, out);
    }
}

cantle_status require_variant(const cantle_device *device, spmv_choice variant, cantle_error *error)
{
    if (variant == SPMV_VENDOR && !device->backend->vendor)
        return FAIL(error, CANTLE_UNSUPPORTED, "the %s back end of this build has no variant 'vendor'",
                    device->info.backend);
    return CANTLE_OK;
}

cantle_status matrix_request(arena *memory, const matrix_source *source, matrix_format format, matrix *out,
                             cantle_error *error)
{
    *out = (matrix){.stored = {.precision = format.precision}, .variant = format.variant};
    TRY(require_variant(memory->device, format.variant, error));
    if (format.variant == SPMV_SLICED && source->borrowed)
        return FAIL(error, CANTLE_UNSUPPORTED, "the variant 'sliced' is a copy, so it cannot borrow arrays");
    if (source->borrowed) {
        borrow_csr(source->borrowed, out);
        request_csr_walk(memory, source->entries, out);
    } else {
        request_copy(memory, source, format.wide_offsets, out);
    }
    out->stored.arrays.outgrows_cache = out->bytes > memory->device->traits.cache;
    return CANTLE_OK;
}

/* Vendors' libraries differ on matrices with no entries, so our own walk takes those. */
cantle_status matrix_finish(cantle_device *device, matrix *a, buffer x, cantle_error *error)
{
    if (a->variant != SPMV_VENDOR || !a->stored.nnz)
        return CANTLE_OK;
    return device->backend->vendor->plan(device->queue, &a->stored, x, a->stored.arrays.partial, 1,
                                         &a->stored.vendor_plan, error);
}

/* No kernel writes arrays that the library owns, so a product may begin to read them early. */
void matrix_multiply(cantle_device *device, const matrix *a, double alpha, buffer x, double beta, buffer y)
{
    if (a->borrowed || a->stored.vendor_plan)
        device_spmv(device, &a->stored, alpha, x, beta, y);
    else
        device_fused(device, &a->stored, x, OP(scale_add, y, alpha, beta), true);
}

void matrix_release(cantle_device *device, matrix *a)
{
    if (a->stored.vendor_plan)
        device->backend->vendor->forget(device->queue, a->stored.vendor_plan);
    *a = (matrix){0};
}
