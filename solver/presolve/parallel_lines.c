#include "solver/presolve/parallel_lines.h"

#include "core/base/bits.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "solver/presolve/line_table.h"
#include "solver/presolve/screen.h"

#include <string.h>

enum { PROBE_EFFORT = 4 };
enum { LEAST_HITS = 3 }; /* both lines of a pair count, and one goes */

/* Ratios are rounded to fp32, so that the last bits do not count. */
static uint64_t hash_line(const axis *a, const axis *across, int32_t i)
{
    line entries = line_of(a, i);
    bool all_live = entries.length == a->count[i];
    double inverse = 1 / (all_live ? entries.value[0] : first_entry(entries, across).value);
    uint64_t hash = 0;
    for (int32_t k = 0; k < entries.length; k++) {
        uint32_t bits = float_bits((float)(entries.value[k] * inverse));
        uint64_t mixed = mix_bits((uint64_t)entries.index[k] << 32 | bits);
        hash += all_live || is_live(across, entries.index[k]) ? mixed : 0;
    }
    return hash;
}

static int store_hash(const axis *a, const axis *across, int32_t i)
{
    if (a->count[i] == 0)
        return false;
    a->hash[i] = hash_line(a, across, i);
    return true;
}

static int hash_row(const workspace *w, int32_t row)
{
    return store_hash(&w->rows, &w->cols, row);
}

static int hash_column(const workspace *w, int32_t col)
{
    return store_hash(&w->cols, &w->rows, col);
}

/* Enters the lines of a->found, and clears the verdict of those that the table does not keep. */
static void fill_table(line_table table, axis *a, int threads)
{
    line_table_clear(table, threads);
#pragma omp parallel for num_threads(threads)
    for (int32_t word = 0; word < a->found.word_count; word++) {
        for (uint64_t bits = a->found.words[word]; bits; bits &= bits - 1)
            __builtin_prefetch(&table.slots[table.hash[lowest_member(word, bits)] & table.mask], 1);
        for (uint64_t bits = a->found.words[word]; bits; bits &= bits - 1) {
            int32_t loser = line_table_insert(table, lowest_member(word, bits));
            if (loser != NO_LINE)
                a->verdict[loser] = false;
        }
    }
}

static bool are_parallel(const axis *a, const axis *across, int32_t i, int32_t j)
{
    if (a->count[i] != a->count[j])
        return false;
    line first = line_of(a, i), second = line_of(a, j);
    double ratio = first_entry(first, across).value / first_entry(second, across).value;
    int32_t other = -1;
    FOR_LIVE (k, first, across) {
        other = next_live(second, across, other + 1);
        if (first.index[k] != second.index[other] || clean_sum(first.value[k], -ratio * second.value[other]) != 0)
            return false;
    }
    return true;
}

static parallel_line describe(const axis *a, const axis *across, int32_t i)
{
    return (parallel_line){i, first_entry(line_of(a, i), across).value, 0};
}

typedef struct {
    const axis *a, *across;
    pair_test *test;
} search;

/* A line's multiples lie in every line that crosses it, and so in the two shortest. If those are too long to
 * read, it may have one. */
static bool has_multiple(const workspace *w, const void *context, int32_t i, int64_t budget)
{
    const search *s = context;
    const axis *a = s->a, *across = s->across;
    line entries = line_of(a, i);
    int32_t shortest = NO_LINE, second = NO_LINE;
    for (int32_t k = 0; k < entries.length && (k < budget || shortest == NO_LINE); k++) {
        int32_t other = entries.index[k];
        if (!is_live(across, other))
            continue;
        if (shortest == NO_LINE || across->count[other] < across->count[shortest])
            second = shortest, shortest = other;
        else if (second == NO_LINE || across->count[other] < across->count[second])
            second = other;
    }
    line candidates = line_of(across, shortest), filter = second == NO_LINE ? candidates : line_of(across, second);
    if (candidates.length > budget)
        return true;
    if (filter.length > budget)
        filter = candidates;
    for (int32_t k = 0, f = 0; k < candidates.length; k++) {
        int32_t j = candidates.index[k];
        while (f < filter.length - 1 && filter.index[f] < j)
            f++;
        if (filter.index[f] == j && j != i && are_parallel(a, across, i, j) &&
            (!s->test || s->test(w, describe(a, across, i), describe(a, across, j))))
            return true;
    }
    return false;
}

/* Leaves in a->found the lines that are parallel to one in the table, their leader. */
static void find_followers(line_table table, axis *a, const axis *across, int threads, int32_t *leader)
{
#pragma omp parallel for num_threads(threads) schedule(guided)
    for (int32_t word = 0; word < a->found.word_count; word++) {
        uint64_t followers = 0;
        for (int32_t i = word * WORD_BITS; i < min_int(a->size, ((int64_t)word + 1) * WORD_BITS); i++) {
            if (bitset_has(a->found, i) ? a->verdict[i] : a->count[i] <= 0)
                continue;
            leader[i] = line_table_find(table, i);
            if (leader[i] != NO_LINE && are_parallel(a, across, i, leader[i]))
                followers |= UINT64_C(1) << (i % WORD_BITS);
        }
        a->found.words[word] = followers;
    }
}

/* `link` comes with each follower's leader, and is turned into a list for each leader. */
static void hand_over_groups(workspace *w, axis *a, const axis *across, int32_t *link, parallel_line *group,
                             group_handler *handle)
{
    DRAIN (i, a->found) {
        int32_t leader = link[i];
        link[i] = bitset_has(a->held, leader) ? link[leader] : NO_LINE;
        link[leader] = i;
        bitset_add(a->held, leader);
    }
    DRAIN (leader, a->held) {
        int32_t size = 0;
        for (int32_t i = leader; i != NO_LINE; i = link[i])
            group[size++] = describe(a, across, i);
        handle(w, group, size);
    }
}

void find_parallel_lines(workspace *w, axis *a, pair_test *test, group_handler *handle)
{
    const axis *across = a == &w->rows ? &w->cols : &w->rows;
    if (!is_promising(w, a, has_multiple, &(search){a, across, test}, LEAST_HITS))
        return;
    if (!a->hash && !(a->hash = TAKE(w, uint64_t, a->size)))
        return;
    int32_t hashed = screen(w, a, PASS_PARALLEL, a == &w->rows ? hash_row : hash_column);
    if (hashed == 0)
        return;
    int64_t slot_count = (int64_t)line_table_mask((int64_t)hashed + a->live + 1) + 1;
    int64_t link_bytes = (slot_count + a->size) * (int64_t)sizeof(int32_t);
    if (!take_scratch(w, link_bytes + ((int64_t)a->live + 1) * (int64_t)sizeof(parallel_line)))
        return;
    line_table table = {w->scratch.data, (uint64_t)slot_count - 1, a->hash};
    int32_t *link = (int32_t *)w->scratch.data + slot_count;
    parallel_line *group = (parallel_line *)w->scratch.data + divide_up(link_bytes, sizeof *group);

    int threads = threads_for((int64_t)a->live * PROBE_EFFORT, w->threads);
    fill_table(table, a, threads);
    find_followers(table, a, across, threads, link);
    hand_over_groups(w, a, across, link, group, handle);
    w->effort += (int64_t)a->live * PROBE_EFFORT;
}
