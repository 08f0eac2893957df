#include "cli/common/console.h"
#include "cli/common/files.h"
#include "cli/common/json.h"
#include "cli/solution.h"

#include <inttypes.h>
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

static cantle_status read_statuses(const char *path, const json_t *basis, const char *key, int64_t count, uint8_t **out,
                                   cantle_error *error)
{
    const json_t *list = json_object_get(basis, key);
    if (!json_is_array(list) || (int64_t)json_array_size(list) != count)
        return FAIL(error, CANTLE_BAD_INPUT, "%s: the basis needs a list of the model's %" PRId64 " %s", path, count,
                    key);
    *out = allocate(count);
    for (int64_t i = 0; i < count; i++) {
        const char *word = json_string_value(json_array_get(list, i)), *name = NULL;
        while ((name = cantle_basis_status_name((*out)[i])) && (!word || strcmp(word, name) != 0))
            (*out)[i]++;
        if (!name)
            return FAIL(error, CANTLE_BAD_INPUT, "%s: the basis's %s[%" PRId64 "] is not basic, lower, upper or zero",
                        path, key, i);
    }
    return CANTLE_OK;
}

/* A job that is queued again may find that its last run ended with a ray, and then finds the ray anew. */
static cantle_status require_ray(const char *path, const json_t *root, const cantle_lp *lp, cantle_error *error)
{
    __attribute__((cleanup(free_start_point))) start_point ray = {0};
    TRY(read_vector(path, root, "primal_ray", lp->matrix.cols, "columns", &ray.x, error));
    TRY(read_vector(path, root, "dual_ray", lp->matrix.rows, "rows", &ray.y, error));
    return ray.x || ray.y ? CANTLE_OK : FAIL(error, CANTLE_BAD_INPUT, "%s has neither x nor y to start from", path);
}

static cantle_status parse_json(const char *path, const char *text, const cantle_lp *lp, start_point *point,
                                cantle_error *error)
{
    json_error_t problem;
    json_auto_t *root = json_loads(text, JSON_DECODE_INT_AS_REAL | JSON_REJECT_DUPLICATES, &problem);
    if (!root)
        return FAIL(error, CANTLE_BAD_INPUT, "%s:%d: not valid JSON: %s", path, problem.line, problem.text);
    double version = json_number_value(json_object_get(root, "format_version"));
    if (version > SOLUTION_FORMAT_VERSION)
        return FAIL(error, CANTLE_BAD_INPUT, "%s has format version %g, and this release reads up to %d", path, version,
                    SOLUTION_FORMAT_VERSION);
    TRY(read_vector(path, root, "x", lp->matrix.cols, "columns", &point->x, error));
    TRY(read_vector(path, root, "y", lp->matrix.rows, "rows", &point->y, error));
    point->state_size = (int64_t)json_array_size(json_object_get(root, "state"));
    TRY(read_vector(path, root, "state", point->state_size, "numbers", &point->state, error));
    const json_t *basis = json_object_get(root, "basis");
    if (basis && !json_is_null(basis)) {
        TRY(read_statuses(path, basis, "columns", lp->matrix.cols, &point->col_basis, error));
        return read_statuses(path, basis, "rows", lp->matrix.rows, &point->row_basis, error);
    }
    return point->x || point->y ? CANTLE_OK : require_ray(path, root, lp, error);
}

static cantle_status parse_start(const char *path, file_text file, const cantle_lp *lp, start_point *point,
                                 cantle_error *error)
{
    if (strncmp(file.text, "\xFF\xFE", 2) == 0 || strncmp(file.text, "\xFE\xFF", 2) == 0)
        return FAIL(error, CANTLE_BAD_INPUT, "%s: the file is UTF-16 text; save it as UTF-8", path);
    if (strlen(file.text) < file.size)
        return FAIL(error, CANTLE_BAD_INPUT, "%s: a NUL byte: this is not plain text", path);
    bool is_json = has_extension(path, ".json") ||
                   (!has_extension(path, ".sol") && file.text[strspn(file.text, " \t\r\n")] == '{');
    return is_json ? parse_json(path, file.text, lp, point, error) : parse_sol(path, file.text, lp, point, error);
}

cantle_status read_start_point(const char *path, const cantle_lp *lp, start_point *point, cantle_error *error)
{
    file_text file;
    cantle_status status = read_text(path, SIZE_MAX, &file, error);
    if (status == CANTLE_OK)
        status = parse_start(path, file, lp, point, error);
    free(file.text);
    return status;
}

cantle_status read_start_basis(const char *path, const cantle_model *model, start_point *point, cantle_error *error)
{
    const cantle_sparse *a = &cantle_model_view(model)->matrix;
    point->col_basis = allocate(a->cols);
    point->row_basis = allocate(a->rows);
    return cantle_basis_read(model, path, NULL, point->col_basis, point->row_basis, error);
}

void free_start_point(start_point *point)
{
    free(point->x);
    free(point->y);
    free(point->state);
    free(point->col_basis);
    free(point->row_basis);
}
