/* The state of the LP format's parser. */
#ifndef CANTLE_SOLVER_LP_FORMATS_LP_READER_H
#define CANTLE_SOLVER_LP_FORMATS_LP_READER_H

#include "solver/lp/formats/draft.h"
#include "solver/lp/formats/lp_lexer.h"
#include "solver/lp/formats/lp_names.h"

typedef struct lp_piece lp_piece;
typedef struct lp_crew lp_crew;

typedef struct {
    model_draft draft;
    lp_lexer lexer;
    lp_doubts doubts;
    const lp_token *token; /* the next one to use */
    quadratic_draft quadratic;
    bool in_objective;
    lp_section section; /* after the objective */
    bool joins_last_row;
    int64_t names_before_row; /* the bytes in the table of row names */

    lp_crew *crew;   /* the threads that read ahead for this parser, or NULL */
    lp_piece *piece; /* NULL unless this is the parser of one of those */
} lp_reader;

/* Reads the section's statements, or the objective's terms, up to a heading or a token at or past `end`. False if they
 * are at fault, or cannot be added to those before them without knowing these. */
bool lp_read_piece(lp_reader *lp, const char *end);

/* The name of a row with no label: R1, R2 and so on. `room` has LP_MADE_NAME_BYTES. */
enum { LP_MADE_NAME_BYTES = 40 };
span lp_make_row_name(int32_t row, char *room);

/* lp_brackets.c. The quadratic terms of an LP file's objective, as in [ 2 x ^ 2 + 6 x * y ] / 2. */
/* From the opening bracket, which is the lexer's token, to the token after the divisor. All terms are multiplied by
 * `factor`. */
cantle_status lp_read_brackets(lp_lexer *lexer, lp_doubts *doubts, double factor, quadratic_draft *terms);

/* lp_pieces.c. Reading an LP file on several threads. Each guesses where a statement begins, and runs the parser from
 * there into a small model of its own. When the file's own parser comes to the very token at which a piece began, it
 * adopts that model and goes on behind it. It reads by itself whatever was guessed wrongly or calls for a message. */
/* Gives the parser a crew, unless it is to use one thread. */
cantle_status lp_crew_create(lp_reader *lp);
/* Accepts NULL. */
void lp_crew_destroy(lp_crew *crew);
/* Forgets what was read ahead, at a new section. Accepts NULL. */
void lp_crew_restart(lp_crew *crew);

/* Between two statements of a parser that has a crew. */
cantle_status lp_adopt_pieces(lp_reader *lp);

/* For a piece's parser, whose token has just named a new column. */
cantle_status lp_note_column(lp_reader *lp, name_key key, bool in_term);
/* The same for a row with no label. Its name is left empty. */
void lp_note_unnamed_row(lp_reader *lp);

#endif
