#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/files.h"
#include "cli/common/json.h"
#include "cli/common/signals.h"
#include "cli/outputs.h"
#include "core/base/owned.h"

#include <inttypes.h>

static void print_report(const invocation *call, const cantle_sparse *a)
{
    if (call->json) {
        json_t *report = size_json(a);
        json_object_set_new(report, "output", text_json(call->operands[1]));
        print_json(report);
    } else if (!call->quiet) {
        fprintf(stderr, "Wrote %s: %" PRId64 " rows, %" PRId64 " columns, %" PRId64 " nonzeros\n", call->operands[1],
                a->rows, a->cols, a->nnz);
    }
}

static cantle_status run_convert(invocation *call, cantle_error *error)
{
    const char *in = call->operands[0], *out = call->operands[1];
    if (names_a_matrix(in) && !names_a_matrix(out))
        return FAIL(error, CANTLE_BAD_INPUT, "%s is a matrix and not a model, so %s must end in .mtx", in, out);
    if (!names_a_model(out) && !names_a_matrix(out))
        return FAIL(error, CANTLE_BAD_INPUT,
                    "%s: the name must end in .mps, .lp or .mtx, and after that perhaps .gz, .bz2, .xz or .zst", out);
    file_plan plan = {{in}, {{"convert", out, .kind = names_a_matrix(out) ? FILE_MATRIX : FILE_MODEL}}};
    TRY(check_outputs(&plan, error));
    stop_on_signals(call->options);
    OWNED(cantle_host_matrix) matrix = NULL;
    OWNED(cantle_model) model = NULL;
    TRY(names_a_matrix(in) ? read_matrix(call, in, &matrix, error) : read_model(call, in, &model, error));
    const cantle_sparse *a = matrix ? &matrix->sparse : &cantle_model_view(model)->matrix;
    TRY(names_a_matrix(out) ? cantle_matrix_market_write(a, out, call->options, error)
                            : cantle_model_write(model, out, call->options, error));
    print_report(call, a);
    return CANTLE_OK;
}

const command convert_command = {
    .name = "convert",
    .operands = "IN OUT",
    .summary = "Write a model or a matrix in the format that the extension of OUT names.",
    .example = "model.mps.gz model.lp",
    .options = TAKES_THREADS,
    .run = run_convert,
};
