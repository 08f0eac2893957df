#include "core/matrix/row_lengths.h"

#include "core/ops/layout.h"
#include "core/parallel.h"

enum {
    SCALAR_MAX_LENGTH = 8, /* beyond this, neighbouring threads read too far apart */
    WARP_MIN_MEAN = 16,
    EVEN_RATIO = 4 /* the longest row over the mean, up to which equal lanes waste little */
};

row_lengths measure_rows(const csr *a)
{
    row_lengths lengths = {a->rows, csr_nnz(a), 0};
    for (int32_t row = 0; row < a->rows; row++)
        lengths.longest = max_int(lengths.longest, csr_length(a, row));
    return lengths;
}

int warp_log_lanes(const row_lengths *lengths)
{
    int log_lanes = 1;
    while (log_lanes < SLICE_LOG_LANES && lengths->rows << (log_lanes + 2) <= lengths->nnz)
        log_lanes++;
    return log_lanes;
}

spmv_choice choose_csr_variant(const row_lengths *lengths)
{
    if (lengths->longest <= SCALAR_MAX_LENGTH)
        return SPMV_SCALAR;
    int64_t mean = lengths->nnz / lengths->rows;
    bool even = lengths->longest <= EVEN_RATIO * mean && lengths->longest <= BLOCK_ENTRIES;
    return even && mean >= WARP_MIN_MEAN ? SPMV_WARP : SPMV_BLOCK;
}
