#include "core/base/digits.h"

#include "core/base/bits.h"
#include "core/base/portable.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_FIVES_IN_PAIR = 32, /* 5^32 times a mantissa fits in 128 */
    LEAST_PLAIN_EXPONENT = -4
};

/* mantissa x 2^twos x 10^tens, rounded to the nearest whole number, and to the even one of two. That is below 2^63, and
 * `tens` is from 0 to twice EXACT_POWER_OF_FIVE. */
static uint64_t scale_and_round(uint64_t mantissa, int twos, int tens)
{
    int first = tens < EXACT_POWER_OF_FIVE ? tens : EXACT_POWER_OF_FIVE, shift = -(twos + tens);
    __uint128_t product = (__uint128_t)mantissa * power_of_five(first);
    uint64_t factor = power_of_five(tens - first);
    if (tens <= MOST_FIVES_IN_PAIR) {
        product *= factor;
    } else { /* of the lowest 64 bits it only matters whether any is set */
        __uint128_t low = (__uint128_t)(uint64_t)product * factor;
        product = ((product >> 64) * factor + (low >> 64)) | ((uint64_t)low != 0);
        shift -= 64;
    }
    if (shift <= 0)
        return (uint64_t)(product << -shift);
    uint64_t whole = (uint64_t)(product >> shift);
    __uint128_t rest = product << (128 - shift), half = (__uint128_t)1 << 127;
    return whole + (rest > half || (rest == half && whole % 2));
}

/* The magnitude is about *leading x 10^(*exponent - digits + 1). False where it is too large or too small for that. */
static bool round_to_digits(double magnitude, int digits, uint64_t *leading, int *exponent)
{
    uint64_t bits = value_bits(magnitude), one = UINT64_C(1) << FRACTION_BITS;
    int twos = (int)(bits >> FRACTION_BITS) - EXPONENT_BIAS;
    for (*exponent = twos * 78913 >> 18;; ++*exponent) { /* from floor(twos log10(2)), which is never too large */
        int tens = digits - 1 - *exponent;
        if (tens < 0 || tens > 2 * EXACT_POWER_OF_FIVE)
            return false;
        *leading = scale_and_round((bits & (one - 1)) | one, twos - FRACTION_BITS, tens);
        if (*leading < power_of_five(digits) << digits)
            return true;
    }
}

static char *format_with_printf(double magnitude, int digits, char *to)
{
    char text[4 * DIGITS_TEXT_BYTES];
    snprintf(text, sizeof text, "%.*g", digits, magnitude);
    for (const char *at = text; *at; at++)
        if (strchr("0123456789e+-", *at))
            *to++ = *at;
        else if (at > text && at[-1] >= '0' && at[-1] <= '9') /* the locale's decimal mark may take several bytes */
            *to++ = '.';
    return to;
}

/* Fills `text` from its end, in two halves that the processor works on side by side. */
static void spell(uint64_t number, char text[ROUND_TRIP_DIGITS])
{
    uint32_t high = (uint32_t)(number / 100000000), low = (uint32_t)(number % 100000000);
    for (int k = 8; k > 0; k--, high /= 10, low /= 10) {
        text[k] = (char)('0' + high % 10);
        text[k + 8] = (char)('0' + low % 10);
    }
    text[0] = (char)('0' + high);
}

char *format_digits(double value, int digits, char *to)
{
    uint64_t leading = 0;
    int exponent = 0;
    if (value == 0)
        return append_bytes(to, "0", 1);
    if (value < 0)
        *to++ = '-';
    if (!isfinite(value))
        return append_bytes(to, isnan(value) ? "nan" : "inf", 3);
    if (!round_to_digits(fabs(value), digits, &leading, &exponent))
        return format_with_printf(fabs(value), digits, to);
    char text[ROUND_TRIP_DIGITS];
    spell(leading, text);
    const char *first = text + ROUND_TRIP_DIGITS - digits;
    int count = digits, whole = exponent < LEAST_PLAIN_EXPONENT ? 1 : exponent + 1;
    while (count > 1 && first[count - 1] == '0')
        count--;
    if (whole <= 0)
        return append_bytes(append_bytes(to, "0.000", (size_t)(2 - whole)), first, (size_t)count);
    to = append_bytes(to, first, (size_t)whole);
    if (count > whole)
        to = append_bytes(append_bytes(to, ".", 1), first + whole, (size_t)(count - whole));
    if (exponent >= LEAST_PLAIN_EXPONENT)
        return to;
    return append_bytes(to, (char[]){'e', '-', (char)('0' - exponent / 10), (char)('0' - exponent % 10)}, 4);
}
