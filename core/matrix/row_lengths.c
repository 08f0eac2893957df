#include "core/matrix/row_lengths.h"

#include "core/base/parallel.h"
#include "core/matrix/layouts.h"
#include "core/matrix/locality.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    CPU_LONG_MEAN = 20,
    CSR_ENTRY_BYTES = 12,
    LEAST_GATHER_BOUND = 1 << 19, /* with fewer entries a GPU waits on latency */
    EVEN_RATIO = 4                /* the longest row over the mean, up to which equal lanes waste little */
};

/* In cache lines of x an entry. */
#define GATHER_BOUND_LINES 0.4 /* take as long as reading the entry of CSR */
#define WORTHWHILE_LINES 0.1
#define SCATTERED_LINES 0.8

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

static verdict judge(const csr *a, const row_lengths *lengths, const device_traits *device, bool may_copy)
{
    bool for_gpu = device->is_gpu;
    bool even = lengths->padded <= EVEN_RATIO * lengths->nnz;
    if (!for_gpu && may_copy && is_mostly_diagonals(a))
        return (verdict){SPMV_SLICED, "they lie along diagonals, which a CPU reads in runs"};
    if (!for_gpu && !device->has_fast_gathers && even && lengths->nnz > CPU_LONG_MEAN * lengths->rows)
        return (verdict){SPMV_BLOCK, "they are long enough to fill a CPU's vectors as they are"};
    bool may_be_gather_bound = for_gpu && may_copy && lengths->nnz >= LEAST_GATHER_BOUND;
    gather_cost lines = may_be_gather_bound ? estimate_gathers(a) : (gather_cost){0, 0};
    if (lines.across_rows > GATHER_BOUND_LINES && lines.across_rows - lines.along_rows > WORTHWHILE_LINES)
        return (verdict){SPMV_BLOCK, "a row's columns lie closer together than those of neighbouring rows"};
    if (lines.across_rows > SCATTERED_LINES && !even && a->value && lengths->nnz * CSR_ENTRY_BYTES > device->cache)
        return (verdict){SPMV_BLOCK, "their columns are scattered, and sorting them would scatter the results too"};
    if (may_copy)
        return (verdict){SPMV_SLICED, "slices of like rows read the fewest bytes, and share out long rows"};
    return (verdict){SPMV_BLOCK, "blocks of equal entries balance them with no copy"};
}

spmv_choice choose_variant(const csr *a, const device_traits *device, bool may_copy, char reason[REASON_SIZE])
{
    row_lengths lengths = measure_rows(a);
    verdict found = judge(a, &lengths, device, may_copy);
    int64_t tenths = lengths.rows ? (10 * lengths.nnz + lengths.rows / 2) / lengths.rows : 0;
    snprintf(reason, REASON_SIZE, "rows have %" PRId64 ".%d entries on average and %" PRId64 " at most: %s",
             tenths / 10, (int)(tenths % 10), lengths.longest, found.because);
    return found.variant;
}
