/* The bits of floating-point numbers, and what they give faster than libm does. */
#ifndef CANTLE_CORE_BASE_BITS_H
#define CANTLE_CORE_BASE_BITS_H

#include <stdint.h>
#include <string.h>

enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };

static inline uint64_t value_bits(double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline double value_of_bits(uint64_t bits)
{
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline uint64_t magnitude_bits(double value)
{
    return value_bits(value) & INT64_MAX;
}

/* Zeros have 0, and infinities the largest. */
static inline int biased_exponent(double value)
{
    return (int)(magnitude_bits(value) >> FRACTION_BITS);
}

/* Within the range of normal doubles. */
static inline double power_of_two(int exponent)
{
    return value_of_bits((uint64_t)(exponent + EXPONENT_BIAS) << FRACTION_BITS);
}

/* Of the magnitude: exact at powers of two, and linear between them, which is within 0.09. */
static inline double rough_log2(double value)
{
    return (double)(int64_t)magnitude_bits(value) * 0x1p-52 - EXPONENT_BIAS;
}

#endif
