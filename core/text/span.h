/* Pieces of text that end with no NUL. Nothing here depends on the locale. */
#ifndef CANTLE_CORE_TEXT_SPAN_H
#define CANTLE_CORE_TEXT_SPAN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct {
    const char *text;
    size_t size;
} span;

/* The arguments of a "%.*s" in a message. */
#define SHOWN(piece) (int)((piece).size < 100 ? (piece).size : 100), (piece).text

static inline span span_of(const char *text)
{
    return (span){text, strlen(text)};
}

static inline span span_between(const char *begin, const char *end)
{
    return (span){begin, (size_t)(end - begin)};
}

/* Spaces, tabs, line ends and the other control characters. */
static inline bool is_blank(char c)
{
    return (unsigned char)c <= ' ';
}

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static inline char lower_case(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

static inline bool span_equals(span a, span b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.text, b.text, a.size) == 0);
}

/* Ignores letter case. */
static inline bool span_is(span piece, const char *word)
{
    for (size_t k = 0; k < piece.size; k++)
        if (!word[k] || lower_case(piece.text[k]) != lower_case(word[k]))
            return false;
    return !word[piece.size];
}

/* Ignores letter case. */
static inline bool span_ends_with(span piece, const char *ending)
{
    size_t size = strlen(ending);
    return piece.size >= size && span_is((span){piece.text + piece.size - size, size}, ending);
}

static inline span span_trimmed(span piece)
{
    while (piece.size > 0 && is_blank(piece.text[0]))
        piece = (span){piece.text + 1, piece.size - 1};
    while (piece.size > 0 && is_blank(piece.text[piece.size - 1]))
        piece.size--;
    return piece;
}

/* Splits the line at *at, which must end in '\n', at its blanks, and moves *at to the next line. Returns the number
 * of fields, of which the first `most` are stored. */
static inline int split_line(const char **at, span *fields, int most)
{
    const char *next = *at;
    for (int count = 0;; count++) {
        for (; is_blank(*next); next++)
            if (*next == '\n') {
                *at = next + 1;
                return count;
            }
        const char *begin = next;
        while (!is_blank(*next))
            next++;
        if (count < most)
            fields[count] = span_between(begin, next);
    }
}

#endif
