/* Basis files. In the MPS format, a row that is not listed is basic, and a column that is not rests on its lower bound.
 * HiGHS's format numbers the status of every line: in order, or from its second version on, by name. */
#include "solver/lp/basis.h"

#include "core/base/error.h"
#include "core/text/names.h"
#include "core/text/number.h"
#include "solver/lp/formats/formats.h"

#include <inttypes.h>

/* Where the two names lie in a line of fixed format, which lets them hold spaces. */
enum { FIRST_FIELD = 4, SECOND_FIELD = 14, FIELD_WIDTH = 8 };

typedef struct {
    const char *kind;
    int64_t count;
    const double *lower, *upper;
    name_table names;
    uint8_t *status;
    bool *is_listed;
} basis_side;

typedef struct {
    text_reader *text;
    basis_side cols, rows;
} basis_reader;

/* Programs differ in the side that they name for a line with one finite bound. */
static uint8_t resting_status(const basis_side *side, int64_t line, bool upper)
{
    bool has_lower = !isinf(side->lower[line]), has_upper = !isinf(side->upper[line]);
    return has_upper && (upper || !has_lower) ? CANTLE_AT_UPPER : has_lower ? CANTLE_AT_LOWER : CANTLE_AT_ZERO;
}

static void learn_names(basis_side *side, const char *const *names)
{
    for (int32_t line = 0; names && line < side->count; line++) {
        name_key key = key_of(span_of(names[line]));
        if (names_find(&side->names, key) == NAME_UNKNOWN && !names_add(&side->names, key, line))
            return;
    }
}

static void prepare_side(basis_side *side, pool *owner, const char *const *written, const char *const *own)
{
    side->names = (name_table){.owner = owner};
    side->status = POOL_ZEROS(owner, uint8_t, side->count);
    side->is_listed = POOL_ZEROS(owner, bool, side->count);
    learn_names(side, written);
    if (!owner->failed)
        learn_names(side, own);
}

static cantle_status prepare_reader(basis_reader *r, const cantle_lp *lp)
{
    text_writer silent = {.error = r->text->error};
    written_names names;
    TRY(choose_written_names(lp, &mps_name_rules, &silent, &r->text->memory, &names));
    r->cols = (basis_side){"column", lp->matrix.cols, lp->col_lower, .upper = lp->col_upper};
    r->rows = (basis_side){"row", lp->matrix.rows, lp->row_lower, .upper = lp->row_upper};
    prepare_side(&r->cols, &r->text->memory, names.cols, lp->col_names);
    prepare_side(&r->rows, &r->text->memory, names.rows, lp->row_names);
    if (r->text->memory.failed)
        return OUT_OF_MEMORY(r->text->error, "a basis");
    for (int64_t col = 0; col < r->cols.count; col++)
        r->cols.status[col] = resting_status(&r->cols, col, false);
    return CANTLE_OK;
}

static span fixed_field(span line, size_t begin)
{
    return begin < line.size ? span_trimmed((span){line.text + begin,
                                                   line.size - begin < FIELD_WIDTH ? line.size - begin : FIELD_WIDTH})
                             : span_of("");
}

static bool knows(const basis_side *side, span name)
{
    return names_find(&side->names, key_of(name)) != NAME_UNKNOWN;
}

static cantle_status set_status(const basis_reader *r, const basis_side *side, span name, bool basic, bool upper)
{
    int32_t line = names_find(&side->names, key_of(name));
    if (line == NAME_UNKNOWN)
        return TEXT_FAIL(r->text, "the model has no %s '%.*s'", side->kind, SHOWN(name));
    if (side->is_listed[line])
        return TEXT_FAIL(r->text, "the %s '%.*s' is listed twice", side->kind, SHOWN(name));
    side->is_listed[line] = true;
    side->status[line] = basic ? CANTLE_BASIC : resting_status(side, line, upper);
    return CANTLE_OK;
}

/* Whatever follows the names is a value, which some programs add. */
static cantle_status read_record(const basis_reader *r, span line, const span *fields, int count)
{
    span code = fields[0];
    bool pairs = span_is(code, "XU") || span_is(code, "XL");
    if (!pairs && !span_is(code, "UL") && !span_is(code, "LL") && !span_is(code, "BS"))
        return TEXT_FAIL(r->text, "a line of an MPS basis file begins with XU, XL, UL, LL or BS, not '%.*s'",
                         SHOWN(code));
    if (count < 2 + pairs)
        return TEXT_FAIL(r->text, "%.*s needs a column%s", SHOWN(code), pairs ? " and a row" : "");
    span col = fixed_field(line, FIRST_FIELD), row = fixed_field(line, SECOND_FIELD);
    bool has_spaces = memchr(col.text, ' ', col.size) || (pairs && memchr(row.text, ' ', row.size));
    if (!has_spaces || !knows(&r->cols, col) || (pairs && !knows(&r->rows, row)))
        col = fields[1], row = fields[2];
    TRY(set_status(r, &r->cols, col, pairs || span_is(code, "BS"), span_is(code, "UL")));
    return pairs ? set_status(r, &r->rows, row, false, span_is(code, "XU")) : CANTLE_OK;
}

/* HiGHS's numbers, the last of which says only that a line is not basic. */
enum { HIGHS_LOWER, HIGHS_BASIC, HIGHS_UPPER, HIGHS_ZERO, HIGHS_NONBASIC };

/* The word lasts until the next call. */
static cantle_status next_word(text_reader *text, span *word)
{
    do {
        TRY(text_refill(text));
        if (text->at == text->end)
            return TEXT_FAIL(text, "the file ends too soon");
        for (; text->at < text->end && is_blank(*text->at); text->at++)
            text->line += *text->at == '\n';
    } while (text->at == text->end);
    for (*word = (span){text->at, 0}; text->at < text->end && !is_blank(*text->at); text->at++)
        word->size++;
    return CANTLE_OK;
}

static cantle_status expect_word(text_reader *text, const char *wanted)
{
    span word;
    TRY(next_word(text, &word));
    return span_is(word, wanted)
               ? CANTLE_OK
               : TEXT_FAIL(text, "a basis of this model has '%s' here, not '%.*s'", wanted, SHOWN(word));
}

static cantle_status read_highs_side(basis_reader *r, const basis_side *side, const char *heading, bool has_names)
{
    char count[1 + NUMBER_TEXT_BYTES] = "";
    format_count(side->count, count);
    TRY(expect_word(r->text, "#"));
    TRY(expect_word(r->text, heading));
    TRY(expect_word(r->text, count));
    for (int32_t k = 0; k < side->count; k++) {
        span word;
        TRY(next_word(r->text, &word));
        int32_t line = has_names && knows(side, word) ? names_find(&side->names, key_of(word)) : k;
        if (has_names)
            TRY(next_word(r->text, &word));
        int status = *word.text - '0';
        if (word.size != 1 || status < 0 || status > HIGHS_NONBASIC)
            return TEXT_FAIL(r->text, "a status is a number from 0 to 4, not '%.*s'", SHOWN(word));
        side->status[line] = status == HIGHS_BASIC ? CANTLE_BASIC : resting_status(side, line, status == HIGHS_UPPER);
    }
    return CANTLE_OK;
}

static cantle_status read_highs(basis_reader *r, bool has_names)
{
    r->text->cut_at_blanks = true;
    r->text->line++;
    TRY(expect_word(r->text, "Valid"));
    TRY(read_highs_side(r, &r->cols, "Columns", has_names));
    return read_highs_side(r, &r->rows, "Rows", has_names);
}

static cantle_status read_records(basis_reader *r)
{
    for (;;) {
        span line, fields[3] = {{0}};
        TRY(text_next_line(r->text, &line));
        if (!line.size)
            return TEXT_FAIL(r->text, "the file ends without ENDATA");
        int count = split_line(&(const char *){line.text}, fields, 3);
        if (r->text->line == 1 && (span_is(fields[0], "HiGHS") || span_is(fields[0], "HiGHS_basis_file")))
            return read_highs(r, !span_is(fields[1], "v1"));
        if (count && span_is(fields[0], "ENDATA"))
            return CANTLE_OK;
        if (count && *fields[0].text != '*' && !span_is(fields[0], "NAME"))
            TRY(read_record(r, line, fields, count));
    }
}

static bool is_basis_file(span folder, span file)
{
    return span_ends_with(file, ".bas");
}

cantle_status cantle_basis_read(const cantle_model *model, const char *path, const cantle_options *options,
                                uint8_t *col_basis, uint8_t *row_basis, cantle_error *error)
{
    static const member_choice choice = {is_basis_file, ".bas file"};
    if (!model || !path || !col_basis || !row_basis)
        return FAIL(error, CANTLE_BAD_INPUT, "cantle_basis_read needs a model, a path and room for the basis");
    SCOPED_READER(text);
    TRY(text_open(&text, (text_input){.path = path}, &choice, options, error));
    basis_reader r = {.text = &text};
    TRY(prepare_reader(&r, &model->lp));
    TRY(read_records(&r));
    memcpy(col_basis, r.cols.status, (size_t)r.cols.count);
    memcpy(row_basis, r.rows.status, (size_t)r.rows.count);
    return CANTLE_OK;
}

static int64_t count_basics(const uint8_t *statuses, int64_t count)
{
    int64_t basics = 0;
    for (int64_t k = 0; k < count; k++)
        basics += statuses[k] == CANTLE_BASIC;
    return basics;
}

static void write_record(text_writer *out, const char *code, const char *col, const char *row)
{
    mps_begin_line(out, code, col);
    write_text(out, row);
    write_text(out, "\n");
}

/* Each basic column is paired with the next row that is not basic. */
static void write_records(text_writer *out, const cantle_model *model, written_names names, const uint8_t *col_basis,
                          const uint8_t *row_basis)
{
    write_model_name(out, *model->name ? "NAME          " : "NAME", model);
    for (int64_t col = 0, row = 0; col < model->lp.matrix.cols; col++) {
        if (col_basis[col] == CANTLE_AT_UPPER)
            write_record(out, "UL", names.cols[col], "_dummy_"); /* CLP passes over a line with one name */
        if (col_basis[col] != CANTLE_BASIC)
            continue;
        while (row_basis[row] == CANTLE_BASIC)
            row++;
        write_record(out, row_basis[row] == CANTLE_AT_UPPER ? "XU" : "XL", names.cols[col], names.rows[row]);
        row++;
    }
    write_text(out, "ENDATA\n");
}

static void write_highs_side(text_writer *out, const char *heading, const char *const *names, const uint8_t *statuses,
                             int64_t count)
{
    static const int numbers[] = {[CANTLE_BASIC] = HIGHS_BASIC,
                                  [CANTLE_AT_LOWER] = HIGHS_LOWER,
                                  [CANTLE_AT_UPPER] = HIGHS_UPPER,
                                  [CANTLE_AT_ZERO] = HIGHS_ZERO};
    write_text(out, heading);
    write_count(out, count);
    for (int64_t k = 0; k < count; k++) {
        write_text(out, "\n");
        write_text(out, names[k]);
        write_text(out, " ");
        write_count(out, numbers[statuses[k]]);
    }
    write_text(out, "\n");
}

cantle_status cantle_basis_write(const cantle_model *model, const uint8_t *col_basis, const uint8_t *row_basis,
                                 const char *path, const cantle_options *options, cantle_error *error)
{
    if (!model || !path)
        return FAIL(error, CANTLE_BAD_INPUT, "cantle_basis_write needs a model and a path");
    int64_t rows = model->lp.matrix.rows, cols = model->lp.matrix.cols;
    TRY(check_basis(col_basis, cols, row_basis, rows, error));
    int64_t basics = count_basics(col_basis, cols) + count_basics(row_basis, rows);
    if (basics != rows)
        return FAIL(error, CANTLE_BAD_INPUT, "the basis has %" PRId64 " basics, but the model has %" PRId64 " rows",
                    basics, rows);
    text_writer out;
    TRY(writer_open(&out, path, options, error));
    SCRATCH_POOL(scratch);
    written_names names;
    cantle_status status = choose_written_names(&model->lp, &mps_name_rules, &out, &scratch, &names);
    if (status == CANTLE_OK && span_ends_with((span){path, length_without_compression(path)}, ".highs.bas")) {
        write_highs_side(&out, "HiGHS_basis_file v2\nValid\n# Columns ", names.cols, col_basis, cols);
        write_highs_side(&out, "# Rows ", names.rows, row_basis, rows);
    } else if (status == CANTLE_OK) {
        write_records(&out, model, names, col_basis, row_basis);
    }
    return writer_close(&out, status);
}
