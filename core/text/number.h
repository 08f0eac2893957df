/* Numbers to and from text, with a decimal point in every locale. */
#ifndef CANTLE_CORE_TEXT_NUMBER_H
#define CANTLE_CORE_TEXT_NUMBER_H

#include "core/text/span.h"

#include <stdint.h>

enum { NUMBER_MOST_DIGITS = 1100, NUMBER_TEXT_BYTES = 32 };

/* Reads all of `text` as the nearest double: a decimal with an optional E or D exponent, or "inf" or "infinity".
 * Too large a magnitude becomes infinite. False for anything else, NaN included. */
bool parse_real(span text, double *out);

/* Reads all of `text` as digits after an optional '+'. Too large a number becomes INT64_MAX. */
bool parse_count(span text, int64_t *out);

/* Why a text that is no finite number was refused: words to follow it in a message. */
const char *number_fault(span text);

/* These write at most NUMBER_TEXT_BYTES, with no NUL, and return the end. A real is finite and reads back exactly. */
char *format_real(double value, char *to);
char *format_count(int64_t count, char *to);

#endif
