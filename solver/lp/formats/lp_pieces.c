#include "solver/lp/formats/lp_reader.h"

#include "core/base/error.h"
#include "core/base/parallel.h"

#include <stdlib.h>

enum {
    FIRST_COLUMNS = 1 << 13,
    LEAST_PIECES = 4, /* fewer are done before more threads have started */
    LOOK_AHEAD = 16,  /* the columns between fetching from memory and using what was fetched */
    /* The file's parser reads this share of a piece by itself at the end of a block, where a statement may be cut off,
     */
    TAIL_SHARE = 64,
    /* and a statement for so many of a piece's bytes at the start of a section, which may be short. */
    BYTES_PER_FIRST_STATEMENT = 1024
};

/* Where a piece first names one of its columns. */
typedef struct {
    name_key key;
    int32_t col, line, rows;
    bool in_term, needs_check;
} sighting;

struct lp_piece {
    const char *begin, *end;
    text_reader text;
    cantle_model model; /* owns the arrays, which serve one piece after another */
    lp_reader parser;
    sighting *sightings; /* of every column, and later only of those that the file's model lacked */
    int32_t *numbers;    /* of its columns in the file's model, or NAME_UNKNOWN */
    int32_t capacity, unknown;
    lp_token first;
    bool is_sound, has_unnamed_rows;
    int64_t first_row, first_entry; /* in the file's model */
};

struct lp_crew {
    int threads, count, next;
    int64_t statements; /* of this section */
    int64_t block;      /* that the pieces are from */
    const char *end;    /* of what the pieces cover */
    lp_piece *pieces;   /* TEXT_MOST_PIECES, from their first use on */
    pool memory;
};

cantle_status lp_crew_create(lp_reader *lp)
{
    int threads = options_threads(&lp->draft.text->options);
    if (threads == 1)
        return CANTLE_OK;
    lp->crew = calloc(1, sizeof *lp->crew);
    if (!lp->crew)
        return draft_out_of_memory(&lp->draft);
    lp->crew->threads = threads;
    return CANTLE_OK;
}

void lp_crew_destroy(lp_crew *crew)
{
    if (!crew)
        return;
    for (int k = 0; crew->pieces && k < TEXT_MOST_PIECES; k++)
        pool_release(&crew->pieces[k].model.memory);
    pool_release(&crew->memory);
    free(crew);
}

void lp_crew_restart(lp_crew *crew)
{
    if (crew)
        crew->statements = crew->block = 0;
}

cantle_status lp_note_column(lp_reader *lp, name_key key, bool in_term)
{
    lp_piece *piece = lp->piece;
    int32_t col = lp->draft.cols.count - 1;
    if (col == piece->capacity) {
        pool *owner = &piece->model.memory;
        piece->capacity = 2 * col + FIRST_COLUMNS;
        piece->sightings = pool_resize(owner, piece->sightings, piece->capacity, sizeof *piece->sightings);
        piece->numbers = pool_resize(owner, piece->numbers, piece->capacity, sizeof *piece->numbers);
        if (owner->failed)
            return CANTLE_NO_MEMORY;
    }
    piece->sightings[col] = (sighting){key, col, (int32_t)piece->text.line, lp->draft.rows.count, .in_term = in_term};
    return CANTLE_OK;
}

void lp_note_unnamed_row(lp_reader *lp)
{
    lp->piece->has_unnamed_rows = true;
}

/* These return the blank before what is likely to begin a statement, at or after `at`, or else NULL. */
static const char *find_line_end(const char *at, const char *end)
{
    return memchr(at, '\n', (size_t)(end - at));
}

static const char *find_term(const char *at, const char *end)
{
    for (const char *blanks = NULL; at < end; at++) {
        if (blanks && (*at == '+' || *at == '-'))
            return blanks;
        blanks = !is_blank(*at) ? NULL : blanks || is_blank(at[-1]) ? blanks : at;
    }
    return NULL;
}

/* The second half of a two-sided row follows a comment, and belongs with the first. */
static const char *find_row(const char *at, const char *end)
{
    for (bool after_relation = false; end - at > 1; at++) {
        if (*at == '\n' && after_relation && at[1] != '\\')
            return at;
        after_relation = *at != '\n' && (after_relation || (*at >= '<' && *at <= '>'));
    }
    return NULL;
}

static const char *guess_start(const lp_reader *lp, const char *at, const char *end)
{
    return (lp->in_objective ? find_term : lp->section <= LP_EXTRA_ROWS ? find_row : find_line_end)(at, end);
}

/* Fills `cuts`, and returns how many pieces lie between them. */
static int find_cuts(const lp_reader *lp, const char **cuts)
{
    const text_reader *text = lp->draft.text;
    int64_t size = text->piece_bytes;
    int count = 0;
    cuts[0] = text->at;
    if (text->end - text->at < LEAST_PIECES * size)
        return 0;
    for (const char *last = text->end - size / TAIL_SHARE - 1; count < TEXT_MOST_PIECES && cuts[count] < last; count++)
        if (!(cuts[count + 1] = guess_start(lp, cuts[count] + min_int(size, last - cuts[count]), text->end)))
            break;
    return count;
}

static void begin_piece(lp_piece *piece, const lp_reader *file)
{
    lp_reader *lp = &piece->parser;
    model_draft draft = lp->piece ? lp->draft : draft_begin(&piece->text, &piece->model, IMPORT_BY_ROWS);
    draft_empty(&draft);
    piece->text = text_excerpt(file->draft.text, piece->begin);
    piece->has_unnamed_rows = false;
    *lp = (lp_reader){.draft = draft,
                      .lexer = {.draft = &lp->draft, .has_begun = true},
                      .token = &lp->lexer.token,
                      .in_objective = file->in_objective,
                      .section = file->section,
                      .piece = piece};
}

static void look_up_columns(lp_piece *piece, const name_table *known)
{
    sighting *seen = piece->sightings;
    piece->unknown = 0;
    for (int32_t k = -2 * LOOK_AHEAD, count = piece->parser.draft.cols.count; k < count; k++) {
        if (k + 2 * LOOK_AHEAD < count)
            names_prefetch_slot(known, seen[k + 2 * LOOK_AHEAD].key);
        if (k + LOOK_AHEAD >= 0 && k + LOOK_AHEAD < count)
            names_prefetch_entry(known, seen[k + LOOK_AHEAD].key);
        if (k < 0 || (piece->numbers[k] = names_find(known, seen[k].key)) != NAME_UNKNOWN)
            continue;
        seen[k].needs_check = !lp_is_plain_name(seen[k].key.name, seen[k].in_term);
        seen[piece->unknown++] = seen[k];
    }
}

/* The first piece goes on from the file's token. Lines are counted from that of a piece's first token. */
static bool parse_piece(lp_piece *piece, const lp_reader *file, bool is_first)
{
    lp_reader *lp = &piece->parser;
    if (piece->model.memory.failed)
        return false;
    begin_piece(piece, file);
    if (is_first)
        lp->lexer.token = *file->token;
    else if (lp_advance(&lp->lexer) != CANTLE_OK)
        return false;
    piece->first = *lp->token;
    piece->text.line = 0;
    if (piece->first.follows_other_side_comment || !lp_read_piece(lp, piece->end) || piece->text.warned ||
        piece->text.at >= file->draft.text->end)
        return false;
    look_up_columns(piece, &file->draft.cols.names);
    return true;
}

static void parse_pieces(const lp_reader *lp, lp_crew *crew)
{
    text_reader *text = lp->draft.text;
    const char *cuts[TEXT_MOST_PIECES + 1];
    int count = find_cuts(lp, cuts);
    if (count > 1 && !crew->pieces)
        crew->pieces = POOL_ZEROS(&crew->memory, lp_piece, TEXT_MOST_PIECES);
    crew->count = count > 1 && crew->pieces ? count : 0;
    crew->next = 0;
    crew->block = text->blocks;
    crew->end = crew->count == TEXT_MOST_PIECES ? cuts[count] : text->end;
    if (crew->count == 0)
        return;
#pragma omp parallel num_threads(crew->threads)
    {
#pragma omp master
        text_read_ahead(text);
#pragma omp for schedule(dynamic) nowait
        for (int k = 0; k < count; k++) {
            lp_piece *piece = &crew->pieces[k];
            piece->begin = cuts[k];
            piece->end = cuts[k + 1];
            piece->is_sound = parse_piece(piece, lp, k == 0);
        }
    }
}

static bool begins_here(const lp_piece *piece, const lp_token *token)
{
    const lp_token *first = &piece->first;
    return first->text.text == token->text.text && first->starts_line == token->starts_line &&
           first->is_indented == token->is_indented && !token->follows_other_side_comment;
}

NAMES_PREFETCH fetch_ahead(const lp_piece *piece, const name_table *known, int32_t k)
{
    if (k + LOOK_AHEAD < piece->unknown) {
        names_prefetch_slot(known, piece->sightings[k + LOOK_AHEAD].key);
        __builtin_prefetch(piece->sightings[k + LOOK_AHEAD].key.name.text);
    }
}

/* Whether it gives no column a second cost or bound, not even one that the pieces before it have added. */
static bool fits_in(const lp_piece *piece, const model_draft *draft)
{
    const model_draft *own = &piece->parser.draft;
    if ((int64_t)draft->rows.count + own->rows.count >= CSR_MAX_DIMENSION ||
        (int64_t)draft->cols.count + own->cols.count >= CSR_MAX_DIMENSION)
        return false;
    if (own->rows.count > 0)
        return true;
    for (int32_t k = 0; k < piece->unknown; k++) {
        fetch_ahead(piece, &draft->cols.names, k);
        piece->numbers[piece->sightings[k].col] = names_find(&draft->cols.names, piece->sightings[k].key);
    }
    for (int32_t k = 0; k < own->cols.count; k++)
        if (piece->numbers[k] != NAME_UNKNOWN && (draft->cols.flags[piece->numbers[k]] & own->cols.flags[k] &
                                                  (COLUMN_HAS_COST | COLUMN_HAS_LOWER | COLUMN_HAS_UPPER)))
            return false;
    return true;
}

static cantle_status adopt_columns(lp_reader *lp, const lp_piece *piece)
{
    model_draft *draft = &lp->draft;
    int64_t line = draft->text->line;
    if (!names_reserve(&draft->cols.names, piece->unknown, 0, lp->crew->threads))
        return draft_out_of_memory(draft);
    for (int32_t k = 0; k < piece->unknown; k++) {
        const sighting *seen = &piece->sightings[k];
        int32_t known = draft->cols.count;
        fetch_ahead(piece, &draft->cols.names, k);
        TRY(draft_column(draft, seen->key, &piece->numbers[seen->col]));
        if (draft->cols.count == known || !seen->needs_check)
            continue;
        draft->text->line = line + seen->line;
        TRY(lp_check_new_column(&lp->doubts, draft, seen->key.name, seen->in_term, draft->rows.count + seen->rows));
    }
    draft->text->line = line + piece->text.line;
    return CANTLE_OK;
}

static void adopt_costs_and_bounds(const draft_axis *cols, const lp_piece *piece)
{
    const draft_axis *own = &piece->parser.draft.cols;
    for (int32_t k = 0; k < own->count; k++) {
        int32_t col = piece->numbers[k];
        cols->flags[col] |= own->flags[k];
        if (own->flags[k] & COLUMN_HAS_COST)
            cols->cost[col] = own->cost[k];
        if (own->flags[k] & COLUMN_HAS_LOWER)
            cols->lower[col] = own->lower[k];
        if (own->flags[k] & COLUMN_HAS_UPPER)
            cols->upper[col] = own->upper[k];
    }
}

static bool adopt_row_names(draft_axis *rows, const lp_piece *piece)
{
    const name_table *own = &piece->parser.draft.rows.names;
    if (!piece->has_unnamed_rows)
        return names_append_all(&rows->names, own);
    char room[LP_MADE_NAME_BYTES];
    int64_t offset = 0;
    for (int32_t k = 0; k < own->count; k++) {
        span name = names_next(own, &offset);
        if (!names_append(&rows->names, name.size ? name : lp_make_row_name(rows->count + k, room), 0))
            return false;
    }
    return true;
}

/* Only makes room for the rows: copy_rows fills it. */
static cantle_status adopt_rows(model_draft *draft, lp_piece *piece)
{
    const model_draft *own = &piece->parser.draft;
    TRY(draft_reserve(draft, &draft->rows, draft->rows.count + own->rows.count, draft->nnz + own->nnz));
    if (!adopt_row_names(&draft->rows, piece))
        return draft_out_of_memory(draft);
    piece->first_row = draft->rows.count;
    piece->first_entry = draft->nnz;
    draft->rows.count += own->rows.count;
    draft->nnz += own->nnz;
    return CANTLE_OK;
}

static void copy_rows(const model_draft *draft, const lp_piece *piece)
{
    const model_draft *own = &piece->parser.draft;
    for (int32_t k = 0; k < own->rows.count; k++) {
        int32_t row = (int32_t)piece->first_row + k;
        draft_set_defaults(&draft->rows, row, own->rows.lower[k], piece->first_entry + own->rows.start[k]);
        draft->rows.upper[row] = own->rows.upper[k];
    }
    for (int64_t k = 0; k < own->nnz; k++) {
        draft->index[piece->first_entry + k] = piece->numbers[own->index[k]];
        draft->value[piece->first_entry + k] = own->value[k];
    }
}

static cantle_status adopt_piece(lp_reader *lp, lp_piece *piece)
{
    TRY(adopt_columns(lp, piece));
    if (piece->parser.draft.rows.count > 0)
        TRY(adopt_rows(&lp->draft, piece));
    else
        adopt_costs_and_bounds(&lp->draft.cols, piece);
    lp->lexer.token = *piece->parser.token;
    lp->draft.text->at = piece->text.at;
    return CANTLE_OK;
}

static bool is_behind(const lp_piece *piece, const lp_token *token)
{
    return !piece->is_sound || piece->first.text.text < token->text.text;
}

cantle_status lp_adopt_pieces(lp_reader *lp)
{
    lp_crew *crew = lp->crew;
    const text_reader *text = lp->draft.text;
    if (crew->statements++ < text->piece_bytes / BYTES_PER_FIRST_STATEMENT || lp->token->kind == TOKEN_END)
        return CANTLE_OK;
    if (crew->block != text->blocks || lp->token->text.text >= crew->end)
        parse_pieces(lp, crew);
    while (crew->next < crew->count && is_behind(&crew->pieces[crew->next], lp->token))
        crew->next++;
    int first = crew->next, rows = lp->draft.rows.count;
    for (; crew->next < crew->count; crew->next++) {
        lp_piece *piece = &crew->pieces[crew->next];
        if (!piece->is_sound || !begins_here(piece, lp->token) || !fits_in(piece, &lp->draft))
            break;
        TRY(adopt_piece(lp, piece));
    }
    if (lp->draft.rows.count == rows)
        return CANTLE_OK;
#pragma omp parallel for num_threads(crew->threads) schedule(dynamic)
    for (int k = first; k < crew->next; k++)
        copy_rows(&lp->draft, &crew->pieces[k]);
    return CANTLE_OK;
}
