#include "solver/presolve/screen.h"

#include "core/base/parallel.h"
#include "core/base/random.h"

/* A line costs about as much to visit as this many entries. */
enum { LINE_EFFORT = 4, SHARES_PER_THREAD = 8 };
/* All probes together may read about one part in PROBING_SHARE of the LP. */
enum { SAMPLES = 256, PLACES = 1 << 16, PROBING_SHARE = 2, LEAST_PROBE_BUDGET = 256 };

static int64_t effort_for(const axis *a, int32_t i)
{
    return LINE_EFFORT + (int64_t)line_of(a, i).length;
}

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

/* Tells every pass of the changes. Returns the effort that awaits pass `p`, counted only until it calls for threads. */
static int64_t publish_changes(axis *a, pass p, bitset among)
{
    int64_t effort = 0;
    for (int32_t word = 0; word < a->changed.word_count; word++) {
        uint64_t changed = a->changed.words[word];
        if (changed) {
            for (int other = 0; other < PASS_COUNT; other++)
                a->pending[other].words[word] |= changed;
            a->changed.words[word] = 0;
        }
        uint64_t waiting = a->pending[p].words[word] &= a->alive.words[word] & among.words[word];
        for (; waiting && effort < PARALLEL_MIN_WORK; waiting &= waiting - 1)
            effort += effort_for(a, lowest_member(word, waiting));
    }
    return effort;
}

/* Shares need not end with a word, or a few dense rows would all fall to one thread. Returns the effort. */
static int64_t screen_share(const workspace *w, axis *a, bitset pending, line_judge *judge, int32_t first, int32_t end,
                            int32_t *found_count)
{
    int64_t effort = 0;
    for (int32_t word = first / WORD_BITS; word < divide_up(end, WORD_BITS); word++) {
        uint64_t found = 0;
        for (uint64_t bits = pending.words[word]; bits; bits &= bits - 1) {
            int32_t i = lowest_member(word, bits);
            if (i < first || i >= end)
                continue;
            effort += effort_for(a, i);
            int verdict = judge(w, i);
            if (verdict) {
                a->verdict[i] = (uint8_t)verdict;
                found |= bits & -bits;
                ++*found_count;
            }
        }
        if (found) {
#pragma omp atomic
            a->found.words[word] |= found;
        }
    }
    return effort;
}

int32_t screen(workspace *w, axis *a, pass p, line_judge *judge)
{
    if (a == &w->rows)
        mark_rows_of_narrowed_columns(w);
    int64_t waiting = publish_changes(a, p, p == PASS_SLACKS ? w->hosts : a->alive), effort = a->changed.word_count;
    int threads = threads_for_lines(waiting, w->threads),
        shares = threads > 1 ? threads * SHARES_PER_THREAD : waiting > 0;
    int32_t found_count = 0;
#pragma omp parallel for num_threads(threads) schedule(dynamic) reduction(+ : effort, found_count)
    for (int share = 0; share < shares; share++)
        effort += screen_share(w, a, a->pending[p], judge, csr_share_start(a->original, share, shares),
                               csr_share_start(a->original, share + 1, shares), &found_count);
    bitset_clear(a->pending[p]);
    w->effort += effort;
    return found_count;
}

bool is_promising(const workspace *w, const axis *a, line_probe *probe, const void *context, int least_hits)
{
    if (w->thorough)
        return true;
    int64_t budget = (csr_nnz(a->original) + a->size) / SAMPLES / PROBING_SHARE + LEAST_PROBE_BUDGET;
    _Atomic int hits = 0;
#pragma omp parallel for num_threads(w->threads) schedule(dynamic, 2)
    for (int sample = 0; sample < SAMPLES; sample++) {
        /* One from each stretch of the matrix, at a place that no period in the model can keep step with. */
        int place = sample * PLACES + (int)(mix_bits((uint64_t)sample) % PLACES);
        int32_t i = csr_share_start(a->original, place + 1, SAMPLES * PLACES) - 1;
        if (hits < least_hits && i >= 0 && a->count[i] > 0 && probe(w, context, i, budget))
            hits++;
    }
    return hits >= least_hits;
}
