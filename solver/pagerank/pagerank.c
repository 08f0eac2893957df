/* The power iteration: a product and one fused pass, in recorded batches that stop themselves. */
#include <cantle/pagerank.h>

#include "core/base/clock.h"
#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/base/parallel.h"
#include "core/matrix/choice.h"
#include "solver/pagerank/kernels/list.h"
#include "solver/pagerank/links.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum {
    LONGEST_BATCH = 10,
    BATCH_EDGES = 1 << 24,    /* a GPU multiplies so many in the time of several readbacks */
    FIXED_COUNT_REPLAYS = 50, /* between readbacks, when only an interruption can stop the run */
    PLAIN_STEPS = 500,        /* before steps turn lazy */
    PATIENCE = 100,           /* iterations with no new least residual */
    VECTOR_PASSES = 7         /* the product reads one vector and writes one; the step reads three and writes two */
};

/* Scores that swing round a cycle settle only as fast as the damping allows, and never at 1. Lazy steps have the same
 * fixed point and calm the swing, but slow all else by this share. */
static const double LAZINESS = 0.1;
/* The scores' error can be the residual over 1 - damping, so past this damping the tolerance shrinks with that. */
static const double HIGH_DAMPING = 0.99;

struct cantle_pagerank {
    cantle_device *device;
    cantle_options options;
    pool host;
    const int32_t *order;
    double *scores;
    cantle_ranking result;

    chosen_layout in_edges;
    arena memory;
    rank_step_args step;
    buffer teleport, scratch;
    recording steps; /* as `step` was when it was recorded */
    int64_t recorded_steps;
};

static cantle_status load_graph(cantle_pagerank *p, const links *graph, cantle_type precision, cantle_error *error)
{
    int32_t nodes = graph->in_edges.rows;
    TRY(layout_choose(p->device, &(matrix_source){.entries = &graph->in_edges}, p->options.spmv, precision,
                      &p->in_edges, error));
    buffer *vectors[] = {&p->step.received, &p->step.spread, &p->step.score, &p->step.share, &p->teleport};
    for (size_t k = 0; k < sizeof vectors / sizeof(buffer *); k++)
        arena_request(&p->memory, vectors[k], precision, nodes, NULL);
    arena_request(&p->memory, &p->step.previous, precision, RANK_TOTALS, NULL);
    arena_request(&p->memory, &p->scratch, precision, TOTALS_SCRATCH_SIZE, NULL);
    TRY(arena_commit(&p->memory, error));
    device_write(p->device, graph->spread, NULL, p->step.spread);
    p->step.uniform = 1 / (double)nodes;
    return cantle_device_wait(p->device, error);
}

/* A vendor's library needs stored values. */
static bool store_ones(csr *a, pool *owner)
{
    a->value = POOL_ARRAY(owner, double, csr_nnz(a));
    for (int64_t k = 0; a->value && k < csr_nnz(a); k++)
        a->value[k] = 1;
    return a->value;
}

static cantle_status set_up(cantle_pagerank *p, const cantle_sparse *edges, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    cantle_type precision = CANTLE_FP64;
    links graph;
    TRY(device_precision(p->device, p->options.precision, &precision, error));
    TRY(links_build(edges, p->device->threads, &p->host, &scratch, &graph, error));
    p->order = graph.order;
    p->scores = POOL_ARRAY(&p->host, double, edges->rows);
    if (!p->scores ||
        (p->options.spmv == SPMV_VENDOR && !graph.in_edges.value && !store_ones(&graph.in_edges, &scratch)))
        return OUT_OF_MEMORY(error, "a graph");
    TRY(load_graph(p, &graph, precision, error));
    p->recorded_steps =
        p->device->traits.is_gpu ? min_int(1 + BATCH_EDGES / (edges->nnz + edges->rows), LONGEST_BATCH) : 1;
    p->result =
        (cantle_ranking){edges->rows,
                         edges->nnz,
                         p->scores,
                         graph.in_degree,
                         graph.out_degree,
                         .variant = spmv_name(p->in_edges.product.variant),
                         .precision = precision_name(precision == CANTLE_FP64 ? PRECISION_FP64 : PRECISION_FP32)};
    return CANTLE_OK;
}

cantle_status cantle_pagerank_create(cantle_device *device, const cantle_sparse *edges, const cantle_options *options,
                                     cantle_pagerank **out, cantle_error *error)
{
    *out = NULL;
    if (!device)
        return FAIL(error, CANTLE_BAD_INPUT, "the device is NULL");
    OWNED(cantle_pagerank) p = NEW(cantle_pagerank, device, options_or_defaults(options), .memory = {.device = device});
    if (!p)
        return OUT_OF_MEMORY(error, "a graph");
    TRY(set_up(p, edges, error));
    *out = HAND_OVER(p);
    return CANTLE_OK;
}

void cantle_pagerank_destroy(cantle_pagerank *ranker)
{
    if (!ranker)
        return;
    device_forget_recording(ranker->device, &ranker->steps);
    layout_release(&ranker->in_edges);
    arena_release(&ranker->memory);
    pool_release(&ranker->host);
    free(ranker);
}

static cantle_status write_teleport(cantle_pagerank *p, const double *weights, cantle_error *error)
{
    int64_t nodes = p->result.nodes;
    double sum = 0;
    for (int64_t node = 0; node < nodes; node++) {
        if (!(weights[node] >= 0))
            return FAIL(error, CANTLE_BAD_INPUT, "the weight of node %" PRId64 " is negative or NaN", node);
        sum += weights[node];
    }
    if (sum == 0 || isinf(sum))
        return FAIL(error, CANTLE_BAD_INPUT, "the nodes' weights must have a finite sum above 0");
    double *shares = POOL_ARRAY(&p->host, double, nodes);
    if (!shares)
        return OUT_OF_MEMORY(error, "the nodes' weights");
    for (int64_t node = 0; node < nodes; node++)
        shares[node] = weights[node] / sum;
    device_write(p->device, shares, p->order, p->teleport);
    pool_drop(&p->host, shares);
    return cantle_device_wait(p->device, error);
}

cantle_status cantle_pagerank_personalize(cantle_pagerank *ranker, const double *weights, cantle_error *error)
{
    if (!ranker)
        return FAIL(error, CANTLE_BAD_INPUT, "the handle is NULL");
    TRY(device_may_wait(ranker->device, error));
    if (weights)
        TRY(write_teleport(ranker, weights, error));
    ranker->step.teleport = weights ? ranker->teleport : (buffer){0};
    device_forget_recording(ranker->device, &ranker->steps);
    return CANTLE_OK;
}

static void queue_step(const cantle_pagerank *p, const rank_step_args *step)
{
    device_map_totals(p->device, p->result.nodes, OP_WITH(rank_step, step), RANK_TOTALS, p->scratch, step->previous);
}

static void queue_iterations(const cantle_pagerank *p, int64_t count)
{
    for (int64_t k = 0; k < count; k++) {
        matrix_multiply(p->device, &p->in_edges.product, 1, p->step.share, 0, p->step.received);
        queue_step(p, &p->step);
    }
}

static double rounding_of(const cantle_pagerank *p)
{
    return p->step.score.type == CANTLE_FP64 ? DBL_EPSILON : FLT_EPSILON;
}

static double tolerance_for(const cantle_pagerank *p, double damping, double tol)
{
    if (damping <= HIGH_DAMPING || damping == 1)
        return tol;
    return fmin(tol, fmax(tol * (1 - damping) / (1 - HIGH_DAMPING), 8 * rounding_of(p)));
}

static void record_steps(cantle_pagerank *p, double damping, double tol, double laziness)
{
    if (p->steps.handle && p->step.damping == damping && p->step.tolerance == tol && p->step.laziness == laziness)
        return;
    p->step.damping = damping;
    p->step.tolerance = tol;
    p->step.laziness = laziness;
    device_forget_recording(p->device, &p->steps);
    device_begin_recording(p->device, &p->steps);
    queue_iterations(p, p->recorded_steps);
    device_end_recording(p->device, &p->steps);
}

/* A step with no damping gives the uniform start, with its shares and its mass. It counts as step 1. */
static void start_run(cantle_pagerank *p, double damping, double tol)
{
    device_fill(p->device, p->step.received, 0);
    device_fill(p->device, p->step.previous, 0);
    device_fill(p->device, p->step.score, INFINITY);
    rank_step_args first = p->step;
    first.teleport = (buffer){0};
    first.damping = first.tolerance = first.laziness = 0;
    queue_step(p, &first);
    record_steps(p, damping, tolerance_for(p, damping, tol), 0);
}

static cantle_status advance(cantle_pagerank *p, int64_t count, cantle_error *error)
{
    for (int64_t k = 0; k < count / p->recorded_steps; k++)
        device_replay(p->device, &p->steps);
    queue_iterations(p, count % p->recorded_steps);
    double totals[RANK_TOTALS], tol = p->step.tolerance;
    TRY(device_read(p->device, p->step.previous, NULL, totals, error));
    cantle_ranking *result = &p->result;
    result->residual = totals[RANK_RESIDUAL];
    result->converged = result->residual < (p->step.previous.type == CANTLE_FP32 ? (float)tol : tol);
    result->iterations = result->converged ? (int64_t)totals[RANK_STEPS] - 1 : result->iterations + count;
    return CANTLE_OK;
}

/* Only rounding keeps the residual from falling, but with a damping near 1 it can rest while scores cross the graph. */
static bool has_stagnated(const cantle_pagerank *p, int64_t least_at)
{
    const cantle_ranking *result = &p->result;
    int64_t crossing = result->residual < sqrt(rounding_of(p)) ? 0 : result->nodes;
    return p->step.laziness > 0 && result->iterations - least_at > PATIENCE + least_at / 4 + crossing;
}

static bool must_stop(cantle_pagerank *p, double seconds)
{
    cantle_ranking *result = &p->result;
    if (result->converged || result->stagnated)
        return true;
    result->interrupted = options_interrupted(&p->options);
    result->out_of_time = !result->interrupted && seconds >= p->options.time_limit;
    return result->interrupted || result->out_of_time;
}

static cantle_status iterate(cantle_pagerank *p, int64_t limit, cantle_error *error)
{
    cantle_ranking *result = &p->result;
    bool is_fixed = p->step.tolerance == 0;
    int64_t stride = p->recorded_steps * (is_fixed && p->device->traits.is_gpu ? FIXED_COUNT_REPLAYS : 1), least_at = 0;
    double began = clock_seconds(), least = INFINITY;
    while (result->iterations < limit && !must_stop(p, result->seconds)) {
        if (!is_fixed && result->iterations == PLAIN_STEPS) {
            record_steps(p, p->step.damping, p->step.tolerance, LAZINESS);
            least = INFINITY;
        }
        int64_t end = is_fixed || p->step.laziness > 0 ? limit : min_int(limit, PLAIN_STEPS);
        TRY(advance(p, min_int(stride, end - result->iterations), error));
        if (result->residual < least)
            least = result->residual, least_at = result->iterations;
        result->stagnated = has_stagnated(p, least_at);
        result->seconds = clock_seconds() - began;
        if (p->options.progress)
            p->options.progress(p->options.progress_user, &(cantle_progress){.iterations = result->iterations,
                                                                             .seconds = result->seconds,
                                                                             .primal_residual = result->residual});
    }
    return CANTLE_OK;
}

cantle_status cantle_pagerank_run(cantle_pagerank *ranker, double damping, double tol, int64_t iteration_limit,
                                  const cantle_ranking **out, cantle_error *error)
{
    *out = NULL;
    if (!ranker)
        return FAIL(error, CANTLE_BAD_INPUT, "the handle is NULL");
    if (!(damping >= 0 && damping <= 1))
        return FAIL(error, CANTLE_BAD_INPUT, "damping must be from 0 to 1, not %g", damping);
    if (!(tol >= 0) || iteration_limit < 0)
        return FAIL(error, CANTLE_BAD_INPUT, "tol and the iteration limit must be at least 0");
    TRY(device_may_wait(ranker->device, error));
    start_run(ranker, damping, tol);
    TRY(cantle_device_wait(ranker->device, error));
    cantle_ranking *result = &ranker->result;
    result->iterations = 0;
    result->residual = INFINITY;
    result->converged = result->interrupted = result->out_of_time = result->stagnated = false;
    result->seconds = 0;
    result->iteration_bytes = ranker->in_edges.product.bytes + VECTOR_PASSES * buffer_bytes(ranker->step.score) +
                              buffer_bytes(ranker->step.teleport);
    TRY(iterate(ranker, iteration_limit, error));
    TRY(device_read(ranker->device, ranker->step.score, ranker->order, ranker->scores, error));
    *out = result;
    return CANTLE_OK;
}
