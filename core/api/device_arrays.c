#include "core/api/handles.h"

#include "core/base/error.h"
#include "core/sparse_import.h"

/* Replaces *array with a copy in host memory. */
static cantle_status fetch(cantle_device *device, const void **array, cantle_type type, int64_t count, pool *owner,
                           cantle_error *error)
{
    if (!*array)
        return CANTLE_OK;
    buffer from = {(void *)*array, 0, count, type};
    void *copy = pool_take(owner, count, (size_t)type_size(type));
    *array = copy;
    return copy ? device_download(device, from, copy, error) : OUT_OF_MEMORY(error, "a copy of the matrix");
}

cantle_status import_from_device(cantle_device *device, const cantle_sparse *arrays, pool *owner, csr *out,
                                 cantle_error *error)
{
    TRY(sparse_check_description(arrays, error));
    cantle_sparse a = *arrays;
    SCRATCH_POOL(scratch);
    TRY(fetch(device, &a.row, a.row_type, a.format == CANTLE_CSR ? a.rows + 1 : a.nnz, &scratch, error));
    TRY(fetch(device, &a.col, a.col_type, a.format == CANTLE_CSC ? a.cols + 1 : a.nnz, &scratch, error));
    TRY(fetch(device, &a.values, a.value_type, a.nnz, &scratch, error));
    return sparse_import(&a, IMPORT_BY_ROWS, IMPORT_KEEP_ZEROS, device->threads, owner, out, error);
}

cantle_status import_offsets_from_device(cantle_device *device, const cantle_sparse *arrays, pool *owner, csr *out,
                                         cantle_error *error)
{
    cantle_sparse copy = *arrays;
    TRY(fetch(device, &copy.row, copy.row_type, copy.rows + 1, owner, error));
    return sparse_import_offsets(&copy, device->threads, owner, out, error);
}
