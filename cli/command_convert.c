#include "cli/command.h"
#include "cli/console.h"
#include "cli/files.h"
#include "cli/json.h"
#include "cli/signals.h"

#include <inttypes.h>

static void print_report(const invocation *call, const cantle_sparse *a)
{
    if (call->json)
        print_json(json_pack("{sosososo}", "output", text_json(call->operands[1]), "rows", count_json(a->rows), "cols",
                             count_json(a->cols), "nnz", count_json(a->nnz)));
    else if (!call->quiet)
        fprintf(stderr, "Wrote %s: %" PRId64 " rows, %" PRId64 " columns, %" PRId64 " nonzeros\n", call->operands[1],
                a->rows, a->cols, a->nnz);
}

static cantle_status run_convert(invocation *call, cantle_error *error)
{
    cantle_model *model = NULL;
    TRY(check_replaceable(call->operands[1], error));
    stop_on_signals(call->options);
    TRY(read_model(call, call->operands[0], &model, error));
    cantle_status status = cantle_model_write(model, call->operands[1], call->options, error);
    if (status == CANTLE_OK)
        print_report(call, &cantle_model_view(model)->matrix);
    cantle_model_destroy(model);
    return status;
}

const command convert_command = {
    .name = "convert",
    .operands = "IN OUT",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Write a model in the format that the extension of OUT names.",
    .example = "model.mps.gz model.lp",
    .options = TAKES_THREADS,
    .run = run_convert,
};
