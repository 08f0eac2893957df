/* The patterns of square matrices, and orders of their rows. */
#ifndef CANTLE_CORE_ORDERING_ORDERING_H
#define CANTLE_CORE_ORDERING_ORDERING_H

#include "core/csr.h"

#include <stdint.h>

/* indices.c. Sorted lists of indices. */
void sort_indices(int32_t *index, int64_t count);

/* The first entry from `first` to before `end` whose index is at least `column`, or else `end`. */
int64_t first_at_least(const int32_t *index, int64_t first, int64_t end, int32_t column);

/* graph.c. Patterns of square matrices: a csr with sorted rows, whose values are not looked at. These functions return
 * false when memory ran out. */
/* The pattern of A + A' without its diagonal. */
bool undirected_graph(const csr *a, pool *owner, csr *out);

/* Renumbers rows and columns: row k of the result is row order[k] of `a`. */
bool pattern_permute(const csr *a, const int32_t *order, pool *owner, csr *out);

/* The entry at a position, or -1. */
int64_t find_entry(const csr *a, int32_t row, int32_t column);

/* groups.c. Splitting the rows of a square pattern into groups that can be worked on at once. These functions return
 * false when memory ran out. */
typedef struct {
    int32_t count;
    int32_t *start; /* count + 1 */
    int32_t *rows;  /* rising within each group */
} row_groups;

/* Row r goes to group key[r]; with no keys, all go to one. */
bool group_by_key(const int32_t *key, int32_t rows, pool *owner, row_groups *out);

/* A row's level is one more than the highest among the rows that it reads: those left of its diagonal, or those right
 * of it for `upper`. */
bool find_levels(const csr *a, bool upper, pool *owner, row_groups *out);

/* Each point of an undirected graph in turn takes the lowest colour that no neighbour has. */
bool find_colours(const csr *graph, pool *owner, row_groups *out);

/* seeds.c. Choosing points of an undirected graph that lie far apart. */
/* Starts with `distance` at INT32_MAX; the other arrays, which are as long, are scratch. */
typedef struct {
    const csr *graph;
    int32_t *distance; /* to the nearest seed */
    int32_t *members, *queue, *farthest;
} seed_search;

/* Farthest-point sampling in the component of seeds[0], with ties going to the lowest index. Returns how many seeds
 * there are: `wanted`, or all the component's points if those are fewer. */
int32_t choose_seeds(const seed_search *search, int32_t wanted, int32_t *seeds);

/* rcm.c. Reverse Cuthill-McKee, grown from one seed or from many that lie far apart. */
/* Fills order[k] with the point of an undirected graph that comes k-th. Each component gets up to `seeds` seeds.
 * False when memory ran out. */
bool reverse_cuthill_mckee(const csr *graph, int32_t seeds, int32_t *order);

#endif
