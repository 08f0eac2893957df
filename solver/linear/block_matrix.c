#include "solver/linear/block_matrix.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/base/parallel.h"
#include "core/ordering/ordering.h"
#include "core/sparse_import.h"
#include "solver/linear/host_setup.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

typedef cantle_status (*matrix_builder)(cantle_block_matrix *a, const cantle_sparse *arrays, schedule_choice schedule,
                                        pool *scratch, cantle_error *error);

static int64_t block_area(const cantle_block_matrix *a)
{
    return (int64_t)a->info.block_size * a->info.block_size;
}

/* Copies the pattern, and makes room for the values. */
static cantle_status lay_out(cantle_block_matrix *a, const csr *pattern, schedule_choice schedule, cantle_error *error)
{
    a->all_rows = a->info.rows = (int64_t)pattern->rows * a->info.block_size;
    a->info.blocks = csr_nnz(pattern);
    if (a->info.blocks > INT32_MAX)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix has %" PRId64 " blocks; the limit is 2^31 - 1",
                    a->info.blocks);
    a->pattern = (csr){pattern->rows, pattern->cols,
                       pool_copy(&a->host, pattern->start, (int64_t)pattern->rows + 1, sizeof(int64_t)),
                       pool_copy(&a->host, pattern->index, a->info.blocks, sizeof(int32_t)), NULL};
    if (a->host.failed)
        return OUT_OF_MEMORY(error, "a block matrix");
    if (a->group) {
        TRY(request_coupling(a, schedule, error));
    } else {
        request_product_steps(pattern, a->info.block_size, schedule, &a->memory, &a->host, &a->product);
        arena_request(&a->memory, &a->index, CANTLE_INT32, a->info.blocks, pattern->index);
    }
    request_offsets(&a->memory, pattern, &a->start);
    arena_request(&a->memory, &a->values, a->info.precision, a->info.blocks * block_area(a), NULL);
    return arena_commit(&a->memory, error);
}

static cantle_status import_rows(const cantle_block_matrix *a, const cantle_sparse *arrays, pool *owner, csr *out,
                                 cantle_error *error)
{
    if (a->group)
        return sparse_import(arrays, IMPORT_BY_ROWS, IMPORT_KEEP_ZEROS, a->device->threads, owner, out, error);
    return import_square(arrays, a->device->threads, owner, out, error);
}

static bool find_blocks(const csr *entries, int size, pool *scratch, csr *out)
{
    int32_t rows = entries->rows / size, *seen_by = POOL_ZEROS(scratch, int32_t, entries->cols / size);
    if (!seen_by || !csr_allocate_as(scratch, rows, entries->cols / size, csr_nnz(entries), false, out))
        return false;
    for (int64_t row = 0, end = 0; row < rows; row++) {
        for (int64_t k = entries->start[row * size]; k < entries->start[(row + 1) * size]; k++) {
            int32_t column = entries->index[k] / size;
            if (seen_by[column] <= row)
                out->index[end++] = column;
            seen_by[column] = (int32_t)row + 1;
        }
        sort_indices(out->index + out->start[row], end - out->start[row]);
        out->start[row + 1] = end;
    }
    return true;
}

static cantle_status upload_entries(cantle_block_matrix *a, const csr *entries, pool *scratch, cantle_error *error)
{
    int size = a->info.block_size;
    double *values = POOL_ZEROS(scratch, double, a->values.count);
    if (!values)
        return OUT_OF_MEMORY(error, "a block matrix");
    for (int32_t row = 0; row < entries->rows; row++) {
        int64_t block = a->pattern.start[row / size], end = a->pattern.start[row / size + 1];
        for (int64_t k = entries->start[row]; k < entries->start[row + 1]; k++) {
            int32_t column = entries->index[k];
            while (block < end && a->pattern.index[block] < column / size)
                block++;
            if (block == end || a->pattern.index[block] != column / size)
                return FAIL(error, CANTLE_BAD_INPUT, "row %d, column %d (counting from 0) lies outside the blocks", row,
                            column);
            TRY(check_range(entries->value[k], a->info.precision, row, error));
            values[(block * size + row % size) * size + column % size] = entries->value[k];
        }
    }
    device_write(a->device, values, NULL, a->values);
    return cantle_device_wait(a->device, error);
}

static cantle_status build_from_entries(cantle_block_matrix *a, const cantle_sparse *arrays, schedule_choice schedule,
                                        pool *scratch, cantle_error *error)
{
    csr entries, pattern;
    TRY(import_rows(a, arrays, scratch, &entries, error));
    if (entries.rows % a->info.block_size)
        return FAIL(error, CANTLE_BAD_INPUT, "the block size %d does not divide the %d rows", a->info.block_size,
                    entries.rows);
    if (entries.cols % a->info.block_size)
        return FAIL(error, CANTLE_BAD_INPUT, "the block size %d does not divide the %d columns", a->info.block_size,
                    entries.cols);
    if (!find_blocks(&entries, a->info.block_size, scratch, &pattern))
        return OUT_OF_MEMORY(error, "a block matrix");
    TRY(lay_out(a, &pattern, schedule, error));
    return upload_entries(a, &entries, scratch, error);
}

/* With each block's number for its value, the import shows whether any block moved. */
static cantle_status import_block_pattern(const cantle_block_matrix *a, const cantle_sparse *blocks, pool *scratch,
                                          csr *out, cantle_error *error)
{
    cantle_sparse numbered = *blocks;
    numbered.values = &numbered;
    numbered.value_type = blocks->values ? blocks->value_type : CANTLE_FP64;
    TRY(sparse_check_description(&numbered, error));
    double *numbers = POOL_ARRAY(scratch, double, blocks->nnz);
    if (!numbers)
        return OUT_OF_MEMORY(error, "a block matrix");
    for (int64_t k = 0; k < blocks->nnz; k++)
        numbers[k] = (double)k;
    numbered.values = numbers;
    numbered.value_type = CANTLE_FP64;
    TRY(import_rows(a, &numbered, scratch, out, error));
    for (int64_t k = 0; k < blocks->nnz; k++)
        if (k >= csr_nnz(out) || out->value[k] != (double)k)
            return FAIL(error, CANTLE_BAD_INPUT, "blocks must be sorted by row and column, with none repeated");
    return CANTLE_OK;
}

static cantle_status check_block_values(const cantle_block_matrix *a, const cantle_sparse *blocks, cantle_error *error)
{
    if (blocks->value_type != CANTLE_FP64 && blocks->value_type != CANTLE_FP32)
        return FAIL(error, CANTLE_BAD_INPUT, "the values of blocks must be CANTLE_FP64 or CANTLE_FP32");
    int64_t first_bad = a->values.count;
    bool narrow = a->info.precision == CANTLE_FP32;
#pragma omp parallel for num_threads(threads_for(a->values.count, a->device->threads)) reduction(min : first_bad)
    for (int64_t k = 0; k < a->values.count; k++)
        if (!isfinite(narrow ? (float)sparse_value(blocks, k) : sparse_value(blocks, k)))
            first_bad = min_int(first_bad, k);
    if (first_bad == a->values.count)
        return CANTLE_OK;
    return FAIL(error, CANTLE_BAD_INPUT, "block %" PRId64 " (counting from 0) holds %g, which is not finite in %s",
                first_bad / block_area(a), sparse_value(blocks, first_bad), narrow ? "fp32" : "fp64");
}

static cantle_status build_from_blocks(cantle_block_matrix *a, const cantle_sparse *blocks, schedule_choice schedule,
                                       pool *scratch, cantle_error *error)
{
    csr pattern;
    TRY(import_block_pattern(a, blocks, scratch, &pattern, error));
    TRY(lay_out(a, &pattern, schedule, error));
    if (!blocks->values) {
        device_fill(a->device, a->values, 0);
        return cantle_device_wait(a->device, error);
    }
    TRY(check_block_values(a, blocks, error));
    cantle_vector values = {.device = a->device, .elements = a->values};
    return cantle_vector_upload(&values, blocks->values, blocks->value_type, error);
}

static cantle_status create_own(cantle_device *device, const cantle_sparse *arrays, int block_size,
                                const cantle_options *options, matrix_builder build, cantle_block_matrix **out,
                                cantle_error *error)
{
    if (!device || !arrays)
        return FAIL(error, CANTLE_BAD_INPUT, "the device or the matrix is NULL");
    if (block_size < 1 || block_size > MAX_BLOCK_SIZE)
        return FAIL(error, CANTLE_BAD_INPUT, "the block size must be 1 to %d, not %d", MAX_BLOCK_SIZE, block_size);
    cantle_options settings = options_or_defaults(options);
    cantle_block_matrix_info info = {.block_size = block_size};
    TRY(device_precision(device, settings.precision, &info.precision, error));
    TRY(choose_schedule(device, settings.schedule, &settings.schedule, error));
    *out =
        NEW(cantle_block_matrix, .device = device, .info = info, .memory = {.device = device}, .group = settings.group);
    SCRATCH_POOL(scratch);
    return *out ? build(*out, arrays, settings.schedule, &scratch, error) : OUT_OF_MEMORY(error, "a block matrix");
}

static cantle_status create(cantle_device *device, const cantle_sparse *arrays, int block_size,
                            const cantle_options *options, matrix_builder build, cantle_block_matrix **out,
                            cantle_error *error)
{
    OWNED(cantle_block_matrix) a = *out = NULL;
    cantle_error problem;
    cantle_status status = create_own(device, arrays, block_size, options, build, &a, &problem);
    TRY(group_conclude(options ? options->group : NULL, status, &problem, error));
    *out = HAND_OVER(a);
    return CANTLE_OK;
}

cantle_status cantle_block_matrix_create(cantle_device *device, const cantle_sparse *arrays, int block_size,
                                         const cantle_options *options, cantle_block_matrix **out, cantle_error *error)
{
    return create(device, arrays, block_size, options, build_from_entries, out, error);
}

cantle_status cantle_block_matrix_from_blocks(cantle_device *device, const cantle_sparse *blocks, int block_size,
                                              const cantle_options *options, cantle_block_matrix **out,
                                              cantle_error *error)
{
    return create(device, blocks, block_size, options, build_from_blocks, out, error);
}

void cantle_block_matrix_destroy(cantle_block_matrix *a)
{
    if (!a)
        return;
    release_coupling(a);
    arena_release(&a->memory);
    pool_release(&a->host);
    free(a);
}

cantle_status cantle_block_matrix_set_values(cantle_block_matrix *a, const cantle_sparse *arrays, cantle_error *error)
{
    if (!a)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    TRY(device_may_wait(a->device, error));
    SCRATCH_POOL(scratch);
    csr entries;
    TRY(import_rows(a, arrays, &scratch, &entries, error));
    if (entries.rows != a->info.rows)
        return FAIL(error, CANTLE_BAD_INPUT, "the new values have %d rows, not %" PRId64, entries.rows, a->info.rows);
    return upload_entries(a, &entries, &scratch, error);
}

cantle_status cantle_block_matrix_set_blocks(cantle_block_matrix *a, const cantle_vector *values, cantle_error *error)
{
    if (!a)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    TRY(vector_check(values, "the vector of values", a->device, a->info.precision, a->values.count, error));
    device_copy(a->device, values->elements, a->values);
    return CANTLE_OK;
}

const cantle_block_matrix_info *cantle_block_matrix_describe(const cantle_block_matrix *a)
{
    return &a->info;
}

void queue_product(const cantle_block_matrix *a, double alpha, buffer x, double beta, buffer y)
{
    sweep_teams_args args = {.index = a->index, .values = a->values, .x = x, .y = y, .alpha = alpha, .outside = beta};
    if (a->coupling)
        queue_coupled_product(a, args);
    else
        queue_sweep(a->device, &a->product, args);
}

cantle_status weigh_rows(const cantle_block_matrix *a, buffer weights, buffer scratch, buffer totals, double *out,
                         cantle_error *error)
{
    weigh_rows_args args = {a->start, a->index, a->values, a->info.block_size, weights};
    totals = buffer_part(totals, 0, WEIGHT_TOTALS);
    device_map_totals(a->device, a->info.rows, OP_WITH(weigh_rows, &args), LARGEST_ROW, scratch, totals);
    return device_read(a->device, totals, NULL, out, error);
}

void queue_clear_rounding(const cantle_block_matrix *a, buffer x, buffer r)
{
    clear_rounding_args args = {a->start, a->index, a->values, a->info.block_size, r, with_ghosts(a, x)};
    device_map(a->device, r, OP_WITH(clear_rounding, &args));
}

static cantle_status check_product(const cantle_block_matrix *a, const cantle_vector *x, const cantle_vector *y,
                                   cantle_error *error)
{
    TRY(vector_check(x, "x", a->device, a->info.precision, a->info.rows, error));
    TRY(vector_check(y, "y", a->device, a->info.precision, a->info.rows, error));
    if (buffers_overlap(a->device, x->elements, y->elements))
        return FAIL(error, CANTLE_BAD_INPUT, "x and y overlap");
    return a->group ? device_may_wait(a->device, error) : CANTLE_OK;
}

cantle_status cantle_block_spmv(double alpha, const cantle_block_matrix *a, const cantle_vector *x, double beta,
                                cantle_vector *y, cantle_error *error)
{
    if (!a)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    cantle_error problem;
    cantle_status status = check_product(a, x, y, &problem);
    if (status == CANTLE_OK)
        queue_product(a, alpha, x->elements, beta, y->elements);
    return group_conclude(a->group, status, &problem, error);
}
