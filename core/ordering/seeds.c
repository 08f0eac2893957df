#include "core/ordering/ordering.h"

/* Searches only through the points that the new seed brings closer, and returns how many those are. */
static int32_t add_seed(const seed_search *search, int32_t seed, int32_t *queue)
{
    const csr graph = *search->graph;
    int32_t *distance = search->distance, count = 1;
    distance[queue[0] = seed] = 0;
    for (int32_t head = 0; head < count; head++) {
        int32_t point = queue[head], next = distance[point] + 1;
        for (int64_t k = graph.start[point], end = graph.start[point + 1]; k < end; k++)
            if (distance[graph.index[k]] > next)
                distance[queue[count++] = graph.index[k]] = next;
    }
    return count;
}

static int32_t list_farthest(const seed_search *search, int32_t members)
{
    int32_t count = 0, radius = 1;
    for (int32_t k = 0; k < members; k++) {
        int32_t distance = search->distance[search->members[k]];
        if (distance > radius)
            radius = distance, count = 0;
        if (distance == radius)
            search->farthest[count++] = search->members[k];
    }
    sort_indices(search->farthest, count);
    return count;
}

/* Distances only fall, so one list of the farthest points serves until none is left at its radius. */
int32_t choose_seeds(const seed_search *search, int32_t wanted, int32_t *seeds)
{
    int32_t count = 1, members = wanted > 1 ? add_seed(search, seeds[0], search->members) : 1;
    while (count < wanted && count < members) {
        int32_t candidates = list_farthest(search, members), radius = search->distance[search->farthest[0]];
        for (int32_t k = 0; k < candidates && count < wanted; k++)
            if (search->distance[search->farthest[k]] == radius)
                add_seed(search, seeds[count++] = search->farthest[k], search->queue);
    }
    return count;
}
