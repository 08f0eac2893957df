#include "core/matrix/matrix.h"

#include "core/error.h"
#include "core/matrix/layouts.h"
#include "core/matrix/row_lengths.h"
#include "core/parallel.h"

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

static bool reorder(arena *memory, const matrix_source *source, csr *out)
{
    const csr *a = source->entries;
    if (!csr_allocate(&memory->staging, a->rows, a->cols, csr_nnz(a), out))
        return false;
    for (int32_t row = 0; row < a->rows; row++)
        out->start[row + 1] = out->start[row] + csr_length(a, source->row_order[row]);
#pragma omp parallel for schedule(dynamic, 1024) num_threads(threads_for(csr_nnz(a), memory->device->threads))
    for (int32_t row = 0; row < a->rows; row++)
        for (int64_t to = out->start[row], k = a->start[source->row_order[row]]; to < out->start[row + 1]; to++, k++) {
            out->index[to] = source->col_place ? source->col_place[a->index[k]] : a->index[k];
            out->value[to] = a->value[k];
        }
    return true;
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
    request_reals(memory, out, &arrays->value, nnz, a->value);
}

static void request_csr_variant(arena *memory, const csr *a, matrix_format format, matrix *out)
{
    row_lengths lengths = measure_rows(a);
    if (out->variant == SPMV_HEURISTIC)
        out->variant = choose_csr_variant(&lengths);
    request_csr(memory, a, format.wide_offsets, out);
    if (out->variant == SPMV_BLOCK) {
        request_blocks(memory, a, out);
        return;
    }
    out->stored.walk = WALK_ROWS;
    out->stored.arrays.units = a->rows;
    out->stored.arrays.log_lanes = out->variant == SPMV_SCALAR ? 0 : warp_log_lanes(&lengths);
    if (out->variant == SPMV_VENDOR)
        arena_request(memory, &out->stored.arrays.partial, format.precision, a->rows, NULL);
}

cantle_status matrix_request(arena *memory, const matrix_source *source, matrix_format format, matrix *out,
                             cantle_error *error)
{
    const csr *a = source->entries;
    *out = (matrix){.stored = {.precision = format.precision, .rows = a->rows, .cols = a->cols, .nnz = csr_nnz(a)},
                    .variant = format.variant};
    if (format.variant == SPMV_VENDOR && !memory->device->backend->vendor)
        return FAIL(error, CANTLE_UNSUPPORTED, "the %s back end of this build has no variant 'vendor'",
                    memory->device->info.backend);
    csr reordered;
    if (format.variant == SPMV_SLICED)
        request_slices(memory, source, out);
    else if (!source->row_order)
        request_csr_variant(memory, a, format, out);
    else if (reorder(memory, source, &reordered))
        request_csr_variant(memory, &reordered, format, out);
    return CANTLE_OK;
}

/* Vendors' libraries differ on matrices with no entries, so our own walk takes those. */
cantle_status matrix_finish(cantle_device *device, matrix *a, buffer x, cantle_error *error)
{
    if (a->variant != SPMV_VENDOR || !a->stored.nnz)
        return CANTLE_OK;
    return device->backend->vendor->plan(device->queue, &a->stored, x, a->stored.arrays.partial, &a->stored.vendor_plan,
                                         error);
}

void matrix_release(cantle_device *device, matrix *a)
{
    if (a->stored.vendor_plan)
        device->backend->vendor->forget(device->queue, a->stored.vendor_plan);
    *a = (matrix){0};
}
