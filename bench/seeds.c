/* Choosing the seeds of an ordering on the host: incrementally, and with a search restarted for each. */
#include "bench/commands.h"
#include "bench/solve_bench.h"
#include "cli/common/console.h"
#include "core/ordering/ordering.h"
#include "selftest/serial_solves.h"

#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 5, SCRATCH_ARRAYS = 4 };

/* This thread's, so that other programs do not count. */
static double busy_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void race(solve_bench *bench, const plain_matrix *a, int32_t wanted, int32_t *work)
{
    const csr graph = {(int32_t)a->rows, (int32_t)a->rows, a->start, a->index, NULL};
    seed_search search = {&graph, work, work + a->rows, work + 2 * a->rows, work + 3 * a->rows};
    int32_t *ours = allocate(2 * sizeof *ours * wanted), *expected = ours + wanted, count = 0;
    double incremental = INFINITY, restarted = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        double began = busy_seconds();
        for (int64_t point = 0; point < a->rows; point++)
            search.distance[point] = INT32_MAX;
        count = choose_seeds(&search, wanted, ours);
        double chosen = busy_seconds();
        serial_seeds(&(serial_blocks){a->rows, 1, a->start, a->index, NULL}, wanted, expected, work, search.queue);
        restarted = fmin(restarted, busy_seconds() - chosen);
        incremental = fmin(incremental, chosen - began);
    }
    if (memcmp(ours, expected, wanted * sizeof *ours) != 0) {
        fprintf(stderr, "cantle: the two searches choose different seeds in %s\n", bench->name);
        raise_exit_status(bench->call, EXIT_DEVICE_FAILURE);
    }
    free(ours);
    if (!bench->call->json)
        printf("%s: %d seeds of %" PRId64 " points take %.3f ms, or %.3f ms with a search for each: %.1f times\n",
               bench->name, count, a->rows, 1e3 * incremental, 1e3 * restarted, restarted / incremental);
    json_array_append_new(bench->records,
                          json_pack("{sososisfsf}", "matrix", text_json(bench->name), "rows", json_integer(a->rows),
                                    "seeds", count, "seconds", incremental, "restarted_seconds", restarted));
}

static cantle_status bench_graph(solve_bench *bench, const plain_matrix *pattern, cantle_error *error)
{
    int32_t *work = allocate(SCRATCH_ARRAYS * sizeof *work * pattern->rows);
    for (const int64_t *seeds = bench->numbers; *seeds; seeds++)
        race(bench, pattern, (int32_t)*seeds, work);
    free(work);
    return CANTLE_OK;
}

static cantle_status run_bench_seeds(invocation *call, cantle_error *error)
{
    return run_solve_bench(call, (solve_bench_kind){"seeds", bench_graph, NULL}, error);
}

static const flag bench_seeds_flags[] = {
    {"seeds", "N,...", "The numbers of seeds.", .default_value = "128"},
    {0},
};

const command bench_seeds_command = {
    .name = "bench seeds",
    .operands = "FILE...",
    .summary = "Check and time the choice of an ordering's seeds in each pattern, on one thread of the host.",
    .example = "stencil:38k:15 --seeds 8,128",
    .flags = bench_seeds_flags,
    .run = run_bench_seeds,
};
