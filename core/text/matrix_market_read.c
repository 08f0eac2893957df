#include "core/text/matrix_market_read.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/sparse_import.h"
#include "core/text/number.h"
#include "core/text/pieces.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define MOST_ENTRIES (INT64_C(1) << 40)

enum { MOST_WORDS = 6 };

typedef struct {
    cantle_host_matrix shown; /* first, so that the two share an address */
    pool memory;
} host_matrix;

typedef struct {
    int32_t row, col; /* not set in an array */
    double value;
} entry_record;

typedef struct {
    text_reader *text;
    cantle_host_matrix *matrix;
    int64_t rows, cols, promised, listed;
    int32_t next_row, next_col; /* in an array */
    bool has_lower, has_upper;

    pool *memory;
    int32_t *row, *col; /* the entries so far, with their mirror images */
    double *value;
    int64_t count, capacity;
} matrix_reader;

/* Splits a line, and leaves out its comment. */
static int take_words(const char **at, span *words)
{
    int count = split_line(at, words, MOST_WORDS);
    for (int k = 0; k < count && k < MOST_WORDS; k++)
        if (words[k].text[0] == '%')
            return k;
    return count;
}

static cantle_status read_qualifiers(const matrix_reader *in, const span *word)
{
    cantle_host_matrix *matrix = in->matrix;
    if (!span_is(word[0], "matrix"))
        return TEXT_FAIL(in->text, "the file holds a '%.*s', and only a matrix can be read", SHOWN(word[0]));
    matrix->is_array = span_is(word[1], "array");
    if (!matrix->is_array && !span_is(word[1], "coordinate"))
        return TEXT_FAIL(in->text, "the format must be coordinate or array, not '%.*s'", SHOWN(word[1]));
    if (span_is(word[2], "complex"))
        return TEXT_FAIL(in->text, "the matrix is complex, and only real ones can be read");
    matrix->is_pattern = span_is(word[2], "pattern");
    if (!matrix->is_pattern && !span_is(word[2], "real") && !span_is(word[2], "double") &&
        !span_is(word[2], "integer") && !span_is(word[2], "unsigned-integer"))
        return TEXT_FAIL(in->text, "the field must be real, integer or pattern, not '%.*s'", SHOWN(word[2]));
    if (matrix->is_pattern && matrix->is_array)
        return TEXT_FAIL(in->text, "an array cannot be a pattern");
    if (span_is(word[3], "symmetric") || span_is(word[3], "hermitian"))
        matrix->symmetry = CANTLE_SYMMETRIC;
    else if (span_is(word[3], "skew-symmetric"))
        matrix->symmetry = CANTLE_SKEW_SYMMETRIC;
    else if (!span_is(word[3], "general"))
        return TEXT_FAIL(in->text, "the symmetry must be general, symmetric or skew-symmetric, not '%.*s'",
                         SHOWN(word[3]));
    return CANTLE_OK;
}

static cantle_status read_banner(const matrix_reader *in)
{
    for (;;) {
        span line, word[MOST_WORDS];
        TRY(text_next_line(in->text, &line));
        int count = line.size > 0 ? split_line(&line.text, word, MOST_WORDS) : 0;
        if (line.size == 0 || (count > 0 && word[0].text[0] != '%' && word[0].text[0] != '#'))
            return TEXT_FAIL(in->text, "a Matrix Market file begins with %%%%MatrixMarket, and this one does not");
        if (count > 0 && memmem(word[0].text, word[0].size, "MatrixMarket\xc2\xa0", strlen("MatrixMarket") + 2))
            return TEXT_FAIL(in->text, "'%.*s' is no banner", SHOWN(word[0]));
        if (count == 0 || (!span_is(word[0], "%%MatrixMarket") && !span_is(word[0], "%MatrixMarket")))
            continue;
        if (count < 5)
            return TEXT_FAIL(in->text, "the banner needs four words, such as: matrix coordinate real general");
        return read_qualifiers(in, word + 1);
    }
}

static int32_t first_row_listed(const matrix_reader *in, int32_t col)
{
    return in->matrix->symmetry == CANTLE_GENERAL ? 0 : col + (in->matrix->symmetry == CANTLE_SKEW_SYMMETRIC);
}

static cantle_status check_sizes(matrix_reader *in)
{
    cantle_symmetry symmetry = in->matrix->symmetry;
    if (in->rows > CSR_MAX_DIMENSION || in->cols > CSR_MAX_DIMENSION)
        return TEXT_FAIL(in->text, "a matrix has at most %d rows and as many columns", CSR_MAX_DIMENSION);
    if (symmetry != CANTLE_GENERAL && in->rows != in->cols)
        return TEXT_FAIL(in->text, "a symmetric matrix must be square, not %" PRId64 " x %" PRId64, in->rows, in->cols);
    if (in->matrix->is_array && symmetry == CANTLE_GENERAL)
        in->promised = in->rows * in->cols;
    else if (in->matrix->is_array)
        in->promised = in->rows * (in->rows + (symmetry == CANTLE_SYMMETRIC ? 1 : -1)) / 2;
    if (in->promised > MOST_ENTRIES)
        return TEXT_FAIL(in->text, "the file claims more entries than the limit of %" PRId64, MOST_ENTRIES);
    in->next_row = first_row_listed(in, 0);
    return CANTLE_OK;
}

static cantle_status read_sizes(matrix_reader *in)
{
    span line, word[MOST_WORDS];
    int count = 0;
    while (count == 0) {
        TRY(text_next_line(in->text, &line));
        if (line.size == 0)
            return TEXT_FAIL(in->text, "the file ends before the matrix's size");
        count = take_words(&line.text, word);
    }
    if (count != (in->matrix->is_array ? 2 : 3) || !parse_count(word[0], &in->rows) ||
        !parse_count(word[1], &in->cols) || (count == 3 && !parse_count(word[2], &in->promised)))
        return TEXT_FAIL(in->text, "expected the numbers of %s",
                         in->matrix->is_array ? "rows and columns" : "rows, columns and entries");
    return check_sizes(in);
}

static cantle_status decode_index(span word, int64_t size, const char *noun, int32_t *index, const text_reader *text)
{
    int64_t number = 0;
    if (!parse_count(word, &number) || number < 1 || number > size)
        return TEXT_FAIL(text, "the %s must be a whole number from 1 to %" PRId64 ", not '%.*s'", noun, size,
                         SHOWN(word));
    *index = (int32_t)(number - 1);
    return CANTLE_OK;
}

/* Faults are described only if `text` is not NULL. */
static cantle_status decode_entry(const matrix_reader *in, const span *word, int count, entry_record *entry,
                                  const text_reader *text)
{
    static const char *const forms[] = {"one value", "a row and a column", "a row, a column and a value"};
    const cantle_host_matrix *matrix = in->matrix;
    int expected = matrix->is_array ? 1 : matrix->is_pattern ? 2 : 3;
    if (count != expected)
        return TEXT_FAIL(text, "expected %s, but the line has %d fields", forms[expected - 1], count);
    *entry = (entry_record){.value = 1};
    span number = word[count - 1];
    if (!matrix->is_pattern && (!parse_real(number, &entry->value) || isinf(entry->value)))
        return TEXT_FAIL(text, "'%.*s' %s", SHOWN(number), number_fault(number));
    if (matrix->is_array)
        return CANTLE_OK;
    TRY(decode_index(word[0], in->rows, "row", &entry->row, text));
    TRY(decode_index(word[1], in->cols, "column", &entry->col, text));
    if (matrix->symmetry == CANTLE_SKEW_SYMMETRIC && entry->row == entry->col && entry->value != 0)
        return TEXT_FAIL(text, "the diagonal of a skew-symmetric matrix must be zero");
    return CANTLE_OK;
}

static void parse_piece(const void *state, text_piece *piece)
{
    entry_record *entries = piece->records;
    for (const char *next = piece->at; next < piece->end; piece->at = next, piece->lines++) {
        span word[MOST_WORDS];
        int count = take_words(&next, word);
        if (count > 0 && decode_entry(state, word, count, &entries[piece->count], NULL) != CANTLE_OK)
            return;
        piece->count += count > 0;
    }
}

/* Memory follows the entries that are there, not the number that the file claims. */
static cantle_status make_room(matrix_reader *in, int64_t more)
{
    if (in->count + more <= in->capacity)
        return CANTLE_OK;
    in->capacity = in->count + more + in->count / 2;
    in->row = pool_resize(in->memory, in->row, in->capacity, sizeof *in->row);
    in->col = pool_resize(in->memory, in->col, in->capacity, sizeof *in->col);
    in->value = pool_resize(in->memory, in->value, in->capacity, sizeof *in->value);
    return in->memory->failed ? OUT_OF_MEMORY(in->text->error, "the matrix") : CANTLE_OK;
}

static void add_entry(matrix_reader *in, int32_t row, int32_t col, double value)
{
    in->row[in->count] = row;
    in->col[in->count] = col;
    in->value[in->count++] = value;
}

static void place_in_array(matrix_reader *in, entry_record *entry)
{
    entry->row = in->next_row++;
    entry->col = in->next_col;
    if (in->next_row == in->rows)
        in->next_row = first_row_listed(in, ++in->next_col);
}

static cantle_status refuse_surplus(const matrix_reader *in)
{
    span word[MOST_WORDS];
    for (int64_t listed = in->listed; listed <= in->promised; in->text->line++)
        listed += take_words(&in->text->at, word) > 0;
    return TEXT_FAIL(in->text, "more entries than the %" PRId64 " that the size line gives", in->promised);
}

static cantle_status apply_piece(void *state, const text_piece *piece)
{
    matrix_reader *in = state;
    cantle_symmetry symmetry = in->matrix->symmetry;
    if (in->listed + piece->count > in->promised)
        return refuse_surplus(in);
    in->listed += piece->count;
    TRY(make_room(in, 2 * (int64_t)piece->count));
    for (int32_t k = 0; k < piece->count; k++) {
        entry_record entry = ((const entry_record *)piece->records)[k];
        if (in->matrix->is_array)
            place_in_array(in, &entry);
        add_entry(in, entry.row, entry.col, entry.value);
        if (symmetry == CANTLE_GENERAL || entry.row == entry.col)
            continue;
        add_entry(in, entry.col, entry.row, symmetry == CANTLE_SYMMETRIC ? entry.value : -entry.value);
        in->has_lower |= entry.row > entry.col;
        in->has_upper |= entry.row < entry.col;
    }
    return CANTLE_OK;
}

static cantle_status read_entries(matrix_reader *in)
{
    static const piece_parser parser = {
        .record_size = sizeof(entry_record), .shortest_line = 2, .parse = parse_piece, .apply = apply_piece};
    TRY(text_parse_pieces(in->text, &parser, in));
    span line, word[MOST_WORDS] = {0};
    TRY(text_next_line(in->text, &line));
    if (line.size > 0) {
        entry_record entry;
        decode_entry(in, word, take_words(&line.text, word), &entry, in->text);
        return CANTLE_BAD_INPUT;
    }
    if (in->listed < in->promised)
        return TEXT_FAIL(in->text, "the file ends after %" PRId64 " of its %" PRId64 " entries; it may be cut short",
                         in->listed, in->promised);
    return CANTLE_OK;
}

static cantle_status assemble(const matrix_reader *in, pool *owner)
{
    const text_reader *text = in->text;
    cantle_sparse entries = {CANTLE_COO, in->rows,  in->cols,     in->count,    in->row,
                             in->col,    in->value, CANTLE_INT32, CANTLE_INT32, CANTLE_FP64};
    csr a;
    cantle_error cause;
    if (sparse_import(&entries, IMPORT_BY_ROWS, IMPORT_KEEP_ZEROS, options_threads(&text->options), owner, &a,
                      &cause) != CANTLE_OK)
        return FAIL(text->error, cause.status, "%s: %s", text->label, cause.message);
    if (csr_nnz(&a) < in->count && in->has_lower && in->has_upper)
        return FAIL(text->error, CANTLE_BAD_INPUT,
                    "%s: the banner says symmetric, but the file lists both triangles; list one, or say general",
                    text->label);
    if (csr_nnz(&a) < in->count)
        log_line(&text->options, CANTLE_LOG_WARNING, "%s: repeated entries are summed (%" PRId64 " of them)",
                 text->label, in->count - csr_nnz(&a));
    in->matrix->sparse = sparse_view(&a, IMPORT_BY_ROWS);
    return CANTLE_OK;
}

cantle_status matrix_market_from_text(text_reader *text, pool *owner, cantle_host_matrix *out)
{
    SCRATCH_POOL(scratch);
    matrix_reader in = {.text = text, .matrix = out, .memory = &scratch};
    TRY(read_banner(&in));
    TRY(read_sizes(&in));
    TRY(read_entries(&in));
    return assemble(&in, owner);
}

/* SuiteSparse keeps right-hand sides and the like beside NAME/NAME.mtx, as NAME/NAME_b.mtx. */
bool matrix_market_is_main(span folder, span file)
{
    bool is_companion = folder.size > 0 && file.size > folder.size && file.text[folder.size] == '_' &&
                        span_equals(folder, (span){file.text, folder.size});
    return span_ends_with(file, ".mtx") && !is_companion;
}

static cantle_status read_matrix(text_input input, const cantle_options *options, cantle_host_matrix **out,
                                 cantle_error *error)
{
    static const member_choice choice = {matrix_market_is_main, ".mtx file"};
    if (!out)
        return FAIL(error, CANTLE_BAD_INPUT, "the place for the matrix is NULL");
    *out = NULL;
    OWNED(cantle_host_matrix) matrix = (cantle_host_matrix *)NEW(host_matrix, 0);
    if (!matrix)
        return OUT_OF_MEMORY(error, "the matrix");
    SCOPED_READER(text);
    TRY(text_open(&text, input, &choice, options, error));
    TRY(matrix_market_from_text(&text, &((host_matrix *)matrix)->memory, matrix));
    *out = HAND_OVER(matrix);
    return CANTLE_OK;
}

cantle_status cantle_matrix_market_read(const char *path, const cantle_options *options, cantle_host_matrix **out,
                                        cantle_error *error)
{
    return read_matrix((text_input){.path = path}, options, out, error);
}

cantle_status cantle_matrix_market_parse(const char *text, size_t size, const char *label,
                                         const cantle_options *options, cantle_host_matrix **out, cantle_error *error)
{
    return read_matrix((text_input){label ? label : "text", true, {text, size}}, options, out, error);
}

void cantle_host_matrix_to_dense(const cantle_host_matrix *matrix, double *values)
{
    const cantle_sparse *a = &matrix->sparse;
    const int64_t *start = a->row;
    const int32_t *col = a->col;
    for (int64_t k = 0; k < a->rows * a->cols; k++)
        values[k] = 0;
    for (int64_t row = 0; row < a->rows; row++)
        for (int64_t k = start[row]; k < start[row + 1]; k++)
            values[col[k] * a->rows + row] = ((const double *)a->values)[k];
}

void cantle_host_matrix_destroy(cantle_host_matrix *matrix)
{
    if (matrix)
        pool_release(&((host_matrix *)matrix)->memory);
    free(matrix);
}
