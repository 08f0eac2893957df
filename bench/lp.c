/* Solves many LPs with one solver handle, and reports each one's phases and the mean time. */
#include "bench/commands.h"
#include "cli/common/console.h"
#include "cli/common/json.h"
#include "cli/common/signals.h"
#include "core/base/portable.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double SHIFT_SECONDS = 10; /* as in Mittelmann's benchmarks */

typedef enum { AS_TABLE, AS_CSV, AS_JSON } output_format;

/* A run is the JSON of `solve --profile` with `file`. The table and the CSV show these of its keys. */
typedef struct {
    const char *group, *key;
    int width; /* in the table, which leaves out those of width 0 */
} column;

static const column columns[] = {
    {NULL, "status", 17},      {NULL, "objective", 16},      {NULL, "iterations", 10},   {"seconds", "read", 8},
    {"seconds", "startup", 8}, {"seconds", "presolve", 8},   {"seconds", "layout", 8},   {"seconds", "scaling", 8},
    {"seconds", "iterate", 9}, {"seconds", "postsolve", 9},  {"seconds", "solve", 9},    {NULL, "backend", 7},
    {NULL, "precision", 0},    {NULL, "primal_residual", 0}, {NULL, "dual_residual", 0}, {NULL, "gap", 0},
};

enum { COLUMN_COUNT = sizeof columns / sizeof *columns };

typedef struct {
    output_format format;
    int name_width;
    double time_limit; /* 0 for none */
    cantle_solver *solver;
    json_t *runs;
    int timed, solved;
    double log_sum, shifted_log_sum;
} benchmark;

/* A spreadsheet would run a cell that starts like a formula. */
static void print_csv_text(const char *text)
{
    fputs(*text && strchr("=+-@\t\r", *text) ? "\"'" : "\"", stdout);
    for (; *text; text++)
        printf(*text == '"' ? "\"%c" : "%c", *text);
    putchar('"');
}

static void print_cell(output_format format, const column *field, const json_t *value)
{
    int width = format == AS_CSV ? 0 : field->width;
    putchar(format == AS_CSV ? ',' : ' ');
    if (json_is_integer(value))
        printf("%*" JSON_INTEGER_FORMAT, width, json_integer_value(value));
    else if (!json_is_real(value))
        printf("%*s", width, json_is_string(value) ? json_string_value(value) : "");
    else if (field->group)
        printf("%*.*f", width, format == AS_CSV ? 6 : 4, json_real_value(value));
    else
        printf("%*.*g", width, format == AS_CSV ? 17 : 9, json_real_value(value));
}

/* Prints the headings where `run` is NULL. */
static void print_row(const benchmark *bench, const char *path, const json_t *run)
{
    if (bench->format == AS_JSON)
        return;
    if (bench->format == AS_TABLE)
        printf("%-*s", bench->name_width, file_name_of(path));
    else if (run)
        print_csv_text(path);
    else
        fputs(path, stdout);
    for (const column *field = columns; field < columns + COLUMN_COUNT; field++) {
        if (bench->format == AS_TABLE && !field->width)
            continue;
        json_t *heading = json_string(field->key);
        const json_t *group = field->group ? json_object_get(run, field->group) : run;
        print_cell(bench->format, field, run ? json_object_get(group, field->key) : heading);
        json_decref(heading);
    }
    putchar('\n');
    fflush(stdout);
}

/* Stopping early without an answer must not improve the mean, so such a run counts as the whole time limit. */
static void count_run(benchmark *bench, const cantle_result *result)
{
    bool solved = is_proven(result->outcome);
    double seconds = fmax(result->profile->solve, solved ? 0 : bench->time_limit);
    bench->timed++;
    bench->solved += solved;
    bench->log_sum += log(seconds);
    bench->shifted_log_sum += log1p(seconds / SHIFT_SECONDS);
}

static cantle_status solve_file(const invocation *call, benchmark *bench, const char *path, json_t *run,
                                cantle_error *error)
{
    cantle_model *model = NULL;
    cantle_result *result = NULL;
    double before = clock_seconds();
    TRY(read_model(call, path, &model, error));
    double read_seconds = clock_seconds() - before;
    cantle_status status = cantle_solver_set_model(bench->solver, model, error);
    cantle_model_destroy(model);
    TRY(status);
    TRY(cantle_solver_run(bench->solver, &result, error));
    json_object_update_new(run, report_json(result, read_seconds, true));
    count_run(bench, result);
    cantle_result_destroy(result);
    return CANTLE_OK;
}

/* A file that fails gets a row that says so, and the rest still run. */
static void run_file(invocation *call, benchmark *bench, const char *path)
{
    cantle_error error;
    json_t *run = json_pack("{so}", "file", text_json(path));
    if (solve_file(call, bench, path, run, &error) != CANTLE_OK) {
        report_error(call, &error);
        json_object_update_new(run, json_pack("{ssso}", "status", "error", "error", text_json(error.message)));
    }
    print_row(bench, path, run);
    json_array_append_new(bench->runs, run);
}

/* What the runs used: one back end's name, "mixed" where `auto` chose several, or null if none ran. */
static json_t *backend_json(const json_t *runs)
{
    json_t *used = NULL;
    for (size_t i = 0; i < json_array_size(runs); i++) {
        json_t *backend = json_object_get(json_array_get(runs, i), "backend");
        if (used && backend && !json_equal(used, backend))
            return json_string("mixed");
        used = used ? used : backend;
    }
    return used ? json_incref(used) : json_null();
}

static void print_summary(const invocation *call, const benchmark *bench)
{
    double mean = exp(bench->log_sum / bench->timed);
    double shifted_mean = SHIFT_SECONDS * expm1(bench->shifted_log_sum / bench->timed);
    if (bench->format == AS_JSON)
        print_json(json_pack("{sosisisososfsO}", "backend", backend_json(bench->runs), "files", call->operand_count,
                             "solved", bench->solved, "geometric_mean", number_json(mean), "shifted_geometric_mean",
                             number_json(shifted_mean), "shift", SHIFT_SECONDS, "runs", bench->runs));
    else if (bench->timed)
        fprintf(bench->format == AS_CSV ? stderr : stdout,
                "Solved %d of %d. Geometric mean of %d solve times: %.4g s, or %.4g s with a shift of %g s.\n",
                bench->solved, call->operand_count, bench->timed, mean, shifted_mean, SHIFT_SECONDS);
}

static benchmark plan_benchmark(const invocation *call)
{
    benchmark bench = {.format = call->json ? AS_JSON : AS_TABLE, .name_width = (int)strlen("file")};
    if (flag_value(call, "csv"))
        bench.format = AS_CSV;
    const char *limit = flag_value(call, "time-limit");
    if (limit && isfinite(strtod(limit, NULL)))
        bench.time_limit = strtod(limit, NULL);
    for (int i = 0; i < call->operand_count; i++)
        bench.name_width = (int)fmax(bench.name_width, (double)strlen(file_name_of(call->operands[i])));
    return bench;
}

static cantle_status run_bench_lp(invocation *call, cantle_error *error)
{
    if (call->json && flag_value(call, "csv"))
        return FAIL(error, CANTLE_BAD_INPUT, "choose one of --json and --csv");
    benchmark bench = plan_benchmark(call);
    show_log(call->options, flag_value(call, "log"));
    stop_on_signals(call->options);
    TRY(cantle_solver_create(call->options, &bench.solver, error));
    cantle_solver_start_device(bench.solver);
    bench.runs = json_array();
    print_row(&bench, "file", NULL);
    for (int i = 0; i < call->operand_count && !stop_was_asked(); i++)
        run_file(call, &bench, call->operands[i]);
    if (bench.solved < call->operand_count)
        raise_exit_status(call, EXIT_UNPROVEN);
    print_summary(call, &bench);
    json_decref(bench.runs);
    cantle_solver_destroy(bench.solver);
    return CANTLE_OK;
}

static const flag bench_lp_flags[] = {
    {.name = "csv", .help = "Print the table as CSV."},
    {.name = "log", .help = "Show each solve's log."},
    {0},
};

const command bench_lp_command = {
    .name = "bench lp",
    .operands = "FILE...",
    .summary = "Solve each model, and report the seconds of each phase and their mean.",
    .example = "models/*.mps --backend cuda --time-limit 30 --csv",
    .options = TAKES_SOLVER_OPTIONS,
    .flags = bench_lp_flags,
    .run = run_bench_lp,
};
