#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/files.h"
#include "cli/common/json.h"
#include "cli/common/ranking.h"
#include "cli/common/signals.h"
#include "cli/fallback.h"
#include "cli/outputs.h"
#include "core/base/owned.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FIXED_COUNT = 500 };

typedef struct {
    double damping, tol;
    int64_t limit, top;
    cantle_graph *graph;
    const char *const *labels;
    double *weights;
    cantle_device *device;
    cantle_pagerank *ranker;
    const cantle_ranking *result;
} job;

static cantle_status read_flags(const invocation *call, job *work, cantle_error *error)
{
    TRY(flag_number(call, "damping", 0, 1, &work->damping, error));
    TRY(flag_number(call, "tol", 0, 1, &work->tol, error));
    work->limit = work->tol > 0 ? INT64_MAX : FIXED_COUNT;
    if (flag_value(call, "iteration-limit"))
        TRY(flag_count(call, "iteration-limit", 0, &work->limit, error));
    TRY(flag_count(call, "top", 0, &work->top, error));
    file_plan plan = {.inputs = {call->operands[0], flag_value(call, "labels"), flag_value(call, "personalize")},
                      .outputs = {{"--output", .path = flag_value(call, "output")}}};
    return check_outputs(&plan, error);
}

static cantle_status read_files(const invocation *call, job *work, cantle_error *error)
{
    const char *labels = flag_value(call, "labels"), *weights = flag_value(call, "personalize");
    TRY(read_flagged_graph(call, call->operands[0], &work->graph, error));
    if (labels)
        TRY(cantle_graph_read_labels(work->graph, labels, call->options, &work->labels, error));
    if (!weights)
        return CANTLE_OK;
    work->weights = allocate(work->graph->edges.rows * sizeof *work->weights);
    return cantle_graph_read_weights(work->graph, weights, call->options, work->weights, error);
}

static void write_scores(FILE *stream, const void *content)
{
    const job *work = content;
    for (int64_t node = 0; node < work->result->nodes; node++)
        fprintf(stream, "%s\t%.17g\n", work->graph->ids[node], work->result->scores[node]);
}

static const char *status_of(const job *work)
{
    const cantle_ranking *result = work->result;
    return result->converged     ? "converged"
           : result->interrupted ? "interrupted"
           : result->out_of_time ? "time_limit"
           : result->stagnated   ? "stagnated"
           : work->tol == 0      ? "fixed_count"
                                 : "iteration_limit";
}

static void report(const invocation *call, const job *work)
{
    const cantle_ranking *result = work->result;
    const cantle_device_info *device = cantle_device_describe(work->device);
    int64_t dangling = 0;
    for (int64_t node = 0; node < result->nodes; node++)
        dangling += !result->out_degree[node];
    json_t *top = top_nodes_json(result, work->graph->ids, work->labels, work->top);
    if (call->json) {
        print_json(json_pack("{sssbsosososososososssssssosfso}", "status", status_of(work), "converged",
                             result->converged, "iterations", json_integer(result->iterations), "residual",
                             number_json(result->residual), "nodes", json_integer(result->nodes), "edges",
                             json_integer(result->edges), "dangling", json_integer(dangling), "self_loops",
                             json_integer(work->graph->self_loops), "damping", number_json(work->damping), "backend",
                             device->backend, "precision", result->precision, "variant", result->variant, "device",
                             text_json(device->name), "seconds", result->seconds, "top", top));
        return;
    }
    printf("%" PRId64 " nodes (%" PRId64 " with no out-edge), %" PRId64 " edges (%" PRId64 " self-loops)\n",
           result->nodes, dangling, result->edges, work->graph->self_loops);
    printf("%s after %" PRId64 " iterations, residual %.2g, in %.3g s on %s (%s, %s, %s)\n\n", status_of(work),
           result->iterations, result->residual, result->seconds, device->name, device->backend, result->precision,
           result->variant);
    print_top_nodes(top);
    json_decref(top);
}

/* A failure leaves nothing on the device. */
static cantle_status rank_on_device(const invocation *call, job *work, cantle_error *error)
{
    OWNED(cantle_pagerank) ranker = NULL;
    TRY(cantle_pagerank_create(work->device, &work->graph->edges, call->options, &ranker, error));
    TRY(cantle_pagerank_personalize(ranker, work->weights, error));
    TRY(cantle_pagerank_run(ranker, work->damping, work->tol, work->limit, &work->result, error));
    work->ranker = HAND_OVER(ranker);
    return CANTLE_OK;
}

static cantle_status rank_graph(invocation *call, job *work, cantle_error *error)
{
    TRY(read_flags(call, work, error));
    TRY(open_device(call, &work->device, error));
    TRY(read_files(call, work, error));
    stop_on_signals(call->options);
    double began = clock_seconds();
    cantle_status status = rank_on_device(call, work, error);
    if (falls_back_to_cpu(call, status, began, &work->device, error))
        status = rank_on_device(call, work, error);
    TRY(status);
    if (flag_value(call, "output"))
        TRY(replace_file(flag_value(call, "output"), write_scores, work, error));
    report(call, work);
    if (!work->result->converged && (work->tol > 0 || work->result->iterations < work->limit)) {
        print_warning("the scores did not converge");
        raise_exit_status(call, EXIT_UNPROVEN);
    }
    return CANTLE_OK;
}

static cantle_status run_pagerank(invocation *call, cantle_error *error)
{
    job work = {0};
    cantle_status status = rank_graph(call, &work, error);
    cantle_pagerank_destroy(work.ranker);
    cantle_device_close(work.device);
    cantle_graph_destroy(work.graph);
    free(work.weights);
    return status;
}

static const flag pagerank_flags[] = {
    {"damping", "D", "The chance of following an edge, not of jumping.", .default_value = "0.85"},
    {"tol", "TOL", "Stop once the scores change by less in the 1-norm; 0 runs a fixed count.", .default_value = "1e-6"},
    {"iteration-limit", "N", "Stop after this many iterations.", .default_value = "none, or 500 with --tol 0"},
    {"time-limit", "SECONDS", "Stop iterating after this long.", "none", true},
    {"top", "N", "How many nodes to print.", .default_value = "20"},
    {"labels", "FILE", .help = "Lines of an id and a label."},
    {"personalize", "FILE", .help = "Lines of an id and a weight: where jumps land."},
    {"weighted", .help = "Take the third column, or the matrix's values, as weights."},
    GRAPH_FLAGS,
    {"output", "FILE.tsv", .help = "Write each node's id and score."},
    {0},
};

const command pagerank_command = {
    .name = "pagerank",
    .operands = "GRAPH",
    .summary = "Rank the nodes of an edge list or a Matrix Market file.",
    .example = "citations.csv --labels titles.tsv --top 10 --output scores.tsv",
    .options = TAKES_DEVICE_OPTIONS,
    .flags = pagerank_flags,
    .run = run_pagerank,
};
