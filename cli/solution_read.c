#include "cli/console.h"
#include "cli/files.h"
#include "cli/json.h"
#include "cli/solution.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static cantle_status read_vector(const char *path, const json_t *root, const char *key, int64_t count, const char *unit,
                                 double **out, cantle_error *error)
{
    const json_t *list = json_object_get(root, key);
    if (!list || json_is_null(list))
        return CANTLE_OK;
    if (!json_is_array(list))
        return FAIL(error, CANTLE_BAD_INPUT, "%s: %s must be a list of numbers", path, key);
    if ((int64_t)json_array_size(list) != count)
        return FAIL(error, CANTLE_BAD_INPUT, "%s: %s has %zu entries, but the model has %" PRId64 " %s", path, key,
                    json_array_size(list), count, unit);
    *out = allocate(count * sizeof **out);
    for (int64_t i = 0; i < count; i++) {
        const json_t *entry = json_array_get(list, i);
        if (!json_is_number(entry))
            return FAIL(error, CANTLE_BAD_INPUT, "%s: %s[%" PRId64 "] is not a number", path, key, i);
        (*out)[i] = json_number_value(entry);
    }
    return CANTLE_OK;
}

static cantle_status read_point(const char *path, const json_t *root, const cantle_lp *lp, start_point *point,
                                cantle_error *error)
{
    double version = json_number_value(json_object_get(root, "format_version"));
    if (version > SOLUTION_FORMAT_VERSION)
        return FAIL(error, CANTLE_BAD_INPUT, "%s has format version %g, and this release reads up to %d", path, version,
                    SOLUTION_FORMAT_VERSION);
    TRY(read_vector(path, root, "x", lp->matrix.cols, "columns", &point->x, error));
    TRY(read_vector(path, root, "y", lp->matrix.rows, "rows", &point->y, error));
    if (!point->x && !point->y)
        return FAIL(error, CANTLE_BAD_INPUT, "%s has neither x nor y to start from", path);
    return CANTLE_OK;
}

static cantle_status read_json(const char *path, FILE *stream, const cantle_lp *lp, start_point *point,
                               cantle_error *error)
{
    json_error_t problem;
    json_t *root = json_loadf(stream, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return FAIL(error, CANTLE_BAD_INPUT, "%s:%d: not valid JSON: %s", path, problem.line, problem.text);
    cantle_status status = read_point(path, root, lp, point, error);
    json_decref(root);
    return status;
}

typedef struct {
    const char *path;
    int64_t line, values;
    json_t *columns; /* a hash table from each name to its index, or to null once it has a value */
    double *x;
} sol_reader;

static char *trim(char *text)
{
    for (size_t end = strlen(text); end && isspace((unsigned char)text[end - 1]);)
        text[--end] = '\0';
    return text + strspn(text, " \t");
}

/* The value is the last word, since a name from a fixed-format file may hold spaces. */
static char *split_off_value(char *line)
{
    char *value = line + strlen(line);
    while (value > line && !isspace((unsigned char)value[-1]))
        value--;
    if (value == line)
        return NULL;
    value[-1] = '\0';
    return value;
}

static cantle_status read_sol_line(sol_reader *reader, char *line, cantle_error *error)
{
    char *value = split_off_value(line), *name = trim(line), *end = NULL;
    const json_t *column = json_object_get(reader->columns, name);
    if (!column && (!*name || *name == '#' || strcmp(name, "=obj=") == 0))
        return CANTLE_OK;
    double number = value ? strtod(value, &end) : 0;
    const char *problem = NULL;
    if (!value || *end || !isfinite(number))
        problem = "must be followed by a finite number";
    else if (!column)
        problem = "is not a column of the model";
    else if (json_is_null(column))
        problem = "has a value already";
    if (problem)
        return FAIL(error, CANTLE_BAD_INPUT, "%s:%" PRId64 ": '%s' %s", reader->path, reader->line, name, problem);
    reader->x[json_integer_value(column)] = number;
    reader->values++;
    json_object_set_new_nocheck(reader->columns, name, json_null());
    return CANTLE_OK;
}

static cantle_status read_sol(const char *path, FILE *stream, const cantle_lp *lp, start_point *point,
                              cantle_error *error)
{
    point->x = allocate(lp->matrix.cols * sizeof *point->x);
    sol_reader reader = {.path = path, .columns = json_object(), .x = point->x};
    for (int64_t j = 0; j < lp->matrix.cols; j++)
        json_object_set_new_nocheck(reader.columns, lp->col_names[j], json_integer(j));

    cantle_status status = CANTLE_OK;
    char *line = NULL;
    for (size_t size = 0; status == CANTLE_OK && getline(&line, &size, stream) >= 0;) {
        reader.line++;
        status = read_sol_line(&reader, trim(line), error);
    }
    free(line);
    json_decref(reader.columns);
    if (status == CANTLE_OK && !reader.values && lp->matrix.cols)
        return FAIL(error, CANTLE_BAD_INPUT, "%s has no values to start from", path);
    return status;
}

cantle_status read_start_point(const char *path, const cantle_lp *lp, start_point *point, cantle_error *error)
{
    FILE *stream = fopen(path, "r");
    if (!stream)
        return file_error("read", path, error);
    char mark[4] = "";
    bool has_mark = fgets(mark, sizeof mark, stream) && strcmp(mark, "\xEF\xBB\xBF") == 0;
    for (size_t i = strlen(mark); i && !has_mark;) /* glibc and musl take back several bytes, from a pipe too */
        ungetc((unsigned char)mark[--i], stream);
    cantle_status status = (has_extension(path, ".sol") ? read_sol : read_json)(path, stream, lp, point, error);
    if (ferror(stream))
        status = file_error("read", path, error);
    fclose(stream);
    return status;
}
