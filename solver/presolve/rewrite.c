#include "solver/presolve/rewrite.h"

#include "core/base/parallel.h"

enum { ROW, COL };
enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
enum { REWRITES_PER_ENTRY = 4, FREE_REWRITES = 1 << 16 };

typedef struct {
    int32_t at[2]; /* by ROW and COL */
    double value;
} addition;

/* A line, its run of sorted additions, and where in the batch's arrays its new version goes. */
typedef struct {
    int32_t line, length;
    int64_t first, end, position;
} rewrite;

void add_to_entry(workspace *w, int32_t row, int32_t col, double value)
{
    addition *added = buffer_extend(w, &w->additions, sizeof *added);
    if (added)
        *added = (addition){{row, col}, value};
    bitset_add(w->rows.held, row);
    bitset_add(w->cols.held, col);
}

bool rewriting_is_spent(const workspace *w)
{
    return w->rewritten > REWRITES_PER_ENTRY * csr_nnz(w->rows.original) + FREE_REWRITES;
}

static int digit_of(const addition *added, int key, int shift)
{
    return (added->at[key] >> shift) & (DIGITS - 1);
}

/* `next` has a counter for each share and digit. */
static void sort_by_digit(const addition *from, int64_t count, int key, int shift, int shares, int64_t (*next)[DIGITS],
                          addition *to)
{
#pragma omp parallel num_threads(shares)
    {
#pragma omp for
        for (int share = 0; share < shares; share++) {
            memset(next[share], 0, sizeof next[share]);
            for (int64_t k = share_start(count, share, shares), end = share_start(count, share + 1, shares); k < end;
                 k++)
                next[share][digit_of(&from[k], key, shift)]++;
        }
#pragma omp single
        for (int64_t digit = 0, placed = 0; digit < DIGITS; digit++)
            for (int share = 0; share < shares; share++) {
                placed += next[share][digit];
                next[share][digit] = placed - next[share][digit];
            }
#pragma omp for nowait
        for (int share = 0; share < shares; share++)
            for (int64_t k = share_start(count, share, shares), end = share_start(count, share + 1, shares); k < end;
                 k++)
                to[next[share][digit_of(&from[k], key, shift)]++] = from[k];
    }
}

/* A stable radix sort: an entry's additions are summed in the same order in its row and in its column. */
static void sort_additions(workspace *w, int key, int64_t count)
{
    int32_t size = key == ROW ? w->rows.size : w->cols.size;
    int shares = (int)max_int(threads_for(count, w->threads), 1);
    int64_t(*next)[DIGITS] = take_scratch(w, shares * (int64_t)sizeof *next);
    for (int shift = 0; next && (int64_t)size >> shift; shift += DIGIT_BITS) {
        sort_by_digit(w->additions.data, count, key, shift, shares, next, w->sorted_additions.data);
        buffer sorted = w->sorted_additions;
        w->sorted_additions = w->additions;
        w->additions = sorted;
    }
}

/* Returns the length of the result. */
static int32_t merge(line old, const axis *across, const addition *added, const addition *end, int key, int32_t *index,
                     double *value)
{
    int32_t length = 0, k = next_live(old, across, 0);
    while (k < old.length || added < end) {
        entry sum = {added < end ? added->at[key] : INT32_MAX, 0};
        if (k < old.length && old.index[k] <= sum.index) {
            sum = (entry){old.index[k], old.value[k]};
            k = next_live(old, across, k + 1);
        }
        for (; added < end && added->at[key] == sum.index; added++)
            sum.value = clean_sum(sum.value, added->value);
        index[length] = sum.index;
        value[length] = sum.value;
        length += sum.value != 0;
    }
    return length;
}

/* Fills w->scratch, and returns the entries that the new versions can need. */
static int64_t plan_rewrites(workspace *w, const axis *a, int key, int64_t count)
{
    const addition *added = w->additions.data;
    int64_t room = 0;
    w->scratch.bytes = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        int32_t i = added[first].at[key];
        while (end < count && added[end].at[key] == i)
            end++;
        rewrite *job = buffer_extend(w, &w->scratch, sizeof *job);
        if (!job)
            break;
        *job = (rewrite){i, 0, first, end, room};
        room += a->count[i] + end - first;
    }
    return room;
}

/* The additions are sorted by `key`, then by the other index. */
static void rewrite_lines(workspace *w, int key, int64_t count)
{
    axis *a = key == ROW ? &w->rows : &w->cols;
    const axis *across = key == ROW ? &w->cols : &w->rows;
    int64_t room = plan_rewrites(w, a, key, count), job_count = w->scratch.bytes / (int64_t)sizeof(rewrite);
    int32_t *index = TAKE(w, int32_t, room);
    double *value = TAKE(w, double, room);
    int64_t first_version = a->versions.bytes / (int64_t)sizeof(line) + 1;
    line *versions = buffer_extend(w, &a->versions, job_count * (int64_t)sizeof *versions);
    if (!a->version && (a->version = TAKE(w, int32_t, a->size)))
        memset(a->version, 0, (size_t)a->size * sizeof *a->version);
    if (first_version + job_count > INT32_MAX)
        w->outcome = MEMORY_RAN_OUT;
    if (w->outcome == MEMORY_RAN_OUT)
        return;
    const addition *added = w->additions.data;
    rewrite *jobs = w->scratch.data;
#pragma omp parallel for num_threads(threads_for_lines(room + count, w->threads)) schedule(guided)
    for (int64_t j = 0; j < job_count; j++)
        jobs[j].length = merge(line_of(a, jobs[j].line), across, added + jobs[j].first, added + jobs[j].end, !key,
                               index + jobs[j].position, value + jobs[j].position);
    for (int64_t j = 0; j < job_count; j++) {
        versions[j] = (line){index + jobs[j].position, value + jobs[j].position, jobs[j].length};
        w->nnz += key == ROW ? jobs[j].length - a->count[jobs[j].line] : 0;
        a->count[jobs[j].line] = jobs[j].length;
        a->version[jobs[j].line] = (int32_t)(first_version + j);
        bitset_remove(a->held, jobs[j].line);
        bitset_add(a->changed, jobs[j].line);
        if (key == ROW)
            touch_row(w, jobs[j].line);
    }
    w->rewritten += room;
    w->effort += room;
}

void apply_additions(workspace *w)
{
    int64_t count = w->additions.bytes / (int64_t)sizeof(addition);
    if (count == 0 || !buffer_extend(w, &w->sorted_additions, w->additions.bytes))
        return;
    sort_additions(w, COL, count);
    sort_additions(w, ROW, count);
    rewrite_lines(w, ROW, count);
    sort_additions(w, COL, count);
    rewrite_lines(w, COL, count);
    w->additions.bytes = w->sorted_additions.bytes = 0;
}
