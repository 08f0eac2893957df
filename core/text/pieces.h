/* Parsing a run of like lines on several threads: each turns a piece of the block into records, and the calling
 * thread applies those in order, so the result is the same at any thread count. */
#ifndef CANTLE_CORE_TEXT_PIECES_H
#define CANTLE_CORE_TEXT_PIECES_H

#include "core/text/reader.h"

typedef struct {
    const char *at, *end; /* whole lines, not yet parsed */
    int32_t lines;        /* parsed so far */
    void *records;        /* with room for one from every line that is not shorter than `shortest_line` */
    int32_t count;
} text_piece;

typedef struct {
    size_t record_size;
    int shortest_line; /* that gives a record, with its line end */
    /* Runs on any thread. Stops before the first line that it cannot take, such as a heading or a fault. */
    void (*parse)(const void *state, text_piece *piece);
    /* The reader's line is the one before the piece. */
    cantle_status (*apply)(void *state, const text_piece *piece);
} piece_parser;

/* Takes lines until the text ends or the parser stops. The caller then takes the line in question by itself, and can
 * report it with its number. */
cantle_status text_parse_pieces(text_reader *reader, const piece_parser *parser, void *state);

#endif
