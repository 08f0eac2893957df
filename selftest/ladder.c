#include "selftest/ladder.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/base/pool.h"

#include <float.h>
#include <math.h>

static const double DAMPING = 0.85;

enum { MOST_NODES = 10001, MOST_EDGES = 10000, RING = 4096, DANGLING = 400, CHAIN = 8192 };

typedef struct {
    int32_t nodes, count;
    int32_t from[MOST_EDGES], to[MOST_EDGES];
    double expected[3 * MOST_NODES];
} test_graph;

static void link_nodes(test_graph *graph, int32_t from, int32_t to)
{
    graph->from[graph->count] = from;
    graph->to[graph->count++] = to;
}

static void make_tiny(test_graph *graph)
{
    static const int32_t edges[][2] = {{0, 1}, {0, 2}, {1, 0}, {1, 2}, {2, 3}, {3, 0}, {3, 4}, {4, 2}, {4, 5}};
    for (size_t k = 0; k < sizeof edges / sizeof *edges; k++)
        link_nodes(graph, edges[k][0], edges[k][1]);
}

static void link_ring(test_graph *graph, int32_t first)
{
    for (int32_t node = first; node < RING; node++) {
        link_nodes(graph, node, (node + 1) % RING);
        link_nodes(graph, node, (7 * node + 3) % RING);
    }
}

static void make_ring(test_graph *graph)
{
    link_ring(graph, 0);
}

static void make_dangling(test_graph *graph)
{
    link_ring(graph, DANGLING);
}

static void make_star(test_graph *graph)
{
    for (int32_t node = 1; node < graph->nodes; node++)
        link_nodes(graph, node, 0);
}

static void make_chain(test_graph *graph)
{
    for (int32_t node = 1; node < graph->nodes; node++)
        link_nodes(graph, node - 1, node);
}

static const struct {
    const char *name;
    int32_t nodes;
    void (*make)(test_graph *graph);
} rungs[LADDER_RUNGS] = {{"tiny", 6, make_tiny},          {"single", 1, make_chain},
                         {"nodangling", RING, make_ring}, {"dangling", RING, make_dangling},
                         {"star", MOST_NODES, make_star}, {"chain", CHAIN, make_chain}};

int64_t serial_pagerank(const cantle_sparse *edges, double tol, int64_t limit, double *room)
{
    int64_t nodes = edges->rows, count = 0;
    const int32_t *from = edges->row, *to = edges->col;
    double *x = room, *next = room + nodes, *degree = room + 2 * nodes, change = INFINITY;
    for (int64_t node = 0; node < nodes; node++) {
        x[node] = 1 / (double)nodes;
        next[node] = degree[node] = 0;
    }
    for (int64_t k = 0; k < edges->nnz; k++)
        degree[from[k]]++;
    for (; count < limit && change >= tol; count++) {
        double mass = change = 0;
        for (int64_t node = 0; node < nodes; node++)
            mass += degree[node] == 0 ? x[node] : 0;
        for (int64_t k = 0; k < edges->nnz; k++)
            next[to[k]] += x[from[k]] / degree[from[k]];
        for (int64_t node = 0; node < nodes; node++) {
            double score = (1 - DAMPING) / (double)nodes + DAMPING * (mass / (double)nodes + next[node]);
            change += fabs(score - x[node]);
            x[node] = score;
            next[node] = 0;
        }
    }
    return count;
}

static void judge(const cantle_ranking *ranking, const double *expected, rung_result *out)
{
    double sum = 0;
    for (int64_t node = 0; node < ranking->nodes; node++) {
        double error = fabs(ranking->scores[node] - expected[node]) / (1e-9 + 1e-3 * expected[node]);
        out->error = isnan(error) ? INFINITY : fmax(out->error, error);
        sum += ranking->scores[node];
    }
    out->lost_mass = sum - 1;
    out->passed = out->error <= 1 && fabs(sum - 1) <= 4 * FLT_EPSILON * sqrt((double)ranking->nodes) + 1e-6 &&
                  ranking->iterations == LADDER_ITERATIONS;
}

cantle_status climb_rung(cantle_device *device, const cantle_options *options, int rung, rung_result *out,
                         cantle_error *error)
{
    SCRATCH_POOL(scratch);
    test_graph *graph = POOL_ZEROS(&scratch, test_graph, 1);
    if (!graph)
        return OUT_OF_MEMORY(error, "a test graph");
    graph->nodes = rungs[rung].nodes;
    rungs[rung].make(graph);
    *out = (rung_result){rungs[rung].name, graph->nodes, graph->count, 0, 0, false};
    cantle_sparse edges = {CANTLE_COO, graph->nodes, graph->nodes, graph->count, graph->from,
                           graph->to,  NULL,         CANTLE_INT32, CANTLE_INT32, CANTLE_FP64};
    serial_pagerank(&edges, 0, LADDER_ITERATIONS, graph->expected);
    OWNED(cantle_pagerank) ranker = NULL;
    const cantle_ranking *ranking = NULL;
    TRY(cantle_pagerank_create(device, &edges, options, &ranker, error));
    TRY(cantle_pagerank_run(ranker, DAMPING, 0, LADDER_ITERATIONS, &ranking, error));
    judge(ranking, graph->expected, out);
    return CANTLE_OK;
}
