/* A text is refused with a message, or gives a valid and sorted matrix. */
#include "core/sparse_import.h"
#include "tests/fuzz/fuzz.h"

#include <cantle/matrix_market.h>
#include <string.h>

static void require_valid(const cantle_sparse *matrix)
{
    pool memory = {0};
    csr copy;
    cantle_error error = {0};
    require(sparse_import(matrix, IMPORT_BY_ROWS, IMPORT_KEEP_ZEROS, 1, &memory, &copy, &error) == CANTLE_OK,
            error.message);
    require(csr_nnz(&copy) == matrix->nnz && memcmp(copy.index, matrix->col, matrix->nnz * sizeof(int32_t)) == 0,
            "sorted rows with no repeats");
    pool_release(&memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    cantle_host_matrix *matrix = NULL;
    cantle_error error = {0};
    cantle_status status = cantle_matrix_market_parse((const char *)data, size, "input", NULL, &matrix, &error);
    if (status == CANTLE_OK)
        require_valid(&matrix->sparse);
    else
        require_explained(status, &error);
    cantle_host_matrix_destroy(matrix);
    return 0;
}
