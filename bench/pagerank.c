/* `bench pagerank`: the ladder of test graphs, and then each operand's answer and the time of an iteration. */
#include "bench/commands.h"
#include "bench/generators.h"
#include "bench/median.h"
#include "bench/rank_baselines.h"
#include "cli/common/console.h"
#include "cli/common/ranking.h"
#include "selftest/ladder.h"

#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHOWN_NODES = 20, RANKED_NODES = 100, TIMED_RUNS = 3, ITERATION_LIMIT = 500, COPY_BYTES = 2 * (64 << 20) };
static const double DAMPING = 0.85, TOL = 1e-6, REFERENCE_TOL = 1e-10;

typedef struct {
    invocation *call;
    stopwatch watch;
    json_t *ladder, *graphs;
} benchmark;

typedef struct {
    cantle_sparse edges;
    const char *const *ids; /* NULL for a generated graph, which is too large for the serial reference */
    cantle_pagerank *first, *other;
    const cantle_ranking *expected; /* the first variant's */
    rank_timings timings;
    json_t *record;
} contest;

static void note_verdict(const benchmark *bench, bool passed)
{
    if (!passed)
        raise_exit_status(bench->call, EXIT_DEVICE_FAILURE);
}

static cantle_status climb_ladder(const benchmark *bench, const char *variant, cantle_error *error)
{
    TRY(cantle_options_set(bench->call->options, "spmv", variant, error));
    for (int rung = 0; rung < LADDER_RUNGS; rung++) {
        rung_result found;
        TRY(climb_rung(bench->watch.device, bench->call->options, rung, &found, error));
        note_verdict(bench, found.passed);
        json_array_append_new(bench->ladder,
                              json_pack("{sssssososososb}", "case", found.name, "variant", variant, "nodes",
                                        json_integer(found.nodes), "edges", json_integer(found.edges), "error",
                                        number_json(found.error), "lost_mass", number_json(found.lost_mass), "passed",
                                        found.passed));
        if (!bench->call->json)
            printf("%-10s %-10s %7" PRId64 " %7" PRId64 " %15.1e %9.1e  %s\n", found.name, variant, found.nodes,
                   found.edges, found.error, found.lost_mass, found.passed ? "passed" : "FAILED");
    }
    return CANTLE_OK;
}

/* Over the reference's best nodes, by their places in the two full orders. */
static double spearman(const double *reference, const double *scores, int64_t nodes)
{
    int64_t count = nodes < RANKED_NODES ? nodes : RANKED_NODES;
    int32_t *best = best_nodes(reference, nodes, count);
    double squares = 0, n = (double)count;
    for (int64_t k = 0; k < count; k++) {
        int64_t place = 0;
        for (int32_t node = 0; node < nodes; node++)
            place += scores[node] > scores[best[k]] || (scores[node] == scores[best[k]] && node < best[k]);
        squares += (double)(place - k) * (double)(place - k);
    }
    free(best);
    return count > 1 ? 1 - 6 * squares / (n * (n * n - 1)) : 1;
}

static cantle_status check_answer(const benchmark *bench, const contest *c, cantle_error *error)
{
    const cantle_ranking *found = NULL;
    TRY(cantle_pagerank_run(c->first, DAMPING, TOL, ITERATION_LIMIT, &found, error));
    double *reference = allocate(3 * found->nodes * sizeof *reference), sum = 0;
    int64_t reference_iterations = serial_pagerank(&c->edges, REFERENCE_TOL, ITERATION_LIMIT, reference);
    for (int64_t node = 0; node < found->nodes; node++)
        sum += found->scores[node];
    double rho = spearman(reference, found->scores, found->nodes);
    double distance = distance_between(reference, found->scores, found->nodes);
    free(reference);
    note_verdict(bench, distance <= 10 * TOL && fabs(sum - 1) <= 4 * FLT_EPSILON * sqrt((double)found->nodes) + TOL);
    json_t *top = top_nodes_json(found, c->ids, NULL, SHOWN_NODES);
    if (!bench->call->json) {
        printf("%" PRId64 " iterations to 1e-6 (the reference: %" PRId64 " to 1e-10), error %.1e, sum - 1 = %.1e, "
               "Spearman %.6f\n",
               found->iterations, reference_iterations, distance, sum - 1, rho);
        print_top_nodes(top);
    }
    json_object_update_new(c->record, json_pack("{sososososo}", "iterations", json_integer(found->iterations), "error",
                                                number_json(distance), "lost_mass", number_json(sum - 1), "spearman",
                                                number_json(rho), "top", top));
    return CANTLE_OK;
}

static cantle_status time_variant(const benchmark *bench, contest *c, const char *variant, cantle_error *error)
{
    bool is_first = !c->timings.count;
    if (!is_first && strcmp(variant, c->expected->variant) == 0)
        return CANTLE_OK;
    cantle_pagerank **ranker = is_first ? &c->first : &c->other;
    cantle_pagerank_destroy(*ranker);
    *ranker = NULL;
    TRY(cantle_options_set(bench->call->options, "spmv", variant, error));
    double began = clock_seconds(), runs[TIMED_RUNS];
    TRY(cantle_pagerank_create(bench->watch.device, &c->edges, bench->call->options, ranker, error));
    if (is_first)
        json_object_set_new(c->record, "setup_seconds", number_json(clock_seconds() - began));
    if (is_first && c->ids)
        TRY(check_answer(bench, c, error));
    const cantle_ranking *found = NULL;
    for (int k = 0; k < TIMED_RUNS; k++) {
        TRY(cantle_pagerank_run(*ranker, DAMPING, 0, TIMED_ITERATIONS, &found, error));
        runs[k] = found->seconds / TIMED_ITERATIONS;
    }
    c->expected = is_first ? found : c->expected;
    c->timings.entries[c->timings.count++] =
        (rank_timing){found->variant,
                      OURS,
                      is_first,
                      median(runs, TIMED_RUNS),
                      found->iteration_bytes,
                      distance_between(found->scores, c->expected->scores, found->nodes)};
    return CANTLE_OK;
}

static cantle_status add_copy(const benchmark *bench, contest *c, const char *name, int64_t bytes, cantle_error *error)
{
    rank_timing *added = &c->timings.entries[c->timings.count++];
    *added = (rank_timing){name, PART, .bytes = bytes, .error = NAN};
    return time_copy(&bench->watch, bytes, &added->seconds, error);
}

static void report_timings(const benchmark *bench, const contest *c)
{
    static const char *const kinds[] = {"variant", "baseline", "part"};
    const rank_timing *chosen = c->timings.entries;
    json_t *list = json_array();
    if (!bench->call->json)
        printf("\n  an iteration                us         MB     GB/s   copy  time/*  bytes/*  from *\n");
    for (const rank_timing *t = chosen; t < chosen + c->timings.count; t++) {
        double rate = (double)t->bytes / t->seconds, share = rate / bench->watch.copy_rate;
        note_verdict(bench, t->kind == PART || t->error <= (bench->watch.precision == CANTLE_FP64 ? 1e-10 : 1e-3));
        json_array_append_new(list, json_pack("{sssssbsososososo}", "variant", t->name, "kind", kinds[t->kind],
                                              "chosen", t->chosen, "microseconds", number_json(1e6 * t->seconds),
                                              "bytes", json_integer(t->bytes), "gb_per_second", number_json(rate / 1e9),
                                              "copy_share", number_json(share), "difference", number_json(t->error)));
        if (bench->call->json)
            continue;
        printf("%c %-19s %10.2f %10.2f %8.0f %5.0f%%", t->chosen ? '*' : ' ', t->name, 1e6 * t->seconds,
               (double)t->bytes / 1e6, rate / 1e9, 100 * share);
        printf(t->kind == PART ? "\n" : " %7.2f %8.2f %7.0e\n", t->seconds / chosen->seconds,
               (double)t->bytes / (double)chosen->bytes, t->error);
    }
    json_object_set_new(c->record, "timings", list);
}

static cantle_status run_contest(const benchmark *bench, contest *c, cantle_error *error)
{
    const char *room[2];
    for (const char *const *variant = variants_to_time(bench->call, room); *variant; variant++)
        TRY(time_variant(bench, c, *variant, error));
    cantle_status status = time_rank_baselines(bench->call, &bench->watch, &c->edges, c->expected, &c->timings, error);
    if (status == CANTLE_UNSUPPORTED)
        json_object_set_new(c->record, "no_baselines", text_json(error->message));
    if (status == CANTLE_UNSUPPORTED && !bench->call->json)
        printf("Not compared: %s.\n", error->message);
    TRY(status == CANTLE_UNSUPPORTED ? CANTLE_OK : status);
    TRY(add_copy(bench, c, "copy of 64 MiB", COPY_BYTES, error));
    TRY(add_copy(bench, c, "copy of *'s bytes", c->timings.entries[0].bytes, error));
    report_timings(bench, c);
    return CANTLE_OK;
}

static cantle_status bench_graph(const benchmark *bench, const char *operand, cantle_error *error)
{
    plain_matrix generated = {0};
    cantle_graph *file = NULL;
    TRY(names_a_generator(operand) ? generate_matrix(operand, false, &generated, error)
                                   : read_flagged_graph(bench->call, operand, &file, error));
    contest c = {file ? file->edges : plain_view(&generated), .ids = file ? file->ids : NULL};
    c.record = json_pack("{sososo}", "graph", text_json(operand), "nodes", json_integer(c.edges.rows), "edges",
                         json_integer(c.edges.nnz));
    json_array_append_new(bench->graphs, c.record);
    if (!bench->call->json)
        printf("\n%s: %" PRId64 " nodes, %" PRId64 " edges\n", operand, c.edges.rows, c.edges.nnz);
    cantle_status status = run_contest(bench, &c, error);
    cantle_pagerank_destroy(c.first);
    cantle_pagerank_destroy(c.other);
    cantle_graph_destroy(file);
    plain_free(&generated);
    return status;
}

static cantle_status run_all(benchmark *bench, cantle_error *error)
{
    invocation *call = bench->call;
    TRY(stopwatch_open(call, &bench->watch, error));
    const cantle_device_info *info = bench->watch.info;
    if (!call->json)
        printf("%s (%s, %s) has a cache of %.0f MiB, and copies %.0f GB/s.\n\n"
               "case       variant      nodes   edges error / allowed   sum - 1\n",
               info->name, info->backend, bench->watch.precision_name, (double)info->cache / (1 << 20),
               bench->watch.copy_rate / 1e9);
    const char *room[2];
    for (const char *const *variant = variants_to_time(call, room); *variant; variant++)
        TRY(climb_ladder(bench, *variant, error));
    for (int k = 0; k < call->operand_count; k++)
        if (bench_graph(bench, call->operands[k], error) != CANTLE_OK)
            report_error(call, error);
    if (call->json)
        print_json(json_pack("{sssosssososOsO}", "backend", info->backend, "device", text_json(info->name), "precision",
                             bench->watch.precision_name, "cache_bytes", json_integer(info->cache),
                             "copy_gb_per_second", number_json(bench->watch.copy_rate / 1e9), "ladder", bench->ladder,
                             "graphs", bench->graphs));
    return CANTLE_OK;
}

static cantle_status run_bench_pagerank(invocation *call, cantle_error *error)
{
    benchmark bench = {call, .ladder = json_array(), .graphs = json_array()};
    show_log(call->options, false);
    cantle_status status = run_all(&bench, error);
    json_decref(bench.ladder);
    json_decref(bench.graphs);
    stopwatch_close(&bench.watch);
    return status;
}

static const flag bench_pagerank_flags[] = {GRAPH_FLAGS, {0}};

const command bench_pagerank_command = {
    .name = "bench pagerank",
    .operands = "[GRAPH...]",
    .summary = "Check PageRank on test graphs and yours, and time an iteration.",
    .example = "citations.csv power-law:8M:16",
    .options = TAKES_DEVICE_OPTIONS,
    .flags = bench_pagerank_flags,
    .run = run_bench_pagerank,
};
