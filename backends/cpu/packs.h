/* A few reals in one register. Packs are filled by plain loads, which most processors do faster than gathers. */
#ifndef CANTLE_BACKENDS_CPU_PACKS_H
#define CANTLE_BACKENDS_CPU_PACKS_H

#include "backends/cpu/prelude.h"

#include "core/ops/layout.h"

/* Filling a wider pack takes more shuffles than its arithmetic saves. */
#if REAL_BITS == 32 || defined(__AVX__)
#define PACK_SIZE 4
#define PACK_OF(element, ...) \
    { \
        element(0, __VA_ARGS__), element(1, __VA_ARGS__), element(2, __VA_ARGS__), element(3, __VA_ARGS__) \
    }
#else
#define PACK_SIZE 2
#define PACK_OF(element, ...) \
    { \
        element(0, __VA_ARGS__), element(1, __VA_ARGS__) \
    }
#endif

typedef real pack __attribute__((vector_size(PACK_SIZE * sizeof(real))));
typedef __typeof__((pack){0} < (pack){0}) pack_mask;

#define ELEMENT_AT(k, array, places) (array)[(places)[k]]
#define GATHER(array, places) ((pack)PACK_OF(ELEMENT_AT, array, places))
#define THE_SAME(k, value) (value)
#define SPREAD(value) ((pack)PACK_OF(THE_SAME, value))

FUNCTION pack load_pack(const real *from)
{
    pack loaded;
    memcpy(&loaded, from, sizeof loaded);
    return loaded;
}

FUNCTION pack pack_where(pack_mask mask, pack a, pack b)
{
    return (pack)((mask & (pack_mask)a) | (~mask & (pack_mask)b));
}

/* fold_term and fold_join, for packs. */
FUNCTION pack pack_term(int fold, pack a, pack x)
{
    if (fold == FOLD_PRODUCT || fold == FOLD_PATTERN)
        return fold == FOLD_PRODUCT ? a * x : x;
    return (pack)((pack_mask)(a * x) & ~(pack_mask)SPREAD((real)-0.0));
}

FUNCTION pack pack_join(int fold, pack a, pack b)
{
    /* NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself */
    return fold == FOLD_LARGEST ? pack_where((b > a) | (b != b), b, a) : a + b;
}

#endif
