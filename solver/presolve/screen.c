#include "solver/presolve/screen.h"

#include "core/parallel.h"

/* A line costs about as much to visit as this many entries. */
enum { LINE_EFFORT = 4, SHARES_PER_THREAD = 8 };

/* Put off until a pass needs it, so that a dense column is read once however often its bounds move. */
static void mark_rows_of_narrowed_columns(workspace *w)
{
    DRAIN (col, w->narrowed) {
        line entries = line_of(&w->cols, col);
        for (int32_t k = 0; k < entries.length; k++)
            bitset_add(w->rows.changed, entries.index[k]);
        w->effort += entries.length;
    }
}

/* Tells every pass of the changes, and returns how many lines await pass `p`. */
static int64_t publish_changes(axis *a, pass p)
{
    int64_t waiting = 0;
    for (int32_t word = 0; word < a->changed.word_count; word++) {
        uint64_t bits = a->changed.words[word];
        if (bits) {
            for (int other = 0; other < PASS_COUNT; other++)
                a->pending[other].words[word] |= bits;
            a->changed.words[word] = 0;
        }
        if (a->pending[p].words[word])
            waiting += __builtin_popcountll(a->pending[p].words[word]);
    }
    return waiting;
}

int32_t screen(workspace *w, axis *a, pass p, line_judge *judge)
{
    if (a == &w->rows)
        mark_rows_of_narrowed_columns(w);
    int64_t waiting = publish_changes(a, p), effort = a->changed.word_count;
    int threads = threads_for(waiting * (LINE_EFFORT + w->nnz / (a->live + 1)), w->threads);
    // NOLINTNEXTLINE(clang-analyzer-deadcode.DeadStores): the analyser does not read OpenMP's clauses
    int32_t share = a->changed.word_count / (threads * SHARES_PER_THREAD) + 1, found_count = 0;
    uint64_t *pending = a->pending[p].words;
#pragma omp parallel for num_threads(threads) schedule(dynamic, share) reduction(+ : effort, found_count)
    for (int32_t word = 0; word < a->changed.word_count; word++) {
        if (!pending[word])
            continue;
        uint64_t found = 0;
        for (uint64_t bits = pending[word]; bits; bits &= bits - 1) {
            int32_t i = word * WORD_BITS + __builtin_ctzll(bits);
            if (!is_live(a, i))
                continue;
            effort += LINE_EFFORT + a->state[i].count;
            int verdict = judge(w, i);
            if (verdict) {
                a->verdict[i] = (uint8_t)verdict;
                found |= bits & -bits;
                found_count++;
            }
        }
        pending[word] = 0;
        a->found.words[word] = found;
    }
    w->effort += effort;
    return found_count;
}
