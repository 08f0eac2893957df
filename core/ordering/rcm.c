#include "core/ordering/ordering.h"

/* Points in the order of their degrees and then their indices, and each one's rank in it. */
typedef struct {
    int32_t *points, *rank;
} degree_order;

/* Goes breadth first from the `count` seeds in `list`, and returns its length then. */
static int32_t grow_fronts(const csr *graph, degree_order degrees, bool *listed, int32_t *list, int32_t count)
{
    for (int32_t k = 0; k < count; k++)
        listed[list[k]] = true;
    for (int32_t head = 0; head < count; head++) {
        int32_t first = count;
        for (int64_t k = graph->start[list[head]]; k < graph->start[list[head] + 1]; k++) {
            if (!listed[graph->index[k]])
                list[count++] = degrees.rank[graph->index[k]];
            listed[graph->index[k]] = true;
        }
        sort_indices(list + first, count - first);
        for (int32_t k = first; k < count; k++)
            list[k] = degrees.points[list[k]];
    }
    return count;
}

static bool order_components(const csr *graph, int32_t seeds, pool *scratch, int32_t *order)
{
    int32_t points = graph->rows, *rank = POOL_ARRAY(scratch, int32_t, points);
    bool *listed = POOL_ZEROS(scratch, bool, points);
    seed_search search = {graph, POOL_ARRAY(scratch, int32_t, points), POOL_ARRAY(scratch, int32_t, points),
                          POOL_ARRAY(scratch, int32_t, points), POOL_ARRAY(scratch, int32_t, points)};
    if (scratch->failed)
        return false;
    for (int32_t point = 0; point < points; point++) {
        rank[point] = (int32_t)csr_length(graph, point);
        search.distance[point] = INT32_MAX;
    }
    row_groups by_degree;
    if (!group_by_key(rank, points, scratch, &by_degree))
        return false;
    for (int32_t k = 0; k < points; k++)
        rank[by_degree.rows[k]] = k;
    for (int32_t k = 0, done = 0; done < points; k++) {
        if (listed[by_degree.rows[k]])
            continue;
        order[done] = by_degree.rows[k];
        int32_t chosen = choose_seeds(&search, seeds, order + done);
        done += grow_fronts(graph, (degree_order){by_degree.rows, rank}, listed, order + done, chosen);
    }
    return true;
}

bool reverse_cuthill_mckee(const csr *graph, int32_t seeds, int32_t *order)
{
    SCRATCH_POOL(scratch);
    if (!order_components(graph, seeds, &scratch, order))
        return false;
    for (int32_t low = 0, high = graph->rows - 1; low < high; low++, high--) {
        int32_t held = order[low];
        order[low] = order[high];
        order[high] = held;
    }
    return true;
}
