/* The kernel dialect in plain C. */
#ifndef CANTLE_BACKENDS_CPU_PRELUDE_H
#define CANTLE_BACKENDS_CPU_PRELUDE_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <tgmath.h>

#if REAL_BITS == 64
typedef double real;
#else
typedef float real;
#endif

#define GLOBAL
#define FUNCTION static inline __attribute__((always_inline))
#define FRESH(address) (*(address))

/* A loop is vectorised best when its loads and stores are unconditional. */
#define READ_IF(needed, place, otherwise) either(needed, place, otherwise)
#define WRITE_IF(needed, place, value) ((place) = (value))

FUNCTION real either(bool first, real a, real b)
{
    return first ? a : b;
}

FUNCTION uint32_t bits_of(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

FUNCTION float float_of(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
