#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/files.h"
#include "cli/common/json.h"
#include "cli/statistics.h"
#include "core/base/owned.h"

#include <inttypes.h>

static const char *const bound_keys[] = {"free", "lower", "upper", "both", "equal"};
static const char *const bound_titles[] = {"no bound", "lower bound only", "upper bound only", "two bounds",
                                           "equal bounds"};
static const char *const symmetry_names[] = {"general", "symmetric", "skew-symmetric"};
static const char *const device_kinds[] = {"cpu", "gpu"};

enum { DEVICE_KINDS = 2 };

static json_t *range_json(range values)
{
    return values.most > 0 ? json_pack("[ff]", values.least, values.most) : json_null();
}

static json_t *lengths_json(const length_counts *lengths)
{
    json_t *histogram = json_array();
    for (int bin = 0; bin < LENGTH_BINS; bin++)
        if (lengths->bins[bin])
            json_array_append_new(histogram, json_pack("{sososo}", "from", json_integer(bin_start(bin)), "to",
                                                       json_integer(bin_start(bin + 1) - 1), "count",
                                                       json_integer(lengths->bins[bin])));
    return json_pack("{soso}", "longest", json_integer(lengths->longest), "histogram", histogram);
}

static json_t *bounds_json(const bound_statistics *bounds)
{
    json_t *counts = json_pack("{so}", "range", range_json(bounds->values));
    for (int kind = 0; kind < BOUND_KINDS; kind++)
        json_object_set_new(counts, bound_keys[kind], json_integer(bounds->kinds[kind]));
    return counts;
}

static json_t *matrix_json(const cantle_sparse *a, const cantle_variant_choice *choices)
{
    matrix_statistics found = measure_matrix(a);
    json_t *info = size_json(a), *spmv = json_object();
    for (int k = 0; k < DEVICE_KINDS; k++)
        json_object_set_new(spmv, device_kinds[k],
                            json_pack("{ssss}", "variant", choices[k].variant, "reason", choices[k].reason));
    json_object_set_new(info, "spmv", spmv);
    json_object_set_new(info, "matrix_range", range_json(found.values));
    json_object_set_new(info, "row_lengths", lengths_json(&found.rows));
    json_object_set_new(info, "col_lengths", lengths_json(&found.cols));
    return info;
}

static void print_range(const char *title, range values)
{
    if (values.most > 0)
        printf("%-26s %g to %g\n", title, values.least, values.most);
}

static void print_counts(const char *title, int64_t rows, int64_t cols)
{
    if (rows || cols)
        printf("%-26s %11" PRId64 " %11" PRId64 "\n", title, rows, cols);
}

static void print_matrix(const char *kind, const cantle_sparse *a, const cantle_variant_choice *choices)
{
    matrix_statistics found = measure_matrix(a);
    printf("%s, %" PRId64 " rows, %" PRId64 " columns, %" PRId64 " nonzeros\n\n%-26s %11s %11s\n", kind, a->rows,
           a->cols, a->nnz, "", "rows", "columns");
    for (int bin = 0; bin < LENGTH_BINS; bin++) {
        char title[64];
        snprintf(title, sizeof title, bin < 2 ? "length %" PRId64 : "length %" PRId64 " to %" PRId64, bin_start(bin),
                 bin_start(bin + 1) - 1);
        print_counts(title, found.rows.bins[bin], found.cols.bins[bin]);
    }
    print_counts("greatest length", found.rows.longest, found.cols.longest);
    putchar('\n');
    for (int k = 0; k < DEVICE_KINDS; k++)
        printf("variant of Ax on a %-7s %s (%s)\n", device_kinds[k], choices[k].variant, choices[k].reason);
    print_range("matrix magnitudes", found.values);
}

static void describe_model(const cantle_model *model, const cantle_variant_choice *choices, bool as_json)
{
    const cantle_lp *lp = cantle_model_view(model);
    const char *name = cantle_model_name(model), *sense = lp->maximize ? "maximize" : "minimize";
    bound_statistics rows = measure_bounds(lp->row_lower, lp->row_upper, lp->matrix.rows);
    bound_statistics cols = measure_bounds(lp->col_lower, lp->col_upper, lp->matrix.cols);
    range costs = measure_range(lp->cost, lp->matrix.cols);
    const cantle_sparse *q = cantle_model_quadratic(model);
    range curvatures = q ? measure_range(q->values, q->nnz) : (range){0};
    if (as_json) {
        json_t *info = matrix_json(&lp->matrix, choices);
        json_object_set_new(info, "name", text_json(name));
        json_object_set_new(info, "sense", text_json(sense));
        json_object_set_new(info, "offset", number_json(lp->offset));
        json_object_set_new(info, "integer_cols", json_integer(cantle_model_integer_count(model)));
        json_object_set_new(info, "cost_range", range_json(costs));
        json_object_set_new(info, "quadratic_nnz", json_integer(q ? q->nnz : 0));
        json_object_set_new(info, "quadratic_range", range_json(curvatures));
        json_object_set_new(info, "row_bounds", bounds_json(&rows));
        json_object_set_new(info, "col_bounds", bounds_json(&cols));
        print_json(info);
        return;
    }
    if (*name)
        printf("%s: ", name);
    print_matrix(sense, &lp->matrix, choices);
    print_range("cost magnitudes", costs);
    if (q)
        printf("%-26s %" PRId64 "\n", "nonzeros of Q", q->nnz);
    print_range("magnitudes of Q", curvatures);
    print_range("row bound magnitudes", rows.values);
    print_range("column bound magnitudes", cols.values);
    printf("\n%-26s %11s %11s\n", "", "rows", "columns");
    for (int kind = 0; kind < BOUND_KINDS; kind++)
        print_counts(bound_titles[kind], rows.kinds[kind], cols.kinds[kind]);
    print_counts("integer", 0, cantle_model_integer_count(model));
}

static void describe_matrix(const cantle_host_matrix *matrix, const cantle_variant_choice *choices, bool as_json)
{
    const char *symmetry = symmetry_names[matrix->symmetry];
    if (as_json) {
        json_t *info = matrix_json(&matrix->sparse, choices);
        json_object_set_new(info, "symmetry", text_json(symmetry));
        print_json(info);
    } else {
        print_matrix(symmetry, &matrix->sparse, choices);
    }
}

static cantle_status run_info(invocation *call, cantle_error *error)
{
    const char *path = call->operands[0];
    show_log(call->options, false);
    OWNED(cantle_host_matrix) matrix = NULL;
    OWNED(cantle_model) model = NULL;
    TRY(names_a_matrix(path) ? read_matrix(call, path, &matrix, error) : read_model(call, path, &model, error));
    const cantle_sparse *a = matrix ? &matrix->sparse : &cantle_model_view(model)->matrix;
    cantle_variant_choice choices[DEVICE_KINDS];
    TRY(cantle_choose_variants(a, call->options, &choices[0], &choices[1], error));
    if (matrix)
        describe_matrix(matrix, choices, call->json);
    else
        describe_model(model, choices, call->json);
    return CANTLE_OK;
}

const command info_command = {
    .name = "info",
    .operands = "FILE",
    .summary = "Describe a model or a matrix: size, row lengths, magnitudes, bounds.",
    .example = "model.mps",
    .options = TAKES_THREADS,
    .run = run_info,
};
