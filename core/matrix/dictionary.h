/* A matrix's commonest values, so that one byte can stand for each. */
#ifndef CANTLE_CORE_MATRIX_DICTIONARY_H
#define CANTLE_CORE_MATRIX_DICTIONARY_H

#include "core/base/bits.h"
#include "core/ops/layout.h"

enum { DICTIONARY_SLOT_BITS = 13, DICTIONARY_SLOTS = 1 << DICTIONARY_SLOT_BITS, NO_CODE = -1 };

typedef struct {
    double values[DICTIONARY_SIZE];
    int16_t slots[DICTIONARY_SLOTS]; /* a code or NO_CODE, placed by hash; nearly all are empty */
} dictionary;

/* Looks at a sample, so a rare value may be missed. */
void dictionary_build(dictionary *table, const double *values, int64_t count);

static inline int dictionary_slot(double value)
{
    uint64_t bits = value_bits(value);
    return (int)((bits ^ bits >> 32) * 0x9e3779b97f4a7c15U >> (64 - DICTIONARY_SLOT_BITS));
}

static inline int dictionary_code(const dictionary *table, double value)
{
    int slot = dictionary_slot(value);
    while (table->slots[slot] != NO_CODE && value_bits(table->values[table->slots[slot]]) != value_bits(value))
        slot = (slot + 1) % DICTIONARY_SLOTS;
    return table->slots[slot];
}

#endif
