#include "solver/pagerank/links.h"

#include "core/base/error.h"
#include "core/sparse_import.h"

#include <inttypes.h>
#include <math.h>

enum { DEGREE_CLASSES = 64 };

static int class_of(int64_t degree)
{
    return degree ? __builtin_clzll((uint64_t)degree) - 1 : DEGREE_CLASSES - 1;
}

/* A product reads a node once for each out-edge. With the most read side by side they stay in the cache, and 16-bit
 * indices reach them. Within a power of two nodes keep their order, and so whatever locality it has. */
static void order_by_out_degree(const csr *out_edges, int32_t *order, int32_t *place)
{
    int32_t next[DEGREE_CLASSES + 1] = {0};
    for (int32_t node = 0; node < out_edges->rows; node++)
        next[class_of(csr_length(out_edges, node)) + 1]++;
    for (int k = 1; k < DEGREE_CLASSES; k++)
        next[k] += next[k - 1];
    for (int32_t node = 0; node < out_edges->rows; node++)
        order[place[node] = next[class_of(csr_length(out_edges, node))]++] = node;
}

/* Dividing here, in fp64, keeps weights of any size within the range of fp32. */
static cantle_status normalise_weights(const csr *out_edges, int32_t node, double *spread, cantle_error *error)
{
    double *weight = out_edges->value + out_edges->start[node], sum = 0;
    int64_t count = csr_length(out_edges, node);
    for (int64_t k = 0; k < count; k++) {
        if (weight[k] < 0)
            return FAIL(error, CANTLE_BAD_INPUT, "an edge from node %d, counted from 0, has a negative weight", node);
        sum += weight[k];
    }
    if (isinf(sum))
        return FAIL(error, CANTLE_BAD_INPUT, "the sum of the weights from node %d, counted from 0, overflows", node);
    for (int64_t k = 0; sum > 0 && k < count; k++)
        weight[k] /= sum;
    *spread = sum > 0;
    return CANTLE_OK;
}

static cantle_status find_spreads(const csr *out_edges, const int32_t *place, links *out, cantle_error *error)
{
    for (int32_t node = 0; node < out_edges->rows; node++) {
        int64_t degree = out->out_degree[node] = csr_length(out_edges, node);
        if (out_edges->value)
            TRY(normalise_weights(out_edges, node, &out->spread[place[node]], error));
        else
            out->spread[place[node]] = degree ? 1 / (double)degree : 0;
    }
    return CANTLE_OK;
}

static void drop_entries(pool *owner, const csr *a)
{
    pool_drop(owner, a->index);
    pool_drop(owner, a->value);
}

cantle_status links_build(const cantle_sparse *edges, int threads, pool *kept, pool *scratch, links *out,
                          cantle_error *error)
{
    if (edges && (edges->rows != edges->cols || !edges->rows))
        return FAIL(error, CANTLE_BAD_INPUT, "a graph needs a square matrix with a node, not %" PRId64 " x %" PRId64,
                    edges->rows, edges->cols);
    csr given, renumbered;
    TRY(sparse_import_edges(edges, threads, scratch, &given, error));
    int32_t nodes = given.rows, *place = POOL_ARRAY(scratch, int32_t, nodes);
    *out = (links){POOL_ARRAY(kept, int32_t, nodes), POOL_ARRAY(kept, int64_t, nodes), POOL_ARRAY(kept, int64_t, nodes),
                   .spread = POOL_ARRAY(scratch, double, nodes)};
    if (kept->failed || scratch->failed)
        return OUT_OF_MEMORY(error, "a graph");
    order_by_out_degree(&given, out->order, place);
    TRY(find_spreads(&given, place, out, error));
    if (!csr_reorder(&given, out->order, place, threads, scratch, &renumbered))
        return OUT_OF_MEMORY(error, "a graph");
    drop_entries(scratch, &given);
    TRY(csr_transpose(&renumbered, threads, scratch, &out->in_edges, error));
    drop_entries(scratch, &renumbered);
    for (int32_t node = 0; node < nodes; node++)
        out->in_degree[node] = csr_length(&out->in_edges, place[node]);
    return CANTLE_OK;
}
