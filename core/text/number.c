#include "core/text/number.h"

#include "core/base/bits.h"
#include "core/base/digits.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    EXACT_DIGITS = 19,         /* fit in 64 bits */
    EXACT_POWER_OF_TEN = 22,   /* fits in a double */
    EXPONENT_CEILING = 100000, /* far outside the range of a double */
};

static const double powers_of_ten[EXACT_POWER_OF_TEN + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                             1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                             1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* digits x 10^exponent in whole numbers, so that the conversion to double is the only rounding. Several times as fast
 * as strtod on the 17 digits that modelling tools write. */
static double scale_exactly(uint64_t digits, int exponent)
{
    if (exponent >= 0)
        return (double)((__uint128_t)digits * power_of_five(exponent)) * power_of_two(exponent);
    uint64_t divisor = power_of_five(-exponent);
    int shift = 62 + __builtin_clzll(digits) - __builtin_clzll(divisor); /* leaves a quotient of 62 or 63 bits */
    __uint128_t dividend = (__uint128_t)digits << shift;
    uint64_t quotient = (uint64_t)(dividend / divisor);
    bool inexact = (__uint128_t)quotient * divisor != dividend;
    return (double)(int64_t)(quotient | inexact) * power_of_two(exponent - shift);
}

/* strtod is given no decimal point, the one thing that it takes from the locale. */
__attribute__((noinline)) static double scale_with_strtod(span mantissa, int exponent)
{
    char text[NUMBER_MOST_DIGITS + NUMBER_TEXT_BYTES], *to = text;
    for (size_t k = 0; k < mantissa.size; k++)
        if (is_digit(mantissa.text[k]))
            *to++ = mantissa.text[k];
    snprintf(to, NUMBER_TEXT_BYTES, "e%d", exponent);
    return strtod(text, NULL);
}

static const char *take_digits(const char *at, const char *end, uint64_t *digits)
{
    uint64_t sum = *digits;
    for (; at < end && is_digit(*at); at++)
        sum = 10 * sum + (uint64_t)(*at - '0');
    *digits = sum;
    return at;
}

static bool parse_exponent(const char *at, const char *end, int *exponent)
{
    if (lower_case(*at) != 'e' && lower_case(*at) != 'd')
        return false;
    bool negative = ++at < end && *at == '-';
    int64_t size = 0;
    if (negative && ++at < end && *at == '+')
        return false;
    if (!parse_count(span_between(at, end), &size))
        return false;
    size = size < EXPONENT_CEILING ? size : EXPONENT_CEILING;
    *exponent = (int)(negative ? -size : size);
    return true;
}

static bool digits_fit(span mantissa, int count)
{
    for (size_t k = 0; count > EXACT_DIGITS && (mantissa.text[k] == '0' || mantissa.text[k] == '.'); k++)
        count -= mantissa.text[k] == '0';
    return count <= EXACT_DIGITS;
}

static bool parse_magnitude(const char *begin, const char *end, double *out)
{
    uint64_t digits = 0;
    const char *point = take_digits(begin, end, &digits), *at = point;
    int decimals = 0, exponent = 0;
    if (at < end && *at == '.') {
        at = take_digits(point + 1, end, &digits);
        decimals = (int)(at - point - 1);
    }
    int count = (int)(point - begin) + decimals;
    if (count == 0) {
        *out = INFINITY;
        return span_is(span_between(begin, end), "inf") || span_is(span_between(begin, end), "infinity");
    }
    if (at == end && decimals == 0 && count < EXACT_DIGITS) { /* a whole number, as most are */
        *out = (double)(int64_t)digits;
        return true;
    }
    if (count > NUMBER_MOST_DIGITS || (at < end && !parse_exponent(at, end, &exponent)))
        return false;
    exponent -= decimals;
    if (!digits_fit(span_between(begin, at), count) || abs(exponent) > EXACT_POWER_OF_FIVE)
        *out = scale_with_strtod(span_between(begin, at), exponent);
    else if (digits == 0)
        *out = 0;
    else if (digits >> 53 || abs(exponent) > EXACT_POWER_OF_TEN)
        *out = scale_exactly(digits, exponent);
    else
        *out = exponent < 0 ? (double)digits / powers_of_ten[-exponent] : (double)digits * powers_of_ten[exponent];
    return true;
}

bool parse_real(span text, double *out)
{
    if (text.size == 0)
        return false;
    bool negative = text.text[0] == '-';
    if (text.size == 1U + negative && is_digit(text.text[negative])) { /* such as the many 1 and -1 */
        *out = (negative ? -1.0 : 1.0) * (text.text[negative] - '0');
        return true;
    }
    if (!parse_magnitude(text.text + (negative || text.text[0] == '+'), text.text + text.size, out))
        return false;
    *out = negative ? -*out : *out;
    return true;
}

bool parse_count(span text, int64_t *out)
{
    size_t first = text.size > 0 && text.text[0] == '+';
    int64_t count = 0;
    for (size_t k = first; k < text.size; k++) {
        if (!is_digit(text.text[k]))
            return false;
        count = count < INT64_MAX / 10 ? 10 * count + (text.text[k] - '0') : INT64_MAX;
    }
    *out = count;
    return text.size > first;
}

const char *number_fault(span text)
{
    double value = 0;
    if (parse_real(text, &value))
        return "is infinite, and must be finite here";
    if (span_ends_with(text, "nan"))
        return "is NaN, not a number";
    if (text.size > 0 && memchr(text.text, ',', text.size))
        return "is not a number: write a decimal point, and no comma";
    return text.size > NUMBER_MOST_DIGITS ? "is too long for a number" : "is not a number";
}

/* Writes digits / 10^decimals. */
static char *format_decimal(uint64_t digits, int decimals, char *to)
{
    char backwards[NUMBER_TEXT_BYTES];
    int count = 0;
    for (; digits > 0 || count <= decimals; digits /= 10)
        backwards[count++] = (char)('0' + digits % 10);
    while (count > 0) {
        if (count == decimals)
            *to++ = '.';
        *to++ = backwards[--count];
    }
    return to;
}

char *format_count(int64_t count, char *to)
{
    return format_decimal((uint64_t)count, 0, to);
}

char *format_real(double value, char *to)
{
    double magnitude = fabs(value), read_back = 0;
    if (value < 0)
        *to++ = '-';
    for (int decimals = 0; decimals < 10 && magnitude * powers_of_ten[decimals] < 1e15; decimals++) {
        double digits = rint(magnitude * powers_of_ten[decimals]);
        if (digits / powers_of_ten[decimals] == magnitude)
            return format_decimal((uint64_t)digits, decimals, to);
    }
    char *end = format_digits(magnitude, 15, to);
    if (parse_real(span_between(to, end), &read_back) && read_back == magnitude)
        return end;
    return format_digits(magnitude, ROUND_TRIP_DIGITS, to);
}
