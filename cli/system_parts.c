#include "cli/system_parts.h"

#include "cli/console.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    int64_t rows, cols, nnz;
} part_size;

/* Cuts only between blocks. */
static void cut_rows(const cantle_sparse *whole, int block_size, int ranks, part_size *sizes)
{
    const int64_t *start = whole->row;
    double work_each = (double)(whole->nnz + whole->rows) / ranks;
    for (int64_t rank = 0, first = 0, end = 0; rank < ranks; rank++, first = end) {
        while (end + block_size <= whole->rows && (double)(start[end] + end) < work_each * (double)(rank + 1))
            end += block_size;
        sizes[rank] = (part_size){end - first, whole->cols, start[end] - start[first]};
    }
}

static cantle_status scatter_entries(cantle_group *group, const cantle_sparse *whole, const cantle_sparse *part,
                                     cantle_error *error)
{
    int64_t *start = (int64_t *)part->row;
    TRY(cantle_group_scatter(group, whole->row, start, part->rows * sizeof *start, error));
    for (int64_t row = part->rows - 1; row >= 0; row--)
        start[row] -= start[0];
    start[part->rows] = part->nnz;
    TRY(cantle_group_scatter(group, whole->col, (void *)part->col, part->nnz * sizeof(int32_t), error));
    return cantle_group_scatter(group, whole->values, (void *)part->values, part->nnz * sizeof(double), error);
}

cantle_status deal_block_matrix(const invocation *call, cantle_device *device, const cantle_sparse *whole,
                                int block_size, cantle_block_matrix **out, cantle_error *error)
{
    int ranks = cantle_group_size(call->group);
    if (ranks == 1)
        return cantle_block_matrix_create(device, whole, block_size, call->options, out, error);
    bool fits = !whole || whole->rows % block_size == 0;
    TRY(cantle_group_agree(call->group,
                           fits
                               ? CANTLE_OK
                               : FAIL(error, CANTLE_BAD_INPUT, "the block size %d does not divide the %" PRId64 " rows",
                                      block_size, whole->rows),
                           error));
    part_size *sizes = allocate(ranks * sizeof *sizes), own;
    if (whole)
        cut_rows(whole, block_size, ranks, sizes);
    cantle_status status = cantle_group_scatter(call->group, sizes, &own, sizeof own, error);
    free(sizes);
    TRY(status);
    const cantle_sparse part = {.format = CANTLE_CSR,
                                .rows = own.rows,
                                .cols = own.cols,
                                .nnz = own.nnz,
                                .row = allocate((own.rows + 1) * sizeof(int64_t)),
                                .col = allocate(own.nnz * sizeof(int32_t)),
                                .values = allocate(own.nnz * sizeof(double)),
                                .row_type = CANTLE_INT64,
                                .col_type = CANTLE_INT32,
                                .value_type = CANTLE_FP64};
    status = scatter_entries(call->group, whole ? whole : &(cantle_sparse){0}, &part, error);
    if (status == CANTLE_OK)
        status = cantle_block_matrix_create(device, &part, block_size, call->options, out, error);
    free((void *)part.row);
    free((void *)part.col);
    free((void *)part.values);
    return status;
}
