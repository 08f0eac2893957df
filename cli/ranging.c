#include "cli/common/console.h"
#include "cli/common/files.h"
#include "cli/common/json.h"
#include "cli/solution.h"
#include "core/base/owned.h"

typedef struct {
    const char *key, *number;
    int64_t count;
    const char *const *names;
    const uint8_t *statuses;
    const double *lowest, *highest;
} ranged_lines;

static void write_lines(FILE *stream, const ranged_lines *lines)
{
    fprintf(stream, "\"%s\": [", lines->key);
    for (int64_t k = 0; k < lines->count; k++) {
        json_t *line = json_pack("{sososss[oo]}", "index", json_integer(k), "name",
                                 text_json(lines->names ? lines->names[k] : NULL), "status",
                                 cantle_basis_status_name(lines->statuses[k]), lines->number,
                                 number_json(lines->lowest[k]), number_json(lines->highest[k]));
        fputs(k ? ",\n" : "\n", stream);
        json_dumpf(line, stream, 0);
        json_decref(line);
    }
    fputc(']', stream);
}

static void write_both(FILE *stream, const void *content)
{
    const ranged_lines *both = content;
    fputc('{', stream);
    write_lines(stream, &both[0]);
    fputs(",\n", stream);
    write_lines(stream, &both[1]);
    fputs("}\n", stream);
}

cantle_status write_ranging(const char *path, cantle_model *model, const cantle_result *result,
                            const cantle_options *options, cantle_error *error)
{
    const cantle_lp *lp = cantle_model_view(model);
    OWNED(cantle_ranging) ranges = NULL;
    TRY(cantle_find_ranging(model, result->col_basis, result->row_basis, options, &ranges, error));
    const ranged_lines both[] = {
        {"columns", "cost", ranges->cols, lp->col_names, result->col_basis, ranges->cost_lowest, ranges->cost_highest},
        {"rows", "bound", ranges->rows, lp->row_names, result->row_basis, ranges->bound_lowest, ranges->bound_highest}};
    return replace_file(path, write_both, both, error);
}
