/* Text from a file or memory, unpacked, in blocks of whole lines. Every line ends in '\n', whatever the file used, and
 * holds no NUL. A byte-order mark is dropped. */
#ifndef CANTLE_CORE_TEXT_READER_H
#define CANTLE_CORE_TEXT_READER_H

#include "core/text/packing.h"
#include "core/text/split.h"

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
enum { TEXT_BLOCK_BYTES = 1 << 9 }; /* so that short inputs cross the ends of blocks */
#else
enum { TEXT_BLOCK_BYTES = 1 << 21 }; /* also the longest line */
#endif

enum { TEXT_MOST_PIECES = 32 }; /* of a block, for as many threads */

typedef struct {
    char *text, *filled;
    const char *nul; /* the first, which is at `filled` in plain text */
} text_block;

/* Must not move while it is open. */
typedef struct {
    const char *at, *end; /* what is left of the block */
    int64_t line;         /* the lines taken so far, so the number of the one being parsed */
    bool cut_at_blanks;   /* a format sets this to allow lines of any length: a block may then end before any word */
    int64_t blocks;       /* loaded so far */
    int piece_bytes;      /* that a thread parses at a time */
    const char *label;
    cantle_options options;
    cantle_error *error; /* where every call here reports */

    pool memory;
    byte_source source;
    unpacker *unpacked;
    text_block block, ahead;
    const char *ahead_of; /* the place in `block` at which `ahead` begins; NULL unless that has been read */
    cantle_error ahead_failure;
    struct text_piece *pieces; /* with their room, kept from one run of lines to the next */
    bool source_ended;
    uint32_t warned;
} text_reader;

/* Close the reader after a failure too. */
cantle_status text_open(text_reader *reader, text_input input, const member_choice *choice,
                        const cantle_options *options, cantle_error *error);
void text_close(text_reader *reader);
/* Declares one that is closed when its scope ends. */
#define SCOPED_READER(name) __attribute__((cleanup(text_close))) text_reader name = {0}

/* The start of the text, for telling formats apart before anything is taken. It may end within a line. */
span text_head(const text_reader *reader);

/* Loads the next block if this one is used up, which ends the life of its text. At the end, `at` stays at `end`. */
cantle_status text_refill(text_reader *reader);

/* Reads the next block, which leaves this one as it is, so other threads may be parsing it. A failure waits for
 * text_refill to come to that block. */
void text_read_ahead(text_reader *reader);

/* A reader for another thread, of the block from `at` on. It reports nothing, fails at the block's end, and needs no
 * closing. */
text_reader text_excerpt(const text_reader *reader, const char *at);

/* Takes one line, with its '\n'. Its size is 0 at the end. */
cantle_status text_next_line(text_reader *reader, span *line);

/* Reports bad input at the current line, or the damage to a compressed file that caused it. Nothing can be read after
 * that. A NULL reader reports nothing, for parsers that only try. */
#define TEXT_FAIL(reader, ...) (text_describe_failure(reader, __VA_ARGS__), CANTLE_BAD_INPUT)
__attribute__((format(printf, 2, 3), cold)) void text_describe_failure(const text_reader *reader, const char *format,
                                                                       ...);

/* Logs a warning at the current line, unless one of its kind (a format's own number, below 32) came before. */
__attribute__((format(printf, 3, 4))) void text_warn_once(text_reader *reader, int kind, const char *format, ...);

#endif
