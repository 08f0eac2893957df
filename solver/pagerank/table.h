/* The lines of an edge list or a file about nodes: fields between tabs, commas, semicolons or blanks, perhaps quoted.
 */
#ifndef CANTLE_SOLVER_PAGERANK_TABLE_H
#define CANTLE_SOLVER_PAGERANK_TABLE_H

#include "core/text/reader.h"

enum { TABLE_FIELDS = 16 }; /* that are kept of a line */

typedef struct {
    text_reader text;
    bool holds_text;   /* so '#' begins no remark */
    bool ends_in_text; /* the second field is the rest of the line */
    char separator;    /* 0 until a line shows it; ' ' for any blanks */
    int count;         /* of the line's fields; 0 at the end */
    int width;         /* the first line's count */
    span line;
    span field[TABLE_FIELDS];
} table;

/* Close `text` after a failure too. */
cantle_status table_open(table *in, const char *path, const cantle_options *options, cantle_error *error);

/* Takes the next line that is neither a comment nor without any field. */
cantle_status table_next(table *in);

/* Whether the next such line begins with two numbers. Takes nothing. */
bool table_has_numbers_next(const table *in);

bool is_number(span word);
/* Whether it holds a '#' between blanks. */
bool has_remark(span word);
/* Whether it is one of the usual headings of a column of nodes. */
bool is_heading(span word);

/* Reads a field as a finite number from 0 on. */
cantle_status table_weight(const table *in, int field, double *out);

#endif
