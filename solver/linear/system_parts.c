#include "solver/linear/block_matrix.h"

#include "core/base/error.h"
#include "core/sparse_import.h"
#include <cantle/distributed.h>

typedef struct {
    int64_t rows, cols, nnz;
} part_size;

/* Cuts only between blocks. */
static cantle_status cut_rows(const csr *whole, int block_size, int ranks, pool *owner, part_size **out,
                              cantle_error *error)
{
    if (block_size < 1 || whole->rows % block_size)
        return FAIL(error, CANTLE_BAD_INPUT, "the block size %d does not divide the %d rows", block_size, whole->rows);
    if (!(*out = POOL_ARRAY(owner, part_size, ranks)))
        return OUT_OF_MEMORY(error, "the ranks' parts");
    const int64_t *start = whole->start;
    double work_each = (double)(csr_nnz(whole) + whole->rows) / ranks;
    for (int64_t rank = 0, first = 0, end = 0; rank < ranks; rank++, first = end) {
        while (end + block_size <= whole->rows && (double)(start[end] + end) < work_each * (double)(rank + 1))
            end += block_size;
        (*out)[rank] = (part_size){end - first, whole->cols, start[end] - start[first]};
    }
    return CANTLE_OK;
}

static cantle_status scatter_rows(cantle_group *group, const csr *whole, int block_size, pool *owner, csr *part,
                                  cantle_error *error)
{
    part_size *sizes = NULL, own;
    cantle_status status = cantle_group_rank(group)
                               ? CANTLE_OK
                               : cut_rows(whole, block_size, cantle_group_size(group), owner, &sizes, error);
    TRY(cantle_group_agree(group, status, error));
    TRY(cantle_group_scatter(group, sizes, &own, sizeof own, error));
    bool has_room = csr_allocate(owner, (int32_t)own.rows, (int32_t)own.cols, own.nnz, part);
    TRY(cantle_group_agree(group, has_room ? CANTLE_OK : OUT_OF_MEMORY(error, "a rank's rows"), error));
    TRY(cantle_group_scatter(group, whole->start, part->start, own.rows * sizeof *part->start, error));
    for (int64_t row = own.rows - 1; row >= 0; row--)
        part->start[row] -= part->start[0];
    part->start[own.rows] = own.nnz;
    TRY(cantle_group_scatter(group, whole->index, part->index, own.nnz * sizeof *part->index, error));
    return cantle_group_scatter(group, whole->value, part->value, own.nnz * sizeof *part->value, error);
}

cantle_status deal_block_matrix(cantle_device *device, const csr *whole, int block_size, const cantle_options *options,
                                cantle_block_matrix **out, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    csr part = *whole;
    if (options->group)
        TRY(scatter_rows(options->group, whole, block_size, &scratch, &part, error));
    cantle_sparse arrays = sparse_view(&part, IMPORT_BY_ROWS);
    return cantle_block_matrix_create(device, &arrays, block_size, options, out, error);
}
