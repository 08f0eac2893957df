/* Sets of rows or columns, which are visited in ascending order. */
#ifndef CANTLE_SOLVER_PRESOLVE_BITSET_H
#define CANTLE_SOLVER_PRESOLVE_BITSET_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { WORD_BITS = 64 };

typedef struct {
    uint64_t *words;
    int32_t word_count;
} bitset;

static inline void bitset_add(bitset set, int32_t i)
{
    set.words[(uint32_t)i / WORD_BITS] |= UINT64_C(1) << ((uint32_t)i % WORD_BITS);
}

static inline void bitset_remove(bitset set, int32_t i)
{
    set.words[(uint32_t)i / WORD_BITS] &= ~(UINT64_C(1) << ((uint32_t)i % WORD_BITS));
}

static inline bool bitset_has(bitset set, int32_t i)
{
    return (set.words[(uint32_t)i / WORD_BITS] >> ((uint32_t)i % WORD_BITS)) & 1;
}

/* The least member among some bits of a word. */
static inline int32_t lowest_member(int32_t word, uint64_t bits)
{
    return word * WORD_BITS + __builtin_ctzll(bits);
}

static inline void bitset_clear(bitset set)
{
    memset(set.words, 0, (size_t)set.word_count * sizeof *set.words);
}

static inline void bitset_fill(bitset set, int32_t size)
{
    memset(set.words, 0xff, (size_t)set.word_count * sizeof *set.words);
    if (size % WORD_BITS)
        set.words[size / WORD_BITS] >>= WORD_BITS - size % WORD_BITS;
}

/* Removes and returns the least member, or returns -1. No member may be below `from`. */
static inline int32_t bitset_take(bitset set, int32_t from)
{
    for (int32_t word = from / WORD_BITS; word < set.word_count; word++) {
        uint64_t bits = set.words[word];
        if (bits) {
            set.words[word] = bits & (bits - 1);
            return lowest_member(word, bits);
        }
    }
    return -1;
}

/* The same for up to `most` members. Returns their number. */
static inline int bitset_take_many(bitset set, int32_t from, int most, int32_t *members)
{
    int count = 0;
    while (count < most && (from = bitset_take(set, from)) >= 0)
        members[count++] = from;
    return count;
}

/* Empties a set, to which the loop's body must not add. */
#define DRAIN(i, set) for (int32_t i = bitset_take(set, 0); (i) >= 0; (i) = bitset_take(set, i))

#endif
