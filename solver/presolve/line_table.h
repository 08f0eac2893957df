/* Finds the least line that has a given hash. Threads may fill it in any order and get the same answers. */
#ifndef CANTLE_SOLVER_PRESOLVE_LINE_TABLE_H
#define CANTLE_SOLVER_PRESOLVE_LINE_TABLE_H

#include <stdatomic.h>
#include <stdint.h>

enum { NO_LINE = -1 };

/* Open addressing. */
typedef struct {
    _Atomic int32_t *slots;
    uint64_t mask;
    const uint64_t *hash; /* of each line */
} line_table;

/* The mask of a table with at least this many slots. */
static inline uint64_t line_table_mask(int64_t slots)
{
    uint64_t mask = 0;
    while (mask + 1 < (uint64_t)slots)
        mask = 2 * mask + 1;
    return mask;
}

static inline void line_table_clear(line_table table, int threads)
{
#pragma omp parallel for num_threads(threads)
    for (uint64_t slot = 0; slot <= table.mask; slot++)
        atomic_init(&table.slots[slot], NO_LINE);
}

/* Returns the line that lost its place to a lesser one with the same hash, or NO_LINE. */
static inline int32_t line_table_insert(line_table table, int32_t i)
{
    for (uint64_t slot = table.hash[i] & table.mask;;) {
        int32_t held = atomic_load_explicit(&table.slots[slot], memory_order_relaxed);
        if (held != NO_LINE && table.hash[held] != table.hash[i])
            slot = (slot + 1) & table.mask;
        else if (held != NO_LINE && held < i)
            return i;
        else if (atomic_compare_exchange_weak(&table.slots[slot], &held, i))
            return held;
    }
}

static inline int32_t line_table_find(line_table table, int32_t i)
{
    for (uint64_t slot = table.hash[i] & table.mask;; slot = (slot + 1) & table.mask) {
        int32_t held = atomic_load_explicit(&table.slots[slot], memory_order_relaxed);
        if (held == NO_LINE || table.hash[held] == table.hash[i])
            return held;
    }
}

#endif
