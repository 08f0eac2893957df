/* Block ILU(0) on each pattern, filled with generated blocks: Cantle's, the vendor's and a serial one in the given
 * order, and then Cantle's under each ordering. */
#include "bench/commands.h"
#include "bench/generators.h"
#include "bench/solve_bench.h"
#include "cli/common/console.h"
#include "selftest/serial_solves.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* The blocks resemble an implicit step of convection and diffusion with coupled unknowns. */
static const double CONVECTION = 0.3, COUPLING = 0.2, MASS = 0.01;

typedef struct {
    solve_bench *bench;
    plain_matrix blocks;
    int64_t size;
    double *expected, *actual;
    cantle_block_matrix *a;
    cantle_preconditioner *m;
    cantle_krylov *solver;
    cantle_vector *b, *x;
} race;

typedef struct {
    const char *variant;
    int64_t seeds, levels, iterations;
    double error, setup, factor, apply, solve, residual; /* NaN where not measured */
} timings;

static void fill_blocks(const race *r)
{
    const plain_matrix *a = &r->blocks;
    int64_t size = r->size, area = size * size;
#pragma omp parallel for
    for (int64_t row = 0; row < a->rows; row++) {
        int64_t diagonal = a->start[row], length = a->start[row + 1] - diagonal;
        while (a->index[diagonal] < row)
            diagonal++;
        double *own = a->value + diagonal * area;
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) {
            for (int64_t at = 0; k != diagonal && at < area; at++)
                a->value[k * area + at] = COUPLING * random_element(k * area + at) / (double)size;
            for (int64_t at = 0; k != diagonal && at < area; at += size + 1)
                a->value[k * area + at] -= k < diagonal ? 1 + CONVECTION : 1 - CONVECTION;
            for (int64_t at = 0; k != diagonal && at < area; at++)
                own[at] -= a->value[k * area + at];
        }
        for (int64_t at = 0; at < area; at += size + 1)
            own[at] += MASS * (double)length;
    }
}

static void report(race *r, const timings *t)
{
    bool is_serial = isnan(t->setup);
    if (!r->bench->call->json && is_serial)
        printf("  %-8s %21.3f %10.3f\n", t->variant, 1e3 * t->factor, 1e3 * t->apply);
    else if (!r->bench->call->json)
        printf("  %-8s %5" PRId64 " %6" PRId64 " %8.3f %10.3f %10.2f %10" PRId64 " %9.1e %10.0f", t->variant, t->seeds,
               t->levels, 1e3 * t->factor, 1e3 * t->apply, 1e3 * t->solve, t->iterations, t->residual, 1e3 * t->setup);
    if (!r->bench->call->json && !is_serial)
        printf(isnan(t->error) ? "\n" : " %8.1e\n", t->error);
    json_t *record = json_pack("{sosososo}", "block", json_integer(r->size), "seeds", json_integer(t->seeds),
                               "factor_seconds", number_json(t->factor), "apply_seconds", number_json(t->apply));
    if (!is_serial)
        json_object_update_new(record, json_pack("{sosososososo}", "levels", json_integer(t->levels), "error",
                                                 number_json(t->error), "setup_seconds", number_json(t->setup),
                                                 "solve_seconds", number_json(t->solve), "iterations",
                                                 json_integer(t->iterations), "residual", number_json(t->residual)));
    add_record(r->bench, &r->blocks, t->variant, record);
}

/* Overwrites the host's blocks. */
static void time_serial(race *r)
{
    serial_blocks factors = {r->blocks.rows, r->size, r->blocks.start, r->blocks.index, r->blocks.value};
    double began = clock_seconds();
    serial_factor(&factors, true);
    double factored = clock_seconds();
    serial_apply(&factors, r->expected);
    report(r, &(timings){"serial", .setup = NAN, .factor = factored - began, .apply = clock_seconds() - factored});
}

static cantle_status queue_update(void *user, cantle_error *error)
{
    return cantle_preconditioner_update(((race *)user)->m, error);
}

static cantle_status queue_apply(void *user, cantle_error *error)
{
    const race *r = user;
    return cantle_preconditioner_apply(r->m, r->b, r->x, error);
}

static cantle_status time_solve(race *r, timings *t, cantle_error *error)
{
    const cantle_krylov_result *result = NULL;
    TRY(cantle_krylov_create(r->a, r->m, r->bench->call->options, &r->solver, error));
    t->solve = INFINITY;
    for (int round = 0; round < (r->bench->watch.info->is_gpu ? 2 : 1); round++) {
        TRY(cantle_fill(0, r->x, error));
        double began = clock_seconds();
        TRY(cantle_krylov_solve(r->solver, r->b, r->x, &result, error));
        t->solve = fmin(t->solve, clock_seconds() - began);
    }
    t->iterations = result->iterations;
    t->residual = result->residual;
    return CANTLE_OK;
}

/* Only exact factors in the given order can be compared with the serial ones; the rest show their residual. */
static cantle_status time_preconditioner(race *r, timings *t, cantle_error *error)
{
    const solve_bench *bench = r->bench;
    double began = clock_seconds();
    TRY(cantle_preconditioner_create(r->a, bench->call->options, &r->m, error));
    t->setup = clock_seconds() - began;
    t->variant = cantle_preconditioner_describe(r->m)->schedule;
    t->levels = cantle_preconditioner_describe(r->m)->lower_levels;
    TRY(time_calls(&bench->watch, (workload){queue_update, r}, &t->factor, error));
    TRY(cantle_fill(NAN, r->x, error));
    TRY(queue_apply(r, error));
    TRY(time_calls(&bench->watch, (workload){queue_apply, r}, &t->apply, error));
    TRY(cantle_vector_download(r->x, r->actual, CANTLE_FP64, error));
    if (!t->seeds)
        t->error = check_solution(bench, t->variant, r->actual, r->expected, r->blocks.rows * r->size);
    return time_solve(r, t, error);
}

static cantle_status run_variant(race *r, const char *schedule, int64_t seeds, cantle_error *error)
{
    TRY(cantle_options_set(r->bench->call->options, "schedule", schedule, error));
    TRY(cantle_options_set_number(r->bench->call->options, "rcm-seeds", (double)seeds, error));
    timings t = {.seeds = seeds, .error = NAN};
    cantle_status status = time_preconditioner(r, &t, error);
    if (status == CANTLE_OK)
        report(r, &t);
    cantle_krylov_destroy(r->solver);
    cantle_preconditioner_destroy(r->m);
    r->solver = NULL;
    r->m = NULL;
    return status;
}

static cantle_status run_race(race *r, cantle_error *error)
{
    const solve_bench *bench = r->bench;
    int64_t count = r->blocks.rows * r->size;
    cantle_sparse blocks = plain_view(&r->blocks);
    fill_blocks(r);
    for (int64_t k = 0; k < count; k++)
        r->expected[k] = random_element(~k);
    TRY(cantle_options_set(bench->call->options, "schedule", bench->ours, error));
    TRY(cantle_block_matrix_from_blocks(bench->watch.device, &blocks, (int)r->size, bench->call->options, &r->a,
                                        error));
    TRY(cantle_vector_create(bench->watch.device, bench->watch.precision, count, &r->b, error));
    TRY(cantle_vector_create(bench->watch.device, bench->watch.precision, count, &r->x, error));
    TRY(cantle_vector_upload(r->b, r->expected, CANTLE_FP64, error));
    if (!bench->call->json)
        printf("\n%s: %" PRId64 " points, %" PRId64 " blocks of %" PRId64 " x %" PRId64 "\n"
               "  schedule seeds levels factor ms  apply ms   solve ms iterations  residual  set-up ms    error\n",
               bench->name, blocks.rows, blocks.nnz, r->size, r->size);
    time_serial(r);
    cantle_status status = run_variant(r, "vendor", 0, error);
    if (status != CANTLE_UNSUPPORTED)
        TRY(status);
    TRY(run_variant(r, bench->ours, 0, error));
    for (const int64_t *seeds = bench->numbers; *seeds; seeds++)
        TRY(run_variant(r, bench->ours, *seeds, error));
    return CANTLE_OK;
}

static cantle_status bench_blocks(solve_bench *bench, const plain_matrix *pattern, cantle_error *error)
{
    race r = {.bench = bench, .blocks = *pattern};
    TRY(flag_count(bench->call, "block", 1, &r.size, error));
    if (r.size > 32)
        return FAIL(error, CANTLE_BAD_INPUT, "--block must be at most 32");
    r.blocks.value = allocate(pattern->start[pattern->rows] * r.size * r.size * sizeof(double));
    r.expected = allocate(pattern->rows * r.size * sizeof(double));
    r.actual = allocate(pattern->rows * r.size * sizeof(double));
    cantle_status status = run_race(&r, error);
    cantle_vector_destroy(r.b);
    cantle_vector_destroy(r.x);
    cantle_block_matrix_destroy(r.a);
    free(r.blocks.value);
    free(r.expected);
    free(r.actual);
    return status;
}

static cantle_status run_bench_ilu(invocation *call, cantle_error *error)
{
    return run_solve_bench(call, (solve_bench_kind){"seeds", bench_blocks, NULL}, error);
}

static const flag bench_ilu_flags[] = {
    {"block", "N", "The rows of the block that each entry becomes.", .default_value = "5"},
    {"seeds", "N,...", "The seeds of the orderings to try after the given one.", .default_value = "1,8,32,128"},
    {.name = "krylov"},
    {.name = "schedule"},
    {0},
};

const command bench_ilu_command = {
    .name = "bench ilu",
    .operands = "FILE...",
    .summary = "Check and time block ILU(0) on each pattern, and a solve with it under each ordering.",
    .example = "mesh.mtx stencil:512k:15 --block 5 --seeds 1,8,32,128",
    .options = TAKES_DEVICE_OPTIONS,
    .flags = bench_ilu_flags,
    .run = run_bench_ilu,
};
