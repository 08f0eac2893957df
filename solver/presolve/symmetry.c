/* Colour refinement: each line's colour is hashed with those of the lines that it crosses, until no class splits. Most
 * LPs have no symmetry, so what counts is to give up soon. */
#include "solver/presolve/symmetry.h"

#include "core/base/bits.h"
#include "core/base/parallel.h"
#include "core/base/random.h"
#include "solver/presolve/line_table.h"

#include <string.h>

/* Classes, as a share of the lines. */
#define MOST_CLASSES 0.7
/* A round after which the estimate has grown by less than this may have split nothing. */
#define SAMPLING_NOISE 1.15

enum { MOST_ROUNDS = 7, SAMPLES = 2048, BUCKETS = 16 * SAMPLES, SHARES = 64 };

typedef struct {
    const csr *lines;
    uint64_t *colour;
    int32_t *leader;
} side;

/* Counts the colours below a threshold, which is much cheaper than counting all. */
typedef struct {
    uint64_t threshold;
    atomic_bool seen[BUCKETS];
} census;

static uint64_t bits_of(double value)
{
    return value_bits(value + 0.0); /* -0 becomes 0 */
}

/* No entry is -0. */
static uint64_t entry_bits(const csr *a, int64_t k)
{
    return value_bits(a->value[k]);
}

/* Cheaper than mix_bits, and as far from linear, which a sum of them must be. */
static uint64_t stir(uint64_t bits)
{
    __uint128_t product = (__uint128_t)bits * (bits ^ 0xbf58476d1ce4e5b9U);
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

static void paint(side *s, int32_t i, uint64_t colour, census *c)
{
    s->colour[i] = colour;
    /* A store to what is set already would take the cache line from all other threads. */
    if (colour <= c->threshold && !atomic_load_explicit(&c->seen[colour % BUCKETS], memory_order_relaxed))
        atomic_store_explicit(&c->seen[colour % BUCKETS], true, memory_order_relaxed);
}

/* The estimate of the colours painted since the last call. */
static double take_census(census *c)
{
    int count = 0;
    for (int bucket = 0; bucket < BUCKETS; bucket++) {
        count += atomic_load_explicit(&c->seen[bucket], memory_order_relaxed);
        atomic_store_explicit(&c->seen[bucket], false, memory_order_relaxed);
    }
    return count * (0x1p64 / (double)c->threshold);
}

static void paint_vectors(side *s, const double *lower, const double *upper, const double *cost, int threads, census *c)
{
#pragma omp parallel for num_threads(threads_for_lines(s->lines->rows, threads))
    for (int32_t i = 0; i < s->lines->rows; i++) {
        uint64_t colour = mix_bits(cost ? bits_of(cost[i]) + 1 : 2);
        paint(s, i, mix_bits(mix_bits(colour + bits_of(lower[i])) + bits_of(upper[i])), c);
    }
}

static void refine(side *s, const side *across, int threads, census *c)
{
    const csr *a = s->lines;
#pragma omp parallel for num_threads(threads_for_lines(csr_nnz(a) / 2 + a->rows, threads)) schedule(dynamic)
    for (int share = 0; share < SHARES; share++) {
        int32_t end = csr_share_start(a, share + 1, SHARES);
        for (int32_t i = csr_share_start(a, share, SHARES); i < end; i++) {
            uint64_t sum = s->colour[i];
            for (int64_t k = a->start[i]; k < a->start[i + 1]; k++)
                sum += stir(across->colour[a->index[k]] + entry_bits(a, k));
            paint(s, i, mix_bits(sum), c);
        }
    }
}

static bool elect_leaders(side *s, int threads, pool *owner)
{
    int32_t size = s->lines->rows;
    line_table table = {NULL, line_table_mask((int64_t)size + size / 4 + 1), s->colour};
    table.slots = pool_take(owner, (int64_t)table.mask + 1, sizeof *table.slots);
    s->leader = s->leader ? s->leader : POOL_ARRAY(owner, int32_t, size);
    if (!table.slots || !s->leader)
        return false;
    threads = threads_for_lines(size, threads);
    line_table_clear(table, threads);
#pragma omp parallel num_threads(threads)
    {
#pragma omp for
        for (int32_t i = 0; i < size; i++)
            line_table_insert(table, i);
#pragma omp for
        for (int32_t i = 0; i < size; i++)
            s->leader[i] = line_table_find(table, i);
    }
    pool_drop(owner, (void *)table.slots);
    return true;
}

static bool classes_hold(const side *s, int threads)
{
    bool hold = true;
#pragma omp parallel for num_threads(threads_for_lines(s->lines->rows, threads)) reduction(&& : hold)
    for (int32_t i = 0; i < s->lines->rows; i++)
        hold = hold && s->colour[i] == s->colour[s->leader[i]];
    return hold;
}

bool find_classes(const lp_problem *lp, int threads, lp_point room, pool *owner, class_leaders *out)
{
    int64_t lines = (int64_t)lp->rows + lp->cols;
    side rows = {&lp->by_row, (void *)room.y, NULL}, cols = {&lp->by_col, (void *)room.x, NULL};
    census *c = POOL_ZEROS(owner, census, 1);
    if (!c || lines == 0)
        return false;
    c->threshold = UINT64_MAX / (uint64_t)divide_up(lines, SAMPLES);
    paint_vectors(&rows, lp->row_lower, lp->row_upper, NULL, threads, c);
    paint_vectors(&cols, lp->col_lower, lp->col_upper, lp->cost, threads, c);
    double classes = take_census(c);
    bool elected = false;
    for (int round = 1; classes <= MOST_CLASSES * (double)lines; round++) {
        refine(&rows, &cols, threads, c);
        refine(&cols, &rows, threads, c);
        if (elected && classes_hold(&rows, threads) && classes_hold(&cols, threads)) {
            *out = (class_leaders){rows.leader, cols.leader};
            return true;
        }
        if (round == MOST_ROUNDS)
            break;
        double before = classes;
        classes = take_census(c);
        elected = classes <= SAMPLING_NOISE * before && classes <= MOST_CLASSES * (double)lines &&
                  elect_leaders(&rows, threads, owner) && elect_leaders(&cols, threads, owner);
    }
    return false;
}
