/* Splitting the rows of a square pattern into groups that can be worked on at once. These functions return false when
 * memory ran out. */
#ifndef CANTLE_CORE_ORDERING_GROUPS_H
#define CANTLE_CORE_ORDERING_GROUPS_H

#include "core/csr.h"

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

#endif
