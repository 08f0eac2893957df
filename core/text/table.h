/* Lines of fields between tabs, commas, semicolons or blanks, perhaps quoted. */
#ifndef CANTLE_CORE_TEXT_TABLE_H
#define CANTLE_CORE_TEXT_TABLE_H

#include "core/text/reader.h"

enum { TABLE_FIELDS = 256, TABLE_TIGHT_COMMENTS = 64 }; /* that are kept */

#define TABLE_USUAL_MARKS "#%"

/* A comment with no blank after its mark, which may be a line of fields whose first begins with that character. */
typedef struct {
    span line; /* a copy, which may be split */
    int64_t number;
    bool is_leading; /* no line of fields came before it */
} tight_comment;

typedef struct {
    text_reader text;
    const char *marks; /* the characters that begin a comment; NULL for the usual ones, whose remarks are limited */
    bool needs_blank;  /* only a mark with a blank after it begins a comment */
    bool holds_text;   /* so a mark begins no remark */
    bool ends_in_text; /* the second field is the rest of the line */
    char separator;    /* 0 until a line shows it; ' ' for any blanks */
    int count;         /* of the line's fields; 0 at the end */
    int width;         /* the first line's count */
    span line;
    span field[TABLE_FIELDS];
    int tight_count;
    tight_comment tight[TABLE_TIGHT_COMMENTS]; /* the first ones, until `text` is closed */
} table;

static inline void table_close(table *in)
{
    text_close(&in->text);
}

/* Closes a table when its scope ends, as is needed after a failure too. */
#define SCOPED_TABLE __attribute__((cleanup(table_close))) table

cantle_status table_open(table *in, const char *path, const cantle_options *options, cantle_error *error);

/* Takes the next line that is neither a comment nor without any field. */
cantle_status table_next(table *in);

/* Makes `line` the current one. Quoted fields are written to. */
void table_split(table *in, span line);

/* Whether the next line has numbers in these two fields. Takes nothing. */
bool table_has_numbers_next(const table *in, int first, int second);

bool is_number(span word);
bool is_usual_mark(char c);
/* Cuts off a remark, which begins with `mark` between blanks. */
span without_remark(span line, char mark);

/* Reads a field as a finite number from 0 on. */
cantle_status table_weight(const table *in, int field, double *out);

#endif
