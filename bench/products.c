/* `bench spmv` and `bench spmm`: finds each operand's matrices, races them, and reports. */
#include "bench/commands.h"
#include "bench/generators.h"
#include "bench/product_race.h"
#include "cli/common/console.h"
#include "cli/common/files.h"
#include "cli/common/json.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    invocation *call;
    stopwatch watch;
    int64_t *widths; /* up to a 0 */
    json_t *records;
} benchmark;

static int64_t csr_bytes(const benchmark *bench, const plain_matrix *a)
{
    return a->start[a->rows] * (bench->watch.real_bytes + 4) + 4 * a->rows;
}

/* The calls after which its set-up is repaid, against the faster of the variants that need none. NaN for never. */
static double calls_to_repay(const race_result *race, const entrant *subject)
{
    const entrant *plain = NULL;
    for (const entrant *other = race->entrants; other < race->entrants + race->count; other++)
        if ((strcmp(other->variant, "scalar") == 0 || strcmp(other->variant, "warp") == 0) &&
            (!plain || other->warm < plain->warm))
            plain = other;
    if (!plain || subject->warm >= plain->warm)
        return subject == plain ? 0 : NAN;
    return ceil(fmax(subject->setup - plain->setup, 0) / (plain->warm - subject->warm));
}

static void print_entrant(const entrant *subject, double rate, double share, double extra, double repaid)
{
    printf("%c %-9s %11.2f %11.2f %8.0f %5.0f%% %8.1e %10.2f", subject->chosen ? '*' : ' ', subject->variant,
           1e6 * subject->warm, 1e6 * subject->flushed, rate / 1e9, 100 * share, subject->error, 1e3 * subject->setup);
    printf(isnan(extra) ? "         -" : " %9.2f", extra / 1e6);
    printf(isnan(repaid) ? "         -" : " %9.0f", repaid);
    printf(subject->chosen || subject->is_baseline ? "  %s\n" : "\n", subject->note);
}

static void report_race(benchmark *bench, const char *name, const plain_matrix *a, int64_t columns,
                        const race_result *race)
{
    const stopwatch *watch = &bench->watch;
    cantle_sparse view = plain_view(a);
    double bytes = (double)(csr_bytes(bench, a) + (a->rows + a->cols) * columns * watch->real_bytes);
    if (!bench->call->json)
        printf("\n%s: %" PRId64 " x %" PRId64 ", %" PRId64 " nonzeros, times %" PRId64 " column%s, %.1f MB\n"
               "  variant       warm us  flushed us     GB/s   copy    error  set-up ms  extra MB repaid in\n",
               name, a->rows, a->cols, view.nnz, columns, columns > 1 ? "s" : "", bytes / 1e6);
    for (const entrant *subject = race->entrants; subject < race->entrants + race->count; subject++) {
        double rate = bytes / subject->warm, repaid = calls_to_repay(race, subject);
        double extra = subject->device_bytes < 0 ? NAN : (double)(subject->device_bytes - csr_bytes(bench, a));
        if (!bench->call->json)
            print_entrant(subject, rate, rate / watch->copy_rate, extra, repaid);
        json_t *record =
            json_pack("{sossssssso"
                      "sbsbso"
                      "sosososo"
                      "sosososososo}",
                      "matrix", text_json(name), "backend", watch->info->backend, "precision", watch->precision_name,
                      "variant", subject->variant, "note", text_json(subject->note), "chosen", subject->chosen,
                      "baseline", subject->is_baseline, "error", number_json(subject->error), "microseconds",
                      number_json(1e6 * subject->warm), "flushed_microseconds", number_json(1e6 * subject->flushed),
                      "gb_per_second", number_json(rate / 1e9), "copy_share", number_json(rate / watch->copy_rate),
                      "setup_seconds", number_json(subject->setup), "extra_bytes", number_json(extra), "repaid_in",
                      number_json(repaid), "bytes", number_json(bytes), "columns", json_integer(columns), "device",
                      text_json(watch->info->name));
        json_object_update_new(record, size_json(&view));
        json_array_append_new(bench->records, record);
        if (!(subject->error <= (watch->precision == CANTLE_FP64 ? 1e-11 : 1e-3))) {
            fprintf(stderr, "cantle: %s gives a wrong product of %s\n", subject->variant, name);
            raise_exit_status(bench->call, EXIT_DEVICE_FAILURE);
        }
    }
    fflush(stdout);
}

static cantle_status bench_matrix(benchmark *bench, const char *operand, const char *suffix, const plain_matrix *a,
                                  cantle_error *error)
{
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s%s", operand, suffix);
    for (const int64_t *columns = bench->widths; *columns; columns++) {
        race_result race;
        TRY(race_products(bench->call, &bench->watch, a, *columns, &race, error));
        report_race(bench, name, a, *columns, &race);
    }
    return CANTLE_OK;
}

static cantle_status bench_model(benchmark *bench, const char *path, cantle_error *error)
{
    cantle_model *model = NULL;
    TRY(read_model(bench->call, path, &model, error));
    const cantle_sparse *stored = &cantle_model_view(model)->matrix;
    plain_matrix lines = plain_lines(stored);
    cantle_sparse view = plain_view(&lines);
    plain_matrix flipped = plain_transpose(&view);
    bool by_row = stored->format == CANTLE_CSR;
    cantle_status status = bench_matrix(bench, path, "", by_row ? &lines : &flipped, error);
    if (status == CANTLE_OK)
        status = bench_matrix(bench, path, " transposed", by_row ? &flipped : &lines, error);
    plain_free(&flipped);
    cantle_model_destroy(model);
    return status;
}

static cantle_status bench_operand(benchmark *bench, const char *operand, cantle_error *error)
{
    plain_matrix a;
    cantle_host_matrix *file = NULL;
    if (names_a_generator(operand)) {
        TRY(generate_matrix(operand, true, &a, error));
    } else if (names_a_matrix(operand)) {
        TRY(read_matrix(bench->call, operand, &file, error));
        a = plain_lines(&file->sparse);
    } else {
        return bench_model(bench, operand, error);
    }
    cantle_status status = bench_matrix(bench, operand, "", &a, error);
    if (!file)
        plain_free(&a);
    cantle_host_matrix_destroy(file);
    return status;
}

/* An operand that fails is reported, and the rest still run. */
static cantle_status run_benchmark(invocation *call, bool has_columns, cantle_error *error)
{
    benchmark bench = {call, .records = json_array()};
    show_log(call->options, false);
    cantle_status status =
        parse_counts("columns", has_columns ? flag_or_default(call, "columns") : "1", &bench.widths, error);
    if (status == CANTLE_OK)
        status = stopwatch_open(call, &bench.watch, error);
    if (status == CANTLE_OK && !call->json)
        printf("%s (%s, %s) copies %.0f GB/s. A star marks the default choice.\n", bench.watch.info->name,
               bench.watch.info->backend, bench.watch.precision_name, bench.watch.copy_rate / 1e9);
    for (int k = 0; status == CANTLE_OK && k < call->operand_count; k++)
        if (bench_operand(&bench, call->operands[k], error) != CANTLE_OK)
            report_error(call, error);
    if (status == CANTLE_OK && call->json)
        print_json(json_incref(bench.records));
    json_decref(bench.records);
    stopwatch_close(&bench.watch);
    free(bench.widths);
    return status;
}

static cantle_status run_bench_spmv(invocation *call, cantle_error *error)
{
    return run_benchmark(call, false, error);
}

static cantle_status run_bench_spmm(invocation *call, cantle_error *error)
{
    return run_benchmark(call, true, error);
}

const command bench_spmv_command = {
    .name = "bench spmv",
    .operands = "FILE...",
    .summary = "Check and time each variant of y = Ax on matrices, LPs or generators.",
    .example = "mine.mtx model.mps stencil:4M:7 random:1M:16 power-law:2M:16 long-rows:2k:10k",
    .options = TAKES_DEVICE_OPTIONS,
    .run = run_bench_spmv,
};

static const flag bench_spmm_flags[] = {
    {"columns", "N,...", "The widths of the dense block.", .default_value = "32"},
    {0},
};

const command bench_spmm_command = {
    .name = "bench spmm",
    .operands = "FILE...",
    .summary = "Check and time the product with a dense block.",
    .example = "mine.mtx stencil:1M:27 --columns 8,32,128",
    .options = TAKES_DEVICE_OPTIONS,
    .flags = bench_spmm_flags,
    .run = run_bench_spmm,
};
