#include "core/csr.h"

#include "core/base/error.h"
#include "core/base/parallel.h"

#include <math.h>
#include <string.h>

enum { INSERTION_SORT_MOST = 24 };

typedef struct {
    int32_t *index;
    double *value;
} entries;

/* One thread's rows. */
typedef struct {
    int32_t first_row, end_row;
    int64_t begin, end;     /* their entries; `end` falls as entries are merged */
    int64_t longest_untidy; /* 0 where nothing is to be done */
    int64_t repeats;
    bool overflowed;
    entries scratch;
} share;

static entries entries_from(entries all, int64_t first)
{
    return (entries){all.index + first, all.value + first};
}

static void move_entries(entries to, entries from, int64_t count)
{
    memmove(to.index, from.index, (size_t)count * sizeof *to.index);
    memmove(to.value, from.value, (size_t)count * sizeof *to.value);
}

static void insertion_sort(entries row, int64_t count)
{
    for (int64_t k = 1; k < count; k++) {
        int32_t index = row.index[k];
        double value = row.value[k];
        int64_t to = k;
        for (; to > 0 && row.index[to - 1] > index; to--) {
            row.index[to] = row.index[to - 1];
            row.value[to] = row.value[to - 1];
        }
        row.index[to] = index;
        row.value[to] = value;
    }
}

/* Stable. `scratch` holds count / 2 entries. */
static void merge_sort(entries row, int64_t count, entries scratch)
{
    if (count <= INSERTION_SORT_MOST) {
        insertion_sort(row, count);
        return;
    }
    int64_t half = count / 2;
    merge_sort(row, half, scratch);
    merge_sort(entries_from(row, half), count - half, scratch);
    if (row.index[half - 1] <= row.index[half])
        return;
    move_entries(scratch, row, half);
    for (int64_t left = 0, right = half, to = 0; left < half; to++) {
        bool from_right = right < count && row.index[right] < scratch.index[left];
        row.index[to] = from_right ? row.index[right] : scratch.index[left];
        row.value[to] = from_right ? row.value[right++] : scratch.value[left++];
    }
}

static share survey_share(const csr *a, bool drop_zeros, int part, int parts)
{
    share mine = {.first_row = csr_share_start(a, part, parts), .end_row = csr_share_start(a, part + 1, parts)};
    mine.begin = a->start[mine.first_row];
    mine.end = a->start[mine.end_row];
    for (int32_t row = mine.first_row; row < mine.end_row; row++) {
        bool untidy = false;
        int32_t previous = -1;
        for (int64_t k = a->start[row]; k < a->start[row + 1]; previous = a->index[k++])
            untidy |= a->index[k] <= previous || (drop_zeros && a->value[k] == 0);
        if (untidy)
            mine.longest_untidy = max_int(mine.longest_untidy, csr_length(a, row));
    }
    return mine;
}

/* Packs the share's rows towards its beginning. */
static void tidy_share(const csr *a, bool drop_zeros, share *mine)
{
    int64_t from = mine->begin, to = mine->begin, repeats = 0;
    for (int32_t row = mine->first_row; row < mine->end_row; row++) {
        int64_t end = row + 1 < mine->end_row ? a->start[row + 1] : mine->end;
        if (end - from <= mine->longest_untidy)
            merge_sort((entries){a->index + from, a->value + from}, end - from, mine->scratch);
        a->start[row] = to;
        while (from < end) {
            int32_t index = a->index[from];
            double sum = a->value[from++];
            for (; from < end && a->index[from] == index; repeats++)
                sum += a->value[from++];
            if (!isfinite(sum))
                mine->overflowed = true;
            a->index[to] = index;
            a->value[to] = sum;
            to += !drop_zeros || sum != 0;
        }
    }
    mine->end = to;
    mine->repeats = repeats;
}

static void close_gaps(const csr *a, const share *shares, int parts)
{
    entries all = {a->index, a->value};
    int64_t to = 0;
    for (const share *one = shares; one < shares + parts; one++) {
        if (one->begin != to) {
            move_entries(entries_from(all, to), entries_from(all, one->begin), one->end - one->begin);
            for (int32_t row = one->first_row; row < one->end_row; row++)
                a->start[row] -= one->begin - to;
        }
        to += one->end - one->begin;
    }
    a->start[a->rows] = to;
}

cantle_status csr_tidy(csr *a, bool drop_zeros, int threads, int64_t *repeats, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    int parts = threads_for(csr_nnz(a), threads);
    *repeats = 0;
    share *shares = POOL_ARRAY(&scratch, share, parts);
    if (!shares)
        return OUT_OF_MEMORY(error, "sorting a matrix");
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++)
        shares[part] = survey_share(a, drop_zeros, part, parts);
    for (int part = 0; part < parts; part++) {
        int64_t half = shares[part].longest_untidy / 2;
        shares[part].scratch = (entries){POOL_ARRAY(&scratch, int32_t, half), POOL_ARRAY(&scratch, double, half)};
    }
    if (scratch.failed)
        return OUT_OF_MEMORY(error, "sorting a matrix");
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++)
        if (shares[part].longest_untidy > 0)
            tidy_share(a, drop_zeros, &shares[part]);
    close_gaps(a, shares, parts);
    for (int part = 0; part < parts; part++) {
        if (shares[part].overflowed)
            return FAIL(error, CANTLE_BAD_INPUT, "the sum of a repeated matrix entry overflows");
        *repeats += shares[part].repeats;
    }
    return CANTLE_OK;
}
