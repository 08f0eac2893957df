#include "core/matrix/row_lengths.h"

#include "core/matrix/layouts.h"
#include "core/parallel.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    CPU_LONG_MEAN = 20,
    EVEN_RATIO = 4 /* the longest row over the mean, up to which equal lanes waste little */
};

row_lengths measure_rows(const csr *a)
{
    row_lengths lengths = {a->rows, csr_nnz(a), 0, 0};
    for (int64_t first = 0; first < a->rows; first += SLICE_LANES) {
        int64_t end = min_int(first + SLICE_LANES, a->rows), longest = 0;
        for (int64_t row = first; row < end; row++)
            longest = max_int(longest, csr_length(a, (int32_t)row));
        lengths.longest = max_int(lengths.longest, longest);
        lengths.padded += longest * (end - first);
    }
    return lengths;
}

int warp_log_lanes(int64_t rows, int64_t nnz)
{
    int log_lanes = 1;
    while (log_lanes < SLICE_LOG_LANES && rows << (log_lanes + 2) <= nnz)
        log_lanes++;
    return log_lanes;
}

typedef struct {
    spmv_choice variant;
    const char *because;
} verdict;

static verdict judge(const csr *a, const row_lengths *lengths, bool for_gpu, bool may_copy)
{
    bool even = lengths->padded <= EVEN_RATIO * lengths->nnz;
    if (!for_gpu && may_copy && is_mostly_diagonals(a))
        return (verdict){SPMV_SLICED, "they lie along diagonals, for which a CPU's slices store no indices"};
    if (!for_gpu && even && lengths->nnz > CPU_LONG_MEAN * lengths->rows)
        return (verdict){SPMV_BLOCK, "they are long enough to fill a CPU's vectors as they are"};
    if (may_copy)
        return (verdict){SPMV_SLICED, "slices of like rows read the fewest bytes, and share out long rows"};
    return (verdict){SPMV_BLOCK, "blocks of equal entries balance them with no copy"};
}

spmv_choice choose_variant(const csr *a, bool for_gpu, bool may_copy, char reason[REASON_SIZE])
{
    row_lengths lengths = measure_rows(a);
    verdict found = judge(a, &lengths, for_gpu, may_copy);
    int64_t tenths = lengths.rows ? (10 * lengths.nnz + lengths.rows / 2) / lengths.rows : 0;
    snprintf(reason, REASON_SIZE, "rows have %" PRId64 ".%d entries on average and %" PRId64 " at most: %s",
             tenths / 10, (int)(tenths % 10), lengths.longest, found.because);
    return found.variant;
}
