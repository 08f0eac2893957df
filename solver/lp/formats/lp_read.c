/* The grammar of the CPLEX LP format. */
#include "solver/lp/formats/formats.h"

#include "core/base/error.h"
#include "core/text/number.h"
#include "solver/lp/formats/lp_reader.h"

#include <inttypes.h>

/* What is left of a sum once its columns have gone to the draft. */
typedef struct {
    double constant;
    int64_t terms, columns;
    bool may_hide_column; /* in a constant such as 2.0d1 */
} expression;

static cantle_status advance(lp_reader *lp)
{
    return lp_advance(&lp->lexer);
}

static cantle_status unexpected(const lp_reader *lp, const char *expected)
{
    if (lp->token->kind == TOKEN_END)
        return TEXT_FAIL(lp->draft.text, "the file ends without End; it may be cut short");
    if (lp->token->kind == TOKEN_OPEN && !lp->in_objective)
        return TEXT_FAIL(lp->draft.text, "'[' marks quadratic terms, which only the objective may have");
    if (lp->token->kind == TOKEN_NAME)
        TRY(lp_explain_word(lp->draft.text, lp->token->text));
    return TEXT_FAIL(lp->draft.text, "expected %s, not '%.*s%s'", expected, SHOWN(lp->token->text),
                     lp->token->kind == TOKEN_LABEL ? ":" : "");
}

/* Where its section cannot begin, a keyword is a name. */
static bool at_heading(const lp_reader *lp)
{
    const lp_heading *heading = lp->token->heading;
    return heading &&
           (heading->section > LP_ROWS || (heading->section == LP_ROWS && (lp->in_objective || heading->second_word)));
}

/* Within a term, only a new line can begin a section. */
static bool at_column(const lp_reader *lp, bool within_term)
{
    return lp->token->kind == TOKEN_NAME &&
           (!at_heading(lp) || (within_term && !lp->token->starts_line && !lp->token->heading->second_word));
}

static cantle_status take_signs(lp_reader *lp, double *sign)
{
    for (*sign = 1; lp->token->kind == TOKEN_SIGN;) {
        *sign *= lp->token->value;
        TRY(advance(lp));
    }
    return CANTLE_OK;
}

static cantle_status find_column(lp_reader *lp, bool in_term, int32_t *col)
{
    int32_t known = lp->draft.cols.count;
    name_key key = key_of(lp->token->text);
    TRY(draft_column(&lp->draft, key, col));
    if (*col < known)
        return CANTLE_OK;
    return lp->piece ? lp_note_column(lp, key, in_term)
                     : lp_check_new_column(&lp->doubts, &lp->draft, key.name, in_term, lp->draft.rows.count);
}

static cantle_status refuse_fortran_exponent(const lp_reader *lp)
{
    return TEXT_FAIL(lp->draft.text, "a term such as 2.0d1 could be a number or hold a column; write the exponent with "
                                     "an E, or put a space before the column");
}

static cantle_status take_column_term(lp_reader *lp, double coefficient)
{
    model_draft *draft = &lp->draft;
    int32_t col = 0;
    if (isinf(coefficient))
        return TEXT_FAIL(draft->text, "the coefficient of '%.*s' is infinite", SHOWN(lp->token->text));
    TRY(find_column(lp, true, &col));
    TRY(lp->in_objective ? draft_add_cost(draft, col, coefficient)
                         : draft_add_entry(draft, draft->rows.count - 1, col, coefficient));
    TRY(advance(lp));
    if (lp->token->kind == TOKEN_TIMES)
        return TEXT_FAIL(draft->text,
                         "'*' after a column: a coefficient goes first, and quadratic terms go in brackets");
    return CANTLE_OK;
}

/* With `number_may_end`, a number that ends its line is a constant, whatever the next line holds. */
static cantle_status read_term(lp_reader *lp, bool number_may_end, expression *sum)
{
    double factor = 1;
    bool has_sign = lp->token->kind == TOKEN_SIGN;
    TRY(take_signs(lp, &factor));
    bool has_number = lp->token->kind == TOKEN_NUMBER, has_times = false;
    lp_exponent exponent = lp->token->exponent;
    if (exponent == EXPONENT_D_IN_WORD)
        return refuse_fortran_exponent(lp);
    if (has_number) {
        factor *= lp->token->value;
        TRY(advance(lp));
        has_times = lp->token->kind == TOKEN_TIMES;
    }
    if (has_times)
        TRY(advance(lp));
    sum->terms++;
    if (lp->token->kind == TOKEN_OPEN && lp->in_objective && !lp->piece)
        return lp_read_brackets(&lp->lexer, &lp->doubts, factor, &lp->quadratic);
    bool ends_here = has_number && !has_times && number_may_end && lp->token->starts_line;
    if (!ends_here && at_column(lp, has_sign || has_number || sum->terms == 1)) {
        sum->columns++;
        return take_column_term(lp, factor);
    }
    if (!has_number || has_times)
        return unexpected(lp, "a number or a column");
    sum->constant += factor;
    sum->may_hide_column |= exponent == EXPONENT_D;
    return isnan(sum->constant) ? TEXT_FAIL(lp->draft.text, "infinite constants cancel") : CANTLE_OK;
}

static cantle_status read_more_terms(lp_reader *lp, expression *sum)
{
    while (lp->token->kind == TOKEN_SIGN) {
        TRY(read_term(lp, false, sum));
        if (lp->in_objective && lp->crew)
            TRY(lp_adopt_pieces(lp));
    }
    if (sum->may_hide_column && (lp->in_objective || sum->terms > 1))
        return refuse_fortran_exponent(lp);
    if (isinf(sum->constant) && (lp->in_objective || sum->columns > 0))
        return TEXT_FAIL(lp->draft.text, "a constant among the terms is infinite");
    return CANTLE_OK;
}

/* It may be empty. */
static cantle_status read_expression(lp_reader *lp, expression *sum)
{
    if (lp->token->kind == TOKEN_NUMBER || lp->token->kind == TOKEN_OPEN ||
        at_column(lp, !at_heading(lp) || lp->token->heading->section != LP_ROWS))
        TRY(read_term(lp, false, sum));
    return read_more_terms(lp, sum);
}

/* Leaves the number as the token, so that a fault in its use is reported on its line. */
static cantle_status read_constant(lp_reader *lp, const char *expected, double *value)
{
    TRY(take_signs(lp, value));
    if (lp->token->kind != TOKEN_NUMBER)
        return unexpected(lp, expected);
    *value *= lp->token->value;
    return CANTLE_OK;
}

static cantle_status take_relation(lp_reader *lp, const char *expected, lp_relation *relation)
{
    if (lp->token->kind != TOKEN_RELATION)
        return unexpected(lp, expected);
    *relation = lp->token->relation;
    return advance(lp);
}

/* Without this, the y of "x <= 2 y" would begin the next row. */
static cantle_status end_statement(const lp_reader *lp)
{
    if (lp->token->starts_line || lp->token->kind == TOKEN_LABEL || at_heading(lp))
        return CANTLE_OK;
    return unexpected(lp, "the line to end (the right-hand side is one number)");
}

/* Records that the newest row's columns, plus `constant`, stand in `relation` to `side`. */
static cantle_status bound_row(lp_reader *lp, double constant, lp_relation relation, double side)
{
    draft_axis *rows = &lp->draft.rows;
    double bound = bound_or_infinity(side) - constant;
    TRY(draft_check_bound(&lp->draft, relation != RELATION_LESS, relation != RELATION_GREATER, bound));
    if (relation != RELATION_LESS)
        rows->lower[rows->count - 1] = bound_or_infinity(bound);
    if (relation != RELATION_GREATER)
        rows->upper[rows->count - 1] = bound_or_infinity(bound);
    return CANTLE_OK;
}

static cantle_status read_right_side(lp_reader *lp, double constant, lp_relation relation)
{
    double side = 0;
    TRY(read_constant(lp, "a number (columns go on the left-hand side)", &side));
    TRY(bound_row(lp, constant, relation, side));
    return advance(lp);
}

/* Takes the second relation of "a <= x <= b". */
static cantle_status take_same_relation(lp_reader *lp, lp_relation first)
{
    if (lp->token->relation != first || first == RELATION_EQUAL)
        return TEXT_FAIL(lp->draft.text, "the two relations of a range must both be <= or both be >=");
    return advance(lp);
}

/* What follows "number relation": an expression and perhaps its other side, or the side of a row with no columns. */
static cantle_status read_after_constant(lp_reader *lp, expression first, lp_relation relation)
{
    double left = first.constant;
    expression middle = {0};
    TRY(read_term(lp, true, &middle));
    if (middle.columns > 0 || !lp->token->starts_line)
        TRY(read_more_terms(lp, &middle));
    bool is_range = lp->token->kind == TOKEN_RELATION && (middle.columns > 0 || !lp->token->starts_line);
    if (middle.columns == 0 && (first.may_hide_column || middle.may_hide_column))
        return refuse_fortran_exponent(lp);
    if (middle.columns == 0 && !is_range && isfinite(left))
        return bound_row(lp, left, relation, middle.constant);
    if (isinf(middle.constant))
        return TEXT_FAIL(lp->draft.text, "a constant among the terms is infinite");
    TRY(bound_row(lp, middle.constant, -relation, left));
    if (!is_range)
        return CANTLE_OK;
    TRY(take_same_relation(lp, relation));
    return read_right_side(lp, middle.constant, relation);
}

span lp_make_row_name(int32_t row, char *room)
{
    room[0] = 'R';
    return span_between(room, format_count((int64_t)row + 1, room + 1));
}

static span name_for_place(lp_reader *lp, char *room)
{
    if (!lp->piece)
        return lp_make_row_name(lp->draft.rows.count - 1, room);
    lp_note_unnamed_row(lp);
    return span_of("");
}

static cantle_status begin_row(lp_reader *lp)
{
    draft_axis *rows = &lp->draft.rows;
    char room[LP_MADE_NAME_BYTES];
    bool has_label = lp->token->kind == TOKEN_LABEL;
    TRY(draft_add_row(&lp->draft));
    span name = has_label ? lp->token->text : name_for_place(lp, room);
    lp->joins_last_row = lp->token->follows_other_side_comment && rows->count > 1;
    lp->names_before_row = rows->names.used;
    if (!names_append(&rows->names, name, 0))
        return draft_out_of_memory(&lp->draft);
    if (!has_label)
        return CANTLE_OK;
    if (lp_begins_foreign_comment(name))
        return lp_explain_word(lp->draft.text, name);
    bool may_be_heading = span_is(name, "bounds") || span_is(name, "bound");
    TRY(advance(lp));
    if (may_be_heading && lp->token->starts_line) /* the bounds below would pass for rows */
        return TEXT_FAIL(lp->draft.text, "'Bounds:' above would label a row; the heading has no colon");
    return CANTLE_OK;
}

/* Only if the two rows have the same terms, so the comment can never change what the model means. */
static void join_last_rows(lp_reader *lp)
{
    model_draft *draft = &lp->draft;
    draft_axis *rows = &draft->rows;
    int32_t second = rows->count - 1, first = second - 1;
    int64_t length = draft->nnz - rows->start[second];
    if (rows->start[second] - rows->start[first] != length)
        return;
    for (int64_t k = rows->start[second]; k < draft->nnz; k++)
        if (draft->index[k] != draft->index[k - length] || draft->value[k] != draft->value[k - length])
            return;
    rows->lower[first] = fmax(rows->lower[first], rows->lower[second]);
    rows->upper[first] = fmin(rows->upper[first], rows->upper[second]);
    rows->count--;
    draft->nnz -= length;
    names_remove_last(&rows->names, lp->names_before_row);
}

static cantle_status read_row(lp_reader *lp)
{
    expression left = {0};
    lp_relation relation = RELATION_EQUAL;
    TRY(begin_row(lp));
    TRY(read_expression(lp, &left));
    TRY(take_relation(lp, "+, -, <=, >= or =", &relation));
    if (left.terms > 0 && left.columns == 0)
        TRY(read_after_constant(lp, left, relation));
    else
        TRY(read_right_side(lp, left.constant, relation));
    if (lp->joins_last_row)
        join_last_rows(lp);
    return end_statement(lp);
}

static cantle_status bound_column(lp_reader *lp, int32_t col, lp_relation relation, double bound)
{
    int sides =
        (relation != RELATION_LESS ? COLUMN_HAS_LOWER : 0) | (relation != RELATION_GREATER ? COLUMN_HAS_UPPER : 0);
    return draft_set_bound(&lp->draft, col, sides, bound);
}

/* [number relation] column [relation number], or: column free. */
static cantle_status read_bound(lp_reader *lp)
{
    lp_relation relation = RELATION_EQUAL;
    double bound = 0;
    int32_t col = 0;
    bool has_left = lp->token->kind != TOKEN_NAME;
    if (has_left) {
        TRY(read_constant(lp, "a bound", &bound));
        TRY(advance(lp));
        TRY(take_relation(lp, "<=, >= or =", &relation));
    }
    if (!at_column(lp, true))
        return unexpected(lp, "a column");
    TRY(find_column(lp, false, &col));
    if (has_left)
        TRY(bound_column(lp, col, -relation, bound));
    TRY(advance(lp));
    if (has_left && lp->token->kind != TOKEN_RELATION)
        return CANTLE_OK;
    if (!has_left && lp->token->kind == TOKEN_NAME && span_is(lp->token->text, "free")) {
        TRY(bound_column(lp, col, RELATION_GREATER, -INFINITY));
        TRY(bound_column(lp, col, RELATION_LESS, INFINITY));
        return advance(lp);
    }
    TRY(has_left ? take_same_relation(lp, relation) : take_relation(lp, "<=, >=, = or free", &relation));
    TRY(read_constant(lp, "a number", &bound));
    TRY(bound_column(lp, col, relation, bound));
    return advance(lp);
}

static cantle_status read_integer(lp_reader *lp, bool is_binary)
{
    int32_t col = 0;
    if (lp->token->kind != TOKEN_NAME)
        return unexpected(lp, "a column");
    TRY(find_column(lp, false, &col));
    lp->draft.cols.flags[col] |= COLUMN_INTEGER | (is_binary ? COLUMN_BINARY : 0);
    return advance(lp);
}

static bool has_capital(span word)
{
    return word.text[0] != lower_case(word.text[0]);
}

/* A list may hold a column that is named like a keyword. Writers that spell headings in lower case indent their lists,
 * and those that list at the margin capitalise their headings. */
static bool at_end_of_section(lp_reader *lp, lp_section section, bool heading_has_capital)
{
    const lp_token *token = lp->token;
    if (!at_heading(lp) || (section != LP_INTEGERS && section != LP_BINARIES) || token->heading->second_word ||
        names_find(&lp->draft.cols.names, key_of(token->text)) == NAME_UNKNOWN)
        return at_heading(lp);
    if (!token->starts_line || token->is_indented)
        return false;
    bool is_heading = has_capital(token->text) == heading_has_capital;
    text_warn_once(lp->draft.text, WARN_KEYWORD_COLUMN, "'%.*s' is a keyword and a column; here it is read as the %s",
                   SHOWN(token->text), is_heading ? "keyword" : "column");
    return is_heading;
}

static cantle_status read_statement(lp_reader *lp)
{
    if (lp->section <= LP_EXTRA_ROWS)
        return read_row(lp);
    return lp->section == LP_BOUNDS ? read_bound(lp) : read_integer(lp, lp->section == LP_BINARIES);
}

bool lp_read_piece(lp_reader *lp, const char *end)
{
    expression sum = {0};
    while (lp->token->text.text < end && (lp->in_objective ? lp->token->kind == TOKEN_SIGN : !at_heading(lp)))
        if ((lp->in_objective ? read_term(lp, false, &sum) : read_statement(lp)) != CANTLE_OK)
            return false;
    return sum.terms == sum.columns; /* constants are summed in the file's order */
}

static cantle_status read_section(lp_reader *lp, const lp_heading *heading)
{
    lp_section section = lp->section = heading->section;
    bool heading_has_capital = has_capital(lp->token->text);
    if (section == LP_EXTRA_ROWS)
        text_warn_once(lp->draft.text, WARN_EXTRA_ROWS, "lazy constraints and user cuts are read as ordinary rows");
    TRY(advance(lp));
    lp_crew_restart(lp->crew);
    while (!at_end_of_section(lp, section, heading_has_capital)) {
        if (lp->token->kind == TOKEN_END)
            return unexpected(lp, "End");
        if (section == LP_NOT_LINEAR)
            return TEXT_FAIL(lp->draft.text, "this section holds %s, so the model is not an LP", heading->refusal);
        TRY(read_statement(lp));
        if (lp->crew)
            TRY(lp_adopt_pieces(lp));
    }
    return CANTLE_OK;
}

static cantle_status read_objective(lp_reader *lp)
{
    const lp_heading *heading = lp->token->heading;
    if (lp->token->kind == TOKEN_LABEL)
        return unexpected(lp, "Minimize or Maximize with no colon (lp_solve's LP format is not read)");
    if (!heading || heading->section > LP_MAXIMIZE)
        return unexpected(lp, "Minimize or Maximize");
    lp->draft.model->lp.maximize = heading->section == LP_MAXIMIZE;
    TRY(advance(lp));
    if (lp->token->kind == TOKEN_LABEL)
        TRY(advance(lp));
    expression sum = {0};
    TRY(read_expression(lp, &sum));
    lp->draft.model->lp.offset = sum.constant;
    return at_heading(lp) ? CANTLE_OK : unexpected(lp, "+, - or Subject To");
}

/* Reads on to the end, where damage shows. */
static cantle_status skip_rest(text_reader *text)
{
    text->line--; /* End's own line is taken again */
    for (span line = {0};;) {
        TRY(text_next_line(text, &line));
        if (line.size == 0)
            return CANTLE_OK;
        span content = span_trimmed(line);
        if (content.size == 0 || content.text[0] == '\\')
            continue;
        if (lp_begins_section(content) || memmem(content.text, content.size, "<=", 2) ||
            memmem(content.text, content.size, ">=", 2))
            return TEXT_FAIL(text, "'%.*s' would belong to a model, but comes after End", SHOWN(content));
        text_warn_once(text, WARN_TEXT_AFTER_END, "text after End is ignored");
    }
}

/* OR-Tools writes every finite lower bound, 0 too, and leaves out an infinite one. */
static void free_omitted_lowers(model_draft *draft)
{
    int64_t count = 0;
    for (int32_t col = 0; col < draft->cols.count; col++)
        if ((draft->cols.flags[col] & (COLUMN_HAS_LOWER | COLUMN_HAS_UPPER | COLUMN_BINARY)) == COLUMN_HAS_UPPER) {
            draft->cols.lower[col] = -INFINITY;
            count++;
        }
    if (count > 0)
        log_line(&draft->text->options, CANTLE_LOG_WARNING,
                 "%s: OR-Tools wrote this file, so columns with only an upper bound are unbounded below "
                 "(%" PRId64 " of them)",
                 draft->text->label, count);
}

static void warn_of_negative_uppers(const model_draft *draft)
{
    int64_t count = 0;
    for (int32_t col = 0; col < draft->cols.count; col++)
        count += !(draft->cols.flags[col] & COLUMN_HAS_LOWER) && draft->cols.upper[col] < 0;
    if (count > 0)
        log_line(&draft->text->options, CANTLE_LOG_WARNING,
                 "%s: columns with a negative upper bound keep their lower bound of 0, so the model is infeasible "
                 "(%" PRId64 " of them)",
                 draft->text->label, count);
}

static cantle_status read_sections(lp_reader *lp)
{
    TRY(advance(lp));
    TRY(read_objective(lp));
    lp->in_objective = false;
    while (lp->token->heading->section != LP_END)
        TRY(read_section(lp, lp->token->heading));
    return CANTLE_OK;
}

cantle_status lp_read(text_reader *text, cantle_model *model)
{
    lp_reader lp = {.draft = draft_begin(text, model, IMPORT_BY_ROWS), .in_objective = true};
    lp.doubts.names.owner = &text->memory;
    lp.lexer.draft = &lp.draft;
    lp.token = &lp.lexer.token;
    text->cut_at_blanks = true;
    TRY(lp_crew_create(&lp));
    cantle_status status = read_sections(&lp);
    lp_crew_destroy(lp.crew);
    TRY(status);
    TRY(skip_rest(text));
    TRY(lp_settle_doubts(&lp.doubts, &lp.draft));
    if (lp.lexer.is_from_or_tools)
        free_omitted_lowers(&lp.draft);
    else
        warn_of_negative_uppers(&lp.draft);
    TRY(draft_finish(&lp.draft));
    return quadratic_finish(&lp.quadratic, &lp.draft);
}
