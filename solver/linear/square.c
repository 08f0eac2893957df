#include "solver/linear/host_setup.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/ordering/ordering.h"
#include "core/sparse_import.h"
#include <cantle/linear.h>

#include <inttypes.h>

cantle_status import_square(const cantle_sparse *arrays, int threads, pool *owner, csr *out, cantle_error *error)
{
    TRY(sparse_check_description(arrays, error));
    if (arrays->rows != arrays->cols)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix must be square, not %" PRId64 " x %" PRId64, arrays->rows,
                    arrays->cols);
    return sparse_import(arrays, IMPORT_BY_ROWS, IMPORT_KEEP_ZEROS, threads, owner, out, error);
}

bool order_pattern(const csr *a, int64_t seeds, int32_t *order)
{
    SCRATCH_POOL(scratch);
    csr graph;
    return undirected_graph(a, &scratch, &graph) &&
           reverse_cuthill_mckee(&graph, (int32_t)min_int(seeds, a->rows), order);
}

cantle_status cantle_rcm(const cantle_sparse *arrays, int64_t seeds, int32_t *order, cantle_error *error)
{
    if (!order)
        return FAIL(error, CANTLE_BAD_INPUT, "the order is NULL");
    if (seeds < 1)
        return FAIL(error, CANTLE_BAD_INPUT, "an ordering needs at least 1 seed, not %" PRId64, seeds);
    SCRATCH_POOL(scratch);
    csr a;
    TRY(import_square(arrays, 1, &scratch, &a, error));
    return order_pattern(&a, seeds, order) ? CANTLE_OK : OUT_OF_MEMORY(error, "an ordering");
}
