#include "cli/command.h"
#include "cli/console.h"
#include "cli/json.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { LENGTH_BINS = 32 }; /* lengths 0, 1, 2-3, 4-7 and so on */

typedef enum { FREE, LOWER_ONLY, UPPER_ONLY, BOXED, FIXED, BOUND_KINDS } bound_kind;

static const char *const bound_keys[] = {"free", "lower", "upper", "both", "equal"};
static const char *const bound_titles[] = {"no bound", "lower bound only", "upper bound only", "two bounds",
                                           "equal bounds"};

/* Of the finite magnitudes other than zero; both are 0 where there is none. */
typedef struct {
    double least, most;
} range;

/* The rows or the columns. */
typedef struct {
    int64_t kinds[BOUND_KINDS], lengths[LENGTH_BINS], longest;
    range bounds;
} side;

typedef struct {
    side rows, cols;
    range matrix, cost;
} statistics;

static void widen(range *so_far, const double *values, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        double size = fabs(values[i]);
        if (size > 0 && isfinite(size))
            *so_far = (range){so_far->least > 0 ? fmin(so_far->least, size) : size, fmax(so_far->most, size)};
    }
}

static bound_kind kind_of(double lower, double upper)
{
    if (isinf(lower))
        return isinf(upper) ? FREE : UPPER_ONLY;
    if (isinf(upper))
        return LOWER_ONLY;
    return lower == upper ? FIXED : BOXED;
}

static void add_line(side *lines, double lower, double upper, int64_t length)
{
    lines->kinds[kind_of(lower, upper)]++;
    widen(&lines->bounds, (double[]){lower, upper}, 2);
    lines->lengths[length ? ilogb((double)length) + 1 : 0]++;
    if (length > lines->longest)
        lines->longest = length;
}

static statistics measure(const cantle_lp *lp)
{
    const cantle_sparse *a = &lp->matrix;
    const int64_t *starts = a->col;
    const int32_t *rows = a->row;
    statistics found = {0};
    int32_t *row_lengths = allocate(a->rows * sizeof *row_lengths);
    for (int64_t k = 0; k < a->nnz; k++)
        row_lengths[rows[k]]++;
    for (int64_t i = 0; i < a->rows; i++)
        add_line(&found.rows, lp->row_lower[i], lp->row_upper[i], row_lengths[i]);
    for (int64_t j = 0; j < a->cols; j++)
        add_line(&found.cols, lp->col_lower[j], lp->col_upper[j], starts[j + 1] - starts[j]);
    widen(&found.matrix, a->values, a->nnz);
    widen(&found.cost, lp->cost, a->cols);
    free(row_lengths);
    return found;
}

static int64_t bin_start(int bin)
{
    return (INT64_C(1) << bin) / 2;
}

static json_t *range_json(range values)
{
    return values.most > 0 ? json_pack("[ff]", values.least, values.most) : json_null();
}

static json_t *side_json(const side *lines)
{
    json_t *kinds = json_object(), *lengths = json_array();
    for (int kind = 0; kind < BOUND_KINDS; kind++)
        json_object_set_new(kinds, bound_keys[kind], count_json(lines->kinds[kind]));
    for (int bin = 0; bin < LENGTH_BINS; bin++)
        if (lines->lengths[bin])
            json_array_append_new(lengths, json_pack("{sososo}", "from", count_json(bin_start(bin)), "to",
                                                     count_json(bin_start(bin + 1) - 1), "count",
                                                     count_json(lines->lengths[bin])));
    return json_pack("{sosososo}", "bounds", kinds, "bound_range", range_json(lines->bounds), "longest",
                     count_json(lines->longest), "lengths", lengths);
}

static json_t *model_json(const cantle_model *model, const statistics *found)
{
    const cantle_lp *lp = cantle_model_view(model);
    json_t *info = json_object();
    json_object_set_new(info, "name", text_json(cantle_model_name(model)));
    json_object_set_new(info, "rows", count_json(lp->matrix.rows));
    json_object_set_new(info, "cols", count_json(lp->matrix.cols));
    json_object_set_new(info, "nnz", count_json(lp->matrix.nnz));
    json_object_set_new(info, "integer_cols", count_json(cantle_model_integer_count(model)));
    json_object_set_new(info, "sense", json_string(lp->maximize ? "maximize" : "minimize"));
    json_object_set_new(info, "offset", number_json(lp->offset));
    json_object_set_new(info, "matrix_range", range_json(found->matrix));
    json_object_set_new(info, "cost_range", range_json(found->cost));
    json_object_set_new(info, "by_row", side_json(&found->rows));
    json_object_set_new(info, "by_col", side_json(&found->cols));
    return info;
}

static void print_range(const char *title, range values)
{
    if (values.most > 0)
        printf("  %-16s %g to %g\n", title, values.least, values.most);
}

static void print_counts(const char *title, int64_t rows, int64_t cols)
{
    if (rows || cols)
        printf("%-26s %11" PRId64 " %11" PRId64 "\n", title, rows, cols);
}

static void print_model(const cantle_model *model, const statistics *found)
{
    const cantle_lp *lp = cantle_model_view(model);
    const char *name = cantle_model_name(model);
    printf("%s%s%s, %" PRId64 " rows, %" PRId64 " columns, %" PRId64 " nonzeros\n", name, *name ? ": " : "",
           lp->maximize ? "maximize" : "minimize", lp->matrix.rows, lp->matrix.cols, lp->matrix.nnz);
    puts("\nMagnitudes");
    print_range("matrix", found->matrix);
    print_range("costs", found->cost);
    print_range("row bounds", found->rows.bounds);
    print_range("column bounds", found->cols.bounds);

    printf("\n%-26s %11s %11s\n", "", "rows", "columns");
    for (int kind = 0; kind < BOUND_KINDS; kind++)
        print_counts(bound_titles[kind], found->rows.kinds[kind], found->cols.kinds[kind]);
    print_counts("integer, to be relaxed", 0, cantle_model_integer_count(model));
    putchar('\n');
    for (int bin = 0; bin < LENGTH_BINS; bin++) {
        char title[64];
        snprintf(title, sizeof title, bin < 2 ? "length %" PRId64 : "length %" PRId64 " to %" PRId64, bin_start(bin),
                 bin_start(bin + 1) - 1);
        print_counts(title, found->rows.lengths[bin], found->cols.lengths[bin]);
    }
    print_counts("greatest length", found->rows.longest, found->cols.longest);
}

static cantle_status run_info(invocation *call, cantle_error *error)
{
    cantle_model *model = NULL;
    show_log(call->options, false);
    TRY(read_model(call, call->operands[0], &model, error));
    statistics found = measure(cantle_model_view(model));
    if (call->json)
        print_json(model_json(model, &found));
    else
        print_model(model, &found);
    cantle_model_destroy(model);
    return CANTLE_OK;
}

const command info_command = {
    .name = "info",
    .operands = "FILE",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Describe a model: its size, bounds, magnitudes and row lengths.",
    .example = "model.mps",
    .options = TAKES_THREADS,
    .run = run_info,
};
