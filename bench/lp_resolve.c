/* Times a live solver after a small change of costs or right-hand sides, beside a cold solve of the changed LP. */
#include "bench/commands.h"
#include "cli/common/console.h"
#include "cli/common/json.h"
#include "cli/common/signals.h"
#include "core/base/portable.h"
#include "core/base/random.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define LARGEST_CHANGE 0.01

typedef enum { CHANGE_COSTS, CHANGE_ROW_BOUNDS, CHANGE_COUNT } change;
static const char *const change_names[CHANGE_COUNT] = {"costs", "rhs"};

typedef struct {
    invocation *call;
    cantle_solver *live, *cold;
    json_t *runs;
    int compared[CHANGE_COUNT];
    double log_ratio[CHANGE_COUNT];
} benchmark;

/* Every call draws the same factors, so an equality stays one. */
static double *changed_copy(const double *values, int64_t count, double largest_change)
{
    uint64_t random = 1;
    double *copy = allocate((count + 1) * sizeof *copy);
    for (int64_t k = 0; k < count; k++)
        copy[k] = values[k] * (1 + random_between(&random, -largest_change, largest_change));
    return copy;
}

static cantle_status apply_change(cantle_solver *solver, const cantle_lp *lp, change which, cantle_error *error)
{
    double row_change = which == CHANGE_ROW_BOUNDS ? LARGEST_CHANGE : 0;
    double *cost = changed_copy(lp->cost, lp->matrix.cols, LARGEST_CHANGE - row_change);
    double *lower = changed_copy(lp->row_lower, lp->matrix.rows, row_change);
    double *upper = changed_copy(lp->row_upper, lp->matrix.rows, row_change);
    cantle_status status = cantle_solver_set_costs(solver, cost, error);
    if (status == CANTLE_OK)
        status = cantle_solver_set_row_bounds(solver, lower, upper, error);
    free(cost);
    free(lower);
    free(upper);
    return status;
}

typedef struct {
    cantle_outcome outcome;
    int64_t iterations;
    double seconds;
} timing;

static cantle_status time_run(cantle_solver *solver, timing *out, cantle_error *error)
{
    cantle_result *result = NULL;
    TRY(cantle_solver_run(solver, &result, error));
    *out = (timing){result->outcome, result->iterations, result->profile->solve};
    cantle_result_destroy(result);
    return CANTLE_OK;
}

static json_t *timing_json(timing run)
{
    return json_pack("{sssoso}", "status", cantle_outcome_name(run.outcome), "iterations", json_integer(run.iterations),
                     "seconds", number_json(run.seconds));
}

static void record(benchmark *bench, const char *path, change which, timing cold, timing live)
{
    json_array_append_new(bench->runs, json_pack("{sosssoso}", "file", text_json(path), "change", change_names[which],
                                                 "cold", timing_json(cold), "live", timing_json(live)));
    if (!bench->call->json)
        printf("%-32s %-6s %17s %9lld %8.4f %17s %9lld %8.4f\n", file_name_of(path), change_names[which],
               cantle_outcome_name(cold.outcome), (long long)cold.iterations, cold.seconds,
               cantle_outcome_name(live.outcome), (long long)live.iterations, live.seconds);
    if (cold.outcome == CANTLE_OPTIMAL) { /* new right-hand sides often make an LP infeasible */
        bench->compared[which]++;
        bench->log_ratio[which] += log(live.seconds / cold.seconds);
    }
}

static cantle_status compare(benchmark *bench, const char *path, cantle_model *model, change which, cantle_error *error)
{
    timing first, cold, live;
    TRY(cantle_solver_set_model(bench->cold, model, error));
    TRY(apply_change(bench->cold, cantle_model_view(model), which, error));
    TRY(time_run(bench->cold, &cold, error));
    TRY(cantle_solver_set_model(bench->live, model, error));
    TRY(time_run(bench->live, &first, error));
    TRY(apply_change(bench->live, cantle_model_view(model), which, error));
    TRY(time_run(bench->live, &live, error));
    record(bench, path, which, cold, live);
    return CANTLE_OK;
}

static cantle_status run_file(benchmark *bench, const char *path, cantle_error *error)
{
    cantle_model *model = NULL;
    cantle_status status = read_model(bench->call, path, &model, error);
    for (change which = 0; which < CHANGE_COUNT && status == CANTLE_OK; which++)
        status = compare(bench, path, model, which, error);
    cantle_model_destroy(model);
    return status;
}

static void print_summary(const benchmark *bench)
{
    json_t *report = json_pack("{sO}", "runs", bench->runs);
    for (change which = 0; which < CHANGE_COUNT; which++) {
        double share = exp(bench->log_ratio[which] / bench->compared[which]);
        json_object_set_new(report, change_names[which], number_json(share));
        if (!bench->call->json && bench->compared[which])
            printf("After new %s, a live solver takes %.2f of a cold one's time (geometric mean of %d).\n",
                   change_names[which], share, bench->compared[which]);
    }
    (bench->call->json ? print_json : json_decref)(report);
}

static cantle_status run_files(benchmark *bench, cantle_error *error)
{
    const invocation *call = bench->call;
    TRY(cantle_solver_create(call->options, &bench->live, error));
    TRY(cantle_options_set(call->options, "reusable", "off", error));
    TRY(cantle_solver_create(call->options, &bench->cold, error));
    if (!call->json)
        printf("%-32s %-6s %17s %9s %8s %17s %9s %8s\n", "file", "change", "cold", "its", "seconds", "live", "its",
               "seconds");
    for (int i = 0; i < call->operand_count && !stop_was_asked(); i++)
        TRY(run_file(bench, call->operands[i], error));
    print_summary(bench);
    return CANTLE_OK;
}

static cantle_status run_bench_resolve(invocation *call, cantle_error *error)
{
    stop_on_signals(call->options);
    benchmark bench = {.call = call, .runs = json_array()};
    cantle_status status = run_files(&bench, error);
    cantle_solver_destroy(bench.live);
    cantle_solver_destroy(bench.cold);
    json_decref(bench.runs);
    return status;
}

const command bench_resolve_command = {
    .name = "bench resolve",
    .operands = "FILE...",
    .summary = "Time a re-solve after a 1% change of costs or right-hand sides, beside a cold solve.",
    .example = "models/*.mps --reusable on --time-limit 30",
    .options = TAKES_SOLVER_OPTIONS,
    .run = run_bench_resolve,
};
