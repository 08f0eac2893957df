/* The sections of an MPS file, and what their lines mean for the model. */
#include "solver/lp/formats/formats.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "solver/lp/formats/draft.h"
#include "solver/lp/formats/lp_names.h"
#include "solver/lp/formats/mps_bulk.h"

#include <inttypes.h>

enum {
    WARN_SECOND_OBJECTIVE = WARN_OWN,
    WARN_RESUMED_COLUMN,
    WARN_REPEATED_SIDE,
    WARN_FREE_ROW_RANGE,
    WARN_SENSE_COMMENT,
    WARN_SECOND_SET /* and the two after it, by section */
};

/* A row's flags. Until the file ends, a row's lower bound holds its right-hand side and its upper bound its range. */
enum { ROW_KIND_MASK = 3, ROW_HAS_RHS = 4, ROW_HAS_RANGE = 8 };

typedef struct {
    model_draft draft;
    mps_context context;
    const mps_heading *heading;
    uint32_t sections_seen;
    const char *objective_name; /* from OBJNAME */
    bool has_objective, has_constant, has_sense;
    mps_progress progress;
    const char *first_set;
    bool in_later_set;
    quadratic_draft quadratic;
} mps_reader;

static cantle_status classify_free_row(mps_reader *mps, span name, int32_t *number)
{
    bool chosen = !mps->has_objective && (!mps->objective_name || span_equals(name, span_of(mps->objective_name)));
    *number = chosen ? ROW_OBJECTIVE : ROW_DROPPED;
    mps->has_objective |= chosen;
    if (!chosen)
        text_warn_once(mps->draft.text, WARN_SECOND_OBJECTIVE, "N rows other than the objective are dropped: '%.*s'",
                       SHOWN(name));
    else if (!mps->objective_name)
        return draft_copy_text(&mps->draft, name, &mps->objective_name);
    return CANTLE_OK;
}

static cantle_status apply_row(mps_reader *mps, const mps_record *record)
{
    draft_axis *rows = &mps->draft.rows;
    span name = record->owner.name;
    int32_t number = rows->count;
    if (names_find(&rows->names, record->owner) != NAME_UNKNOWN)
        return TEXT_FAIL(mps->draft.text, "row '%.*s' is declared twice", SHOWN(name));
    if (record->kind == ROW_FREE) {
        TRY(classify_free_row(mps, name, &number));
    } else {
        TRY(draft_add_row(&mps->draft));
        rows->flags[number] = record->kind;
        rows->lower[number] = 0;
    }
    mps->progress.row_at_margin_seen |= record->is_at_margin;
    mps->progress.spaced_row_seen |= is_spaced_name(name);
    return names_add(&rows->names, record->owner, number) ? CANTLE_OK : draft_out_of_memory(&mps->draft);
}

static cantle_status switch_column(mps_reader *mps, name_key name)
{
    model_draft *draft = &mps->draft;
    int32_t before = mps->progress.column, known = draft->cols.count;
    TRY(draft_column(draft, name, &mps->progress.column));
    if (mps->progress.column != before && mps->progress.column < known)
        text_warn_once(draft->text, WARN_RESUMED_COLUMN, "column '%.*s' resumes after another; it stays one column",
                       SHOWN(name.name));
    return CANTLE_OK;
}

static cantle_status apply_column(mps_reader *mps, const mps_record *record)
{
    if (record->kind != COLUMN_ENTRIES) {
        mps->progress.between_markers = record->kind == MARKER_INTEGERS_BEGIN;
        return CANTLE_OK;
    }
    if (record->has_new_owner)
        TRY(switch_column(mps, record->owner));
    if (mps->progress.between_markers && record->owner.name.size > 0)
        mps->draft.cols.flags[mps->progress.column] |= COLUMN_INTEGER;
    if (mps->progress.column < 0)
        return TEXT_FAIL(mps->draft.text, "the line names no column");
    for (int k = 0; k < record->count; k++)
        if (record->index[k] >= 0)
            TRY(draft_add_entry(&mps->draft, mps->progress.column, record->index[k], record->value[k]));
        else if (record->index[k] == ROW_OBJECTIVE)
            TRY(draft_add_cost(&mps->draft, mps->progress.column, record->value[k]));
    return CANTLE_OK;
}

static cantle_status set_constant(mps_reader *mps, double rhs)
{
    if (isinf(rhs))
        return TEXT_FAIL(mps->draft.text, "the objective's constant is infinite");
    if (mps->has_constant)
        text_warn_once(mps->draft.text, WARN_REPEATED_SIDE, "the objective's constant is given again; the last counts");
    mps->has_constant = true;
    mps->draft.model->lp.offset = 0 - rhs;
    return CANTLE_OK;
}

static cantle_status set_side(mps_reader *mps, int32_t row, double value)
{
    draft_axis *rows = &mps->draft.rows;
    bool is_rhs = mps->context.section == MPS_RHS;
    if (row == ROW_OBJECTIVE && is_rhs)
        return set_constant(mps, value);
    if (row < 0) {
        if (!is_rhs)
            text_warn_once(mps->draft.text, WARN_FREE_ROW_RANGE, "a range on an N row is ignored");
        return CANTLE_OK;
    }
    int kind = rows->flags[row] & ROW_KIND_MASK;
    uint8_t flag = is_rhs ? ROW_HAS_RHS : ROW_HAS_RANGE;
    if (is_rhs)
        TRY(draft_check_bound(&mps->draft, kind != ROW_LESS, kind != ROW_GREATER, value));
    if (rows->flags[row] & flag)
        text_warn_once(mps->draft.text, WARN_REPEATED_SIDE, "a row's %s is given again; the last one counts",
                       is_rhs ? "right-hand side" : "range");
    rows->flags[row] |= flag;
    (is_rhs ? rows->lower : rows->upper)[row] = bound_or_infinity(value);
    return CANTLE_OK;
}

static cantle_status apply_bound(model_draft *draft, const mps_record *record)
{
    int32_t col = record->index[0];
    mps_bound_kind kind = record->kind;
    if (kind == BOUND_LI || kind == BOUND_UI || kind == BOUND_BV)
        draft->cols.flags[col] |= COLUMN_INTEGER;
    switch (kind) {
    case BOUND_LO:
    case BOUND_LI:
        return draft_set_bound(draft, col, COLUMN_HAS_LOWER, record->value[0]);
    case BOUND_UP:
    case BOUND_UI:
        return draft_set_bound(draft, col, COLUMN_HAS_UPPER, record->value[0]);
    case BOUND_FX:
        return draft_set_bound(draft, col, COLUMN_HAS_LOWER | COLUMN_HAS_UPPER, record->value[0]);
    case BOUND_MI:
        return draft_set_bound(draft, col, COLUMN_HAS_LOWER, -INFINITY);
    case BOUND_PL:
        return draft_set_bound(draft, col, COLUMN_HAS_UPPER, INFINITY);
    default:
        TRY(draft_set_bound(draft, col, COLUMN_HAS_LOWER, kind == BOUND_BV ? 0 : -INFINITY));
        return draft_set_bound(draft, col, COLUMN_HAS_UPPER, kind == BOUND_BV ? 1 : INFINITY);
    }
}

/* A line of RHS, RANGES or BOUNDS, of which only the first set counts. */
static cantle_status apply_set_member(mps_reader *mps, const mps_record *record)
{
    span set = record->owner.name;
    if (record->has_new_owner && !mps->first_set)
        TRY(draft_copy_text(&mps->draft, set, &mps->first_set));
    if (record->has_new_owner)
        mps->in_later_set = !span_equals(set, span_of(mps->first_set));
    if (mps->in_later_set) {
        text_warn_once(mps->draft.text, WARN_SECOND_SET + (int)mps->context.section - MPS_RHS,
                       "only the first %s set, '%s', counts; '%.*s' is ignored", mps->heading->word, mps->first_set,
                       SHOWN(set));
        return CANTLE_OK;
    }
    if (mps->context.section == MPS_BOUNDS)
        return apply_bound(&mps->draft, record);
    for (int k = 0; k < record->count; k++)
        TRY(set_side(mps, record->index[k], record->value[k]));
    return CANTLE_OK;
}

static cantle_status apply_quadratic(mps_reader *mps, const mps_record *record)
{
    if (record->has_new_owner)
        mps->progress.column = names_find(mps->context.cols, record->owner);
    if (mps->progress.column < 0)
        return TEXT_FAIL(mps->draft.text, "unknown column '%.*s'", SHOWN(record->owner.name));
    for (int k = 0; k < record->count; k++)
        TRY(quadratic_add(&mps->quadratic, &mps->draft, mps->progress.column, record->index[k], record->value[k]));
    return CANTLE_OK;
}

static cantle_status apply_piece(void *state, const text_piece *piece)
{
    mps_reader *mps = state;
    const mps_record *records = piece->records;
    mps_section section = mps->context.section;
    const name_table *owners = section == MPS_COLUMNS ? mps->context.cols : mps->context.rows;
    int64_t line_before = mps->draft.text->line;
    for (int32_t k = 0; k < piece->count; k++) {
        mps->draft.text->line = line_before + records[k].line;
        if (section <= MPS_COLUMNS && k + MPS_LOOK_AHEAD < piece->count)
            names_prefetch_slot(owners, records[k + MPS_LOOK_AHEAD].owner);
        if (section == MPS_COLUMNS)
            TRY(apply_column(mps, &records[k]));
        else if (section == MPS_QUADRATIC)
            TRY(apply_quadratic(mps, &records[k]));
        else
            TRY(section < MPS_COLUMNS ? apply_row(mps, &records[k]) : apply_set_member(mps, &records[k]));
    }
    return CANTLE_OK;
}

static cantle_status apply_together(void *state, const text_piece *pieces, int count, int threads, int *applied)
{
    mps_reader *mps = state;
    if (mps->context.section == MPS_COLUMNS)
        return mps_add_columns(&mps->draft, &mps->progress, pieces, count, threads, applied);
    if (mps->context.section < MPS_COLUMNS)
        return mps_add_rows(&mps->draft, &mps->progress, pieces, count, threads, applied);
    return CANTLE_OK;
}

static void parse_piece(const void *state, text_piece *piece)
{
    const mps_context *context = &((const mps_reader *)state)->context;
    mps_parse_piece(context, piece);
    mps_tally_piece(context->section, piece);
}

static cantle_status set_sense(mps_reader *mps, span word)
{
    bool maximize = span_is(word, "MAX") || span_is(word, "MAXIMIZE") || span_is(word, "MAXIMISE");
    if (!maximize && !span_is(word, "MIN") && !span_is(word, "MINIMIZE") && !span_is(word, "MINIMISE"))
        return TEXT_FAIL(mps->draft.text, "OBJSENSE must be MIN or MAX, not '%.*s'", SHOWN(word));
    if (mps->has_sense && maximize != mps->draft.model->lp.maximize)
        return TEXT_FAIL(mps->draft.text, "OBJSENSE is given as both MIN and MAX");
    mps->draft.model->lp.maximize = maximize;
    mps->has_sense = true;
    return CANTLE_OK;
}

static cantle_status name_objective(mps_reader *mps, span name)
{
    if (!mps->objective_name)
        return draft_copy_text(&mps->draft, name, &mps->objective_name);
    if (!span_equals(name, span_of(mps->objective_name)))
        return TEXT_FAIL(mps->draft.text, "the objective is already '%s'; OBJNAME must come once, before ROWS",
                         mps->objective_name);
    return CANTLE_OK;
}

static span first_word(span line)
{
    span word = {line.text, 0};
    split_line(&line.text, &word, 1);
    return word;
}

/* The text under a heading that has no table of lines, or beside it. It runs on to a line end. */
static cantle_status take_text(mps_reader *mps, span line)
{
    text_reader *text = mps->draft.text;
    switch (mps->context.section) {
    case MPS_OBJSENSE:
        return set_sense(mps, first_word(line));
    case MPS_OBJNAME:
        return name_objective(mps, span_trimmed(line));
    case MPS_NOT_LINEAR:
        return TEXT_FAIL(text, "the %s section holds %s, so the model is not an LP", mps->heading->word,
                         mps->heading->refusal);
    case MPS_ENDATA:
        text_warn_once(text, WARN_TEXT_AFTER_END, "text after ENDATA is ignored");
        return CANTLE_OK;
    default:
        if (mps->context.section == MPS_NAME && !*mps->draft.model->name && is_blank(line.text[0]))
            return draft_copy_text(&mps->draft, span_trimmed(line), &mps->draft.model->name);
        if (first_word(line).text[0] == '#')
            return CANTLE_OK;
        if (strchr("/%!", first_word(line).text[0]) && !span_is(first_word(line), "%%MatrixMarket"))
            return TEXT_FAIL(text,
                             "'%.*s' begins no comment: " LP_COMMENT_ADVICE ", and in an MPS file from * at the margin",
                             SHOWN(first_word(line)));
        return TEXT_FAIL(text,
                         "expected an MPS section such as NAME or ROWS, or an LP file's Minimize or Maximize, not "
                         "'%.*s'",
                         SHOWN(span_trimmed(line)));
    }
}

static bool has_seen(const mps_reader *mps, mps_section section)
{
    return mps->sections_seen >> section & 1;
}

/* `rest` follows the heading on its line, and may name a row. */
static cantle_status begin_quadratic(mps_reader *mps, span rest)
{
    span row = span_trimmed(rest);
    if (!mps_is_comment(&mps->context, rest) && names_find(mps->context.rows, key_of(row)) != ROW_OBJECTIVE &&
        names_find(mps->context.rows, key_of(first_word(rest))) != ROW_OBJECTIVE)
        return TEXT_FAIL(mps->draft.text, "'%.*s' is not the objective, and only that may have quadratic terms",
                         SHOWN(row));
    mps->quadratic.given = strcmp(mps->heading->word, "QMATRIX") ? CANTLE_ONE_TRIANGLE : CANTLE_BOTH_TRIANGLES;
    mps->progress.column = -1;
    return CANTLE_OK;
}

static cantle_status begin_section(mps_reader *mps, const mps_heading *heading, span line)
{
    text_reader *text = mps->draft.text;
    mps_section section = heading->section;
    if (has_seen(mps, MPS_ENDATA) && (section < MPS_QUADRATIC || section == MPS_OBJSENSE))
        return TEXT_FAIL(text, "a %s section would belong to a model, but comes after ENDATA", heading->word);
    /* Some writers put a quadratic objective behind ENDATA. */
    if (has_seen(mps, MPS_ENDATA) && section != MPS_QUADRATIC && section != MPS_NOT_LINEAR) {
        mps->context.section = MPS_ENDATA;
        return section == MPS_ENDATA ? CANTLE_OK : take_text(mps, line);
    }
    if (section < MPS_QUADRATIC && section != MPS_EXTRA_ROWS && has_seen(mps, section))
        return TEXT_FAIL(text, "a second %s section", heading->word);
    if (section == MPS_EXTRA_ROWS)
        text_warn_once(text, WARN_EXTRA_ROWS, "the rows under %s are read as ordinary rows", heading->word);
    if (section == MPS_ENDATA && mps->objective_name && !mps->has_objective)
        return TEXT_FAIL(text, "OBJNAME names '%s', which is no N row", mps->objective_name);
    bool has_quadratic = has_seen(mps, MPS_QUADRATIC);
    mps->heading = heading;
    mps->sections_seen |= 1U << section;
    mps->context.section = section;
    mps->context.names_have_spaces = mps->progress.spaced_row_seen;
    mps->context.rows_are_at_margin = mps->progress.row_at_margin_seen;
    mps->first_set = NULL;
    mps->in_later_set = false;
    span word = first_word(line), rest = span_between(word.text + word.size, line.text + line.size);
    if (section == MPS_QUADRATIC)
        TRY(begin_quadratic(mps, rest));
    if (section == MPS_QUADRATIC && has_quadratic)
        return TEXT_FAIL(text, "a second section of quadratic terms");
    bool takes_text = section >= MPS_NAME && section <= MPS_OBJNAME;
    return takes_text && !mps_is_comment(&mps->context, rest) ? take_text(mps, rest) : CANTLE_OK;
}

/* PuLP says in no other way that a model is maximised. */
static void read_comment(mps_reader *mps, span line)
{
    if (mps->context.section == MPS_START && span_is(span_trimmed(line), "*SENSE:Maximize")) {
        mps->draft.model->lp.maximize = true;
        text_warn_once(mps->draft.text, WARN_SENSE_COMMENT,
                       "PuLP's comment *SENSE:Maximize counts as OBJSENSE MAX, unless an OBJSENSE section follows");
    }
}

static cantle_status read_sections(mps_reader *mps)
{
    static const piece_parser parser = {sizeof(mps_record), MPS_SHORTEST_LINE, parse_piece,
                                        apply_piece,        apply_together,    sizeof(mps_tally)};
    text_reader *text = mps->draft.text;
    for (;;) {
        span line;
        if (mps->context.section < MPS_START)
            TRY(text_parse_pieces(text, &parser, mps));
        TRY(text_next_line(text, &line));
        if (line.size == 0)
            break;
        const mps_heading *heading = mps_find_heading(&mps->context, line);
        if (heading)
            TRY(begin_section(mps, heading, line));
        else if (mps_is_comment(&mps->context, line))
            read_comment(mps, line);
        else
            TRY(mps->context.section < MPS_START ? mps_refuse_line(&mps->context, line, text) : take_text(mps, line));
    }
    if (mps->sections_seen == 0)
        return TEXT_FAIL(text, "the file holds no model: it is empty, or all comments");
    bool is_whole = has_seen(mps, MPS_ENDATA) && mps->context.section != MPS_QUADRATIC;
    return is_whole ? CANTLE_OK : TEXT_FAIL(text, "the file ends without ENDATA; it may be cut short");
}

static void settle_row_bounds(const model_draft *draft)
{
    const draft_axis *rows = &draft->rows;
#pragma omp parallel for num_threads(threads_for(rows->count, options_threads(&draft->text->options)))
    for (int32_t row = 0; row < rows->count; row++) {
        int kind = rows->flags[row] & ROW_KIND_MASK;
        double rhs = rows->lower[row], range = kind == ROW_EQUAL ? 0 : INFINITY;
        if ((rows->flags[row] & ROW_HAS_RANGE) && isfinite(rhs))
            range = rows->upper[row];
        bool downwards = kind == ROW_LESS || (kind == ROW_EQUAL && range < 0);
        double far = downwards ? -fabs(range) : fabs(range);
        far = isinf(far) ? far : bound_or_infinity(rhs + far);
        rows->lower[row] = downwards ? far : rhs;
        rows->upper[row] = downwards ? rhs : far;
    }
}

static void settle_default_bounds(const model_draft *draft)
{
    const draft_axis *cols = &draft->cols;
    int64_t binary = 0, negative = 0;
#pragma omp parallel for num_threads(threads_for(cols->count, options_threads(&draft->text->options))) reduction(+ : binary, negative)
    for (int32_t col = 0; col < cols->count; col++) {
        int flags = cols->flags[col] & (COLUMN_INTEGER | COLUMN_HAS_LOWER | COLUMN_HAS_UPPER);
        if (flags == COLUMN_INTEGER) {
            cols->upper[col] = 1;
            binary++;
        } else if (!(flags & COLUMN_HAS_LOWER) && cols->upper[col] < 0) {
            cols->lower[col] = -INFINITY;
            negative++;
        }
    }
    if (binary > 0)
        log_line(&draft->text->options, CANTLE_LOG_WARNING,
                 "%s: integer columns with no bound of their own are in [0, 1] (%" PRId64 " of them)",
                 draft->text->label, binary);
    if (negative > 0)
        log_line(&draft->text->options, CANTLE_LOG_WARNING,
                 "%s: columns with a negative upper bound and no lower bound are unbounded below (%" PRId64 " of them)",
                 draft->text->label, negative);
}

cantle_status mps_read(text_reader *text, cantle_model *model)
{
    mps_reader mps = {.draft = draft_begin(text, model, IMPORT_BY_COLUMNS), .progress.column = -1};
    mps.context = (mps_context){MPS_START, &mps.draft.rows.names, &mps.draft.cols.names, false, false};
    TRY(read_sections(&mps));
    settle_row_bounds(&mps.draft);
    settle_default_bounds(&mps.draft);
    TRY(draft_finish(&mps.draft));
    return quadratic_finish(&mps.quadratic, &mps.draft);
}
