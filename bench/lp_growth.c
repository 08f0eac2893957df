/* Solves one family of LPs at several sizes, to show how time and memory grow. No file could hold the largest. */
#include "bench/commands.h"
#include "bench/covering.h"
#include "cli/common/console.h"
#include "cli/common/json.h"
#include "cli/common/signals.h"

#include <limits.h>
#include <stdlib.h>

static cantle_status read_size(const char *text, int64_t *cols, cantle_error *error)
{
    char *end = NULL;
    double nonzeros = strtod(text, &end);
    if (*end || !(nonzeros >= LEAST_NONZEROS && nonzeros <= MOST_NONZEROS))
        return FAIL(error, CANTLE_BAD_INPUT, "\"%.60s\" is not a count of nonzeros from %g to %g", text, LEAST_NONZEROS,
                    MOST_NONZEROS);
    *cols = (int64_t)nonzeros / COLUMN_ENTRIES;
    return CANTLE_OK;
}

static void print_row(const cantle_result *result)
{
    const cantle_profile *profile = result->profile;
    double nnz = (double)result->cols * COLUMN_ENTRIES;
    printf("%12.0f %17s %10lld %9.3f %15.1f %15.1f\n", nnz, cantle_outcome_name(result->outcome),
           (long long)result->iterations, profile->solve, 1e6 * profile->iterate / (double)result->iterations,
           (double)profile->device_bytes / nnz);
    fflush(stdout);
}

static cantle_status run_size(invocation *call, int64_t cols, json_t *runs, cantle_error *error)
{
    cantle_model *model = NULL;
    cantle_result *result = NULL;
    TRY(make_covering(cols, &model, error));
    cantle_status status = cantle_solve(model, call->options, &result, error);
    json_t *run = size_json(&cantle_model_view(model)->matrix);
    json_array_append_new(runs, run);
    cantle_model_destroy(model);
    TRY(status);
    json_object_update_new(run, report_json(result, 0, true));
    if (!call->json)
        print_row(result);
    if (!is_proven(result->outcome))
        raise_exit_status(call, EXIT_UNPROVEN);
    cantle_result_destroy(result);
    return CANTLE_OK;
}

static cantle_status run_sizes(invocation *call, json_t *runs, cantle_error *error)
{
    for (int i = 0; i < call->operand_count && !stop_was_asked(); i++) {
        int64_t cols = 0;
        TRY(read_size(call->operands[i], &cols, error));
        if (!call->json && i == 0)
            printf("%12s %17s %10s %9s %15s %15s\n", "nonzeros", "status", "iterations", "seconds", "us an iteration",
                   "bytes a nonzero");
        TRY(run_size(call, cols, runs, error));
    }
    if (call->json)
        print_json(json_incref(runs));
    return CANTLE_OK;
}

static cantle_status run_bench_growth(invocation *call, cantle_error *error)
{
    stop_on_signals(call->options);
    json_t *runs = json_array();
    cantle_status status = run_sizes(call, runs, error);
    json_decref(runs);
    return status;
}

const command bench_growth_command = {
    .name = "bench growth",
    .operands = "NONZEROS...",
    .summary = "Solve a generated LP at each size, and report time and device memory.",
    .example = "3e7 3e8 --backend cuda",
    .options = TAKES_SOLVER_OPTIONS,
    .run = run_bench_growth,
};
