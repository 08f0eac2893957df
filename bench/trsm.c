/* Solves with the lower triangle of each pattern: Cantle's schedule, the vendor's library and a serial loop. */
#include "bench/commands.h"
#include "bench/generators.h"
#include "bench/solve_bench.h"
#include "cli/common/console.h"
#include "selftest/serial_solves.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

enum { OURS, VENDOR, RACERS, SERIAL_ROUNDS = 3 };
static const double SHORT_SECONDS = 0.02; /* a serial solve under this is repeated */

typedef struct {
    solve_bench *bench;
    plain_matrix lower;
    cantle_triangular *solvers[RACERS], *timed;  /* the vendor's is NULL where there is none */
    double analysis[RACERS], serial, transposes; /* seconds */
    int64_t columns;
    double *expected, *actual;
    cantle_vector *b, *x;
} race;

/* Each diagonal is a little more than its row's other magnitudes, so that errors neither grow nor fade at once. */
static plain_matrix lower_triangle(const plain_matrix *pattern)
{
    int64_t rows = pattern->rows, nnz = pattern->start[rows], end = 0;
    plain_matrix out = {rows, rows, allocate((rows + 1) * sizeof(int64_t)), allocate(nnz * sizeof(int32_t)),
                        allocate(nnz * sizeof(double))};
    for (int64_t row = 0; row < rows; out.start[++row] = ++end) {
        double sum = 0;
        for (int64_t k = pattern->start[row]; pattern->index[k] < row; k++) {
            out.index[end] = pattern->index[k];
            sum += fabs(out.value[end++] = random_element(k));
        }
        out.index[end] = (int32_t)row;
        out.value[end] = sum + 0.5;
    }
    return out;
}

static cantle_status analyse(race *r, int racer, const char *schedule, cantle_error *error)
{
    cantle_options *options = r->bench->call->options;
    cantle_sparse arrays = plain_view(&r->lower);
    TRY(cantle_options_set(options, "schedule", schedule, error));
    double began = clock_seconds();
    cantle_status status = cantle_triangular_create(r->bench->watch.device, &arrays, CANTLE_LOWER,
                                                    CANTLE_STORED_DIAGONAL, options, &r->solvers[racer], error);
    r->analysis[racer] = clock_seconds() - began;
    return racer == VENDOR && status == CANTLE_UNSUPPORTED ? CANTLE_OK : status;
}

static void fill_right_hand_sides(double *b, int64_t count)
{
#pragma omp parallel for
    for (int64_t k = 0; k < count; k++)
        b[k] = random_element(~k);
}

static double time_serial(const race *r)
{
    serial_blocks a = {r->lower.rows, 1, r->lower.start, r->lower.index, r->lower.value};
    double best = INFINITY;
    for (int round = 0; round == 0 || (round < SERIAL_ROUNDS && best < SHORT_SECONDS); round++) {
        fill_right_hand_sides(r->expected, a.rows * r->columns);
        double began = clock_seconds();
        serial_substitute(&a, false, false, r->columns, r->expected);
        best = fmin(best, clock_seconds() - began);
    }
    return best;
}

static cantle_status queue_solve(void *user, cantle_error *error)
{
    const race *r = user;
    return cantle_triangular_solve(r->timed, r->columns, r->b, r->x, error);
}

/* What a caller with column-major blocks adds to a solve. It leaves b as it was. */
static cantle_status queue_transposes(void *user, cantle_error *error)
{
    const race *r = user;
    TRY(cantle_copy_transposed(r->b, r->lower.rows, r->columns, r->x, error));
    return cantle_copy_transposed(r->x, r->columns, r->lower.rows, r->b, error);
}

/* The vendor analyses in its first solve with each set of operands. */
static cantle_status time_racer(race *r, int racer, cantle_error *error)
{
    const stopwatch *watch = &r->bench->watch;
    const cantle_triangular_info *info = cantle_triangular_describe(r->timed = r->solvers[racer]);
    TRY(cantle_fill(NAN, r->x, error));
    TRY(cantle_device_wait(watch->device, error));
    double began = clock_seconds(), seconds = 0;
    TRY(queue_solve(r, error));
    TRY(cantle_device_wait(watch->device, error));
    double first = clock_seconds() - began;
    TRY(time_calls(watch, (workload){queue_solve, r}, &seconds, error));
    TRY(cantle_vector_download(r->x, r->actual, CANTLE_FP64, error));
    double difference = check_solution(r->bench, info->schedule, r->actual, r->expected, info->rows * r->columns);
    double setup = r->analysis[racer] + fmax(first - seconds, 0);
    double bytes = (double)(info->nnz * (watch->real_bytes + 4) + 2 * info->rows * r->columns * watch->real_bytes);
    if (!r->bench->call->json)
        printf("  %7" PRId64 " %-7s %12.1f %8.0f %10.2f %8.1e %10.2f %14.1f\n", r->columns, info->schedule,
               1e6 * seconds, bytes / seconds / 1e9, r->serial / seconds, difference, 1e3 * setup, 1e6 * r->transposes);
    add_record(r->bench, &r->lower, info->schedule,
               json_pack("{sbsosososososososo}", "baseline", racer == VENDOR, "columns", json_integer(r->columns),
                         "levels", json_integer(info->levels), "error", number_json(difference), "microseconds",
                         number_json(1e6 * seconds), "gb_per_second", number_json(bytes / seconds / 1e9),
                         "serial_microseconds", number_json(1e6 * r->serial), "transpose_microseconds",
                         number_json(1e6 * r->transposes), "setup_seconds", number_json(setup)));
    return CANTLE_OK;
}

static cantle_status race_columns(race *r, cantle_error *error)
{
    const stopwatch *watch = &r->bench->watch;
    int64_t count = r->lower.rows * r->columns;
    TRY(cantle_vector_create(watch->device, watch->precision, count, &r->b, error));
    TRY(cantle_vector_create(watch->device, watch->precision, count, &r->x, error));
    fill_right_hand_sides(r->actual, count);
    TRY(cantle_vector_upload(r->b, r->actual, CANTLE_FP64, error));
    r->serial = time_serial(r);
    TRY(time_calls(watch, (workload){queue_transposes, r}, &r->transposes, error));
    for (int racer = OURS; racer < RACERS && r->solvers[racer]; racer++)
        TRY(time_racer(r, racer, error));
    return CANTLE_OK;
}

static cantle_status run_race(race *r, cantle_error *error)
{
    TRY(analyse(r, OURS, r->bench->ours, error));
    TRY(analyse(r, VENDOR, "vendor", error));
    const cantle_triangular_info *info = cantle_triangular_describe(r->solvers[OURS]);
    if (!r->bench->call->json)
        printf("\n%s: %" PRId64 " rows, %" PRId64 " nonzeros, %" PRId64 " levels in %" PRId64 " stages\n"
               "  columns schedule          us     GB/s  vs serial    error  set-up ms  transposes us\n",
               r->bench->name, info->rows, info->nnz, info->levels, info->stages);
    int64_t most = 0;
    for (const int64_t *columns = r->bench->numbers; *columns; columns++)
        most = *columns > most ? *columns : most;
    r->expected = allocate(info->rows * most * sizeof(double));
    r->actual = allocate(info->rows * most * sizeof(double));
    cantle_status status = CANTLE_OK;
    for (const int64_t *columns = r->bench->numbers; *columns && status == CANTLE_OK; columns++) {
        r->columns = *columns;
        r->b = r->x = NULL;
        status = race_columns(r, error);
        cantle_vector_destroy(r->b);
        cantle_vector_destroy(r->x);
    }
    return status;
}

static cantle_status bench_triangle(solve_bench *bench, const plain_matrix *pattern, cantle_error *error)
{
    race r = {.bench = bench, .lower = lower_triangle(pattern)};
    cantle_status status = run_race(&r, error);
    for (int racer = OURS; racer < RACERS; racer++)
        cantle_triangular_destroy(r.solvers[racer]);
    free(r.expected);
    free(r.actual);
    plain_free(&r.lower);
    return status;
}

typedef struct {
    int count;
    double log_sum, least;
} speed_ups;

static void add_speed_up(speed_ups *to, double theirs, double ours)
{
    to->least = to->count++ ? fmin(to->least, theirs / ours) : theirs / ours;
    to->log_sum += log(theirs / ours);
}

static void print_speed_ups(speed_ups all, const char *baseline)
{
    if (all.count)
        printf(" %8.2f (%.2f) over %s", exp(all.log_sum / all.count), all.least, baseline);
}

/* The vendor's record follows ours. */
static void print_summary(const solve_bench *bench)
{
    printf("\nThe geometric mean of the speed-ups, and the least:\n");
    for (const int64_t *columns = bench->numbers; *columns; columns++) {
        speed_ups serial = {0}, vendor = {0};
        double ours = NAN;
        for (size_t k = 0; k < json_array_size(bench->records); k++) {
            const json_t *record = json_array_get(bench->records, k);
            double own = json_number_value(json_object_get(record, "microseconds"));
            if (json_integer_value(json_object_get(record, "columns")) != *columns)
                continue;
            if (json_is_true(json_object_get(record, "baseline")))
                add_speed_up(&vendor, own, ours);
            else
                add_speed_up(&serial, json_number_value(json_object_get(record, "serial_microseconds")), ours = own);
        }
        printf("  %7" PRId64 " columns:", *columns);
        print_speed_ups(serial, "the serial solve");
        print_speed_ups(vendor, "the vendor's");
        printf("\n");
    }
}

static cantle_status run_bench_trsm(invocation *call, cantle_error *error)
{
    return run_solve_bench(call, (solve_bench_kind){"columns", bench_triangle, print_summary}, error);
}

static const flag bench_trsm_flags[] = {
    {"columns", "N,...", "The numbers of right-hand sides.", .default_value = "1,128"},
    {.name = "schedule"},
    {0},
};

const command bench_trsm_command = {
    .name = "bench trsm",
    .operands = "FILE...",
    .summary = "Check and time solves with the lower triangle of each pattern.",
    .example = "mine.mtx circuit:94k fem:526k chain:727k --columns 1,128,256,512",
    .options = TAKES_DEVICE_OPTIONS,
    .flags = bench_trsm_flags,
    .run = run_bench_trsm,
};
