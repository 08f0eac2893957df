#include "cli/common/files.h"
#include "cli/common/json.h"
#include "cli/long_lists.h"
#include "cli/solution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const cantle_lp *lp;
    const cantle_result *result;
    int threads;
} solution;

static bool has_ray(const cantle_result *result)
{
    return result->dual_ray || result->primal_ray;
}

static void append_text(text_buffer *out, const char *text)
{
    append_bytes(out, text, strlen(text));
}

static void format_number(text_buffer *out, const void *values, int64_t index)
{
    double value = ((const double *)values)[index];
    if (isfinite(value))
        append_real(out, value);
    else
        append_text(out, "null");
}

static void append_quoted(text_buffer *out, const char *text)
{
    append_text(out, "\"");
    append_text(out, text);
    append_text(out, "\"");
}

static bool needs_no_escape(const char *text)
{
    while (*text >= ' ' && *text <= '~' && *text != '"' && *text != '\\')
        text++;
    return !*text;
}

static int append_dumped(const char *bytes, size_t size, void *out)
{
    append_bytes(out, bytes, size);
    return 0;
}

static void format_name(text_buffer *out, const void *names, int64_t index)
{
    const char *name = ((const char *const *)names)[index];
    if (needs_no_escape(name)) {
        append_quoted(out, name);
        return;
    }
    json_auto_t *escaped = text_json(name);
    json_dump_callback(escaped, append_dumped, out, JSON_ENCODE_ANY);
}

static void format_status(text_buffer *out, const void *statuses, int64_t index)
{
    append_quoted(out, cantle_basis_status_name(((const uint8_t *)statuses)[index]));
}

/* Arrays are streamed: as a tree of JSON values they would take five times their own memory. */
static void write_array(FILE *stream, const char *opening, item_formatter format, const void *items, int64_t count,
                        int threads)
{
    if (!items)
        return;
    fprintf(stream, ",\n%s: [", opening);
    write_list(stream, format, items, count, ", ", threads);
    fputc(']', stream);
}

static void write_json(FILE *stream, const void *content)
{
    const cantle_lp *lp = ((const solution *)content)->lp;
    const cantle_result *result = ((const solution *)content)->result;
    int threads = ((const solution *)content)->threads;
    json_auto_t *summary = summary_json(result);
    fprintf(stream, "{\"format_version\": %d,\n", SOLUTION_FORMAT_VERSION);
    json_dumpf(summary, stream, JSON_EMBED);
    if (!has_ray(result)) {
        write_array(stream, "\"x\"", format_number, result->x, result->cols, threads);
        write_array(stream, "\"y\"", format_number, result->y, result->rows, threads);
        write_array(stream, "\"reduced_costs\"", format_number, result->reduced_costs, result->cols, threads);
    }
    if (result->vertex) {
        write_array(stream, "\"basis\": {\"columns\"", format_status, result->col_basis, result->cols, threads);
        write_array(stream, "\"rows\"", format_status, result->row_basis, result->rows, threads);
        fputc('}', stream);
    }
    write_array(stream, "\"dual_ray\"", format_number, result->dual_ray, result->rows, threads);
    write_array(stream, "\"primal_ray\"", format_number, result->primal_ray, result->cols, threads);
    write_array(stream, "\"state\"", format_number, result->state, result->state_size, threads);
    write_array(stream, "\"col_names\"", format_name, (const void *)lp->col_names, result->cols, threads);
    write_array(stream, "\"row_names\"", format_name, (const void *)lp->row_names, result->rows, threads);
    fputs("}\n", stream);
}

/* Whether some name has spaces, and all stay distinct without them. */
static bool can_drop_spaces(const char *const *names, int64_t count)
{
    int64_t first = 0;
    while (first < count && !strchr(names[first], ' '))
        first++;
    if (first == count)
        return false;
    json_auto_t *distinct = json_object();
    for (int64_t k = 0; k < count; k++) {
        char *joined = name_without_spaces(names[k]);
        json_object_set_new_nocheck(distinct, joined, json_null());
        free(joined);
    }
    return (int64_t)json_object_size(distinct) == count;
}

typedef struct {
    const char *const *names;
    const double *values;
    bool drops_spaces;
} named_values;

static void format_line(text_buffer *out, const void *items, int64_t index)
{
    const named_values *lines = items;
    char *joined = lines->drops_spaces ? name_without_spaces(lines->names[index]) : NULL;
    append_text(out, joined ? joined : lines->names[index]);
    append_text(out, " ");
    append_real(out, lines->values[index]);
    append_text(out, "\n");
    free(joined);
}

/* HiGHS takes no comment line, but it and SCIP pass over the rest of the objective's. */
static void write_sol(FILE *stream, const void *content)
{
    const cantle_lp *lp = ((const solution *)content)->lp;
    const cantle_result *result = ((const solution *)content)->result;
    if (!has_ray(result))
        fprintf(stream, "=obj= %.17g%s", result->objective + 0.0, result->outcome == CANTLE_OPTIMAL ? "\n" : " ");
    if (result->outcome != CANTLE_OPTIMAL)
        fprintf(stream, "# Status = %s\n", cantle_outcome_name(result->outcome));
    if (has_ray(result))
        return;
    named_values lines = {lp->col_names, result->x, can_drop_spaces(lp->col_names, result->cols)};
    write_list(stream, format_line, &lines, result->cols, "", ((const solution *)content)->threads);
}

cantle_status write_solution(const char *path, const cantle_lp *lp, const cantle_result *result, int threads,
                             cantle_error *error)
{
    return replace_file(path, has_extension(path, ".sol") ? write_sol : write_json, &(solution){lp, result, threads},
                        error);
}
