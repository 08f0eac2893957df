/* Choosing points of an undirected graph that lie far apart. */
#ifndef CANTLE_CORE_ORDERING_SEEDS_H
#define CANTLE_CORE_ORDERING_SEEDS_H

#include "core/csr.h"

/* Starts with `distance` at INT32_MAX; the other arrays, which are as long, are scratch. */
typedef struct {
    const csr *graph;
    int32_t *distance; /* to the nearest seed */
    int32_t *members, *queue, *farthest;
} seed_search;

/* Farthest-point sampling in the component of seeds[0], with ties going to the lowest index. Returns how many seeds
 * there are: `wanted`, or all the component's points if those are fewer. */
int32_t choose_seeds(const seed_search *search, int32_t wanted, int32_t *seeds);

#endif
