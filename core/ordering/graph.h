/* Patterns of square matrices: a csr with sorted rows, whose values are not looked at. These functions return false
 * when memory ran out. */
#ifndef CANTLE_CORE_ORDERING_GRAPH_H
#define CANTLE_CORE_ORDERING_GRAPH_H

#include "core/csr.h"
#include "core/ordering/indices.h"

/* The pattern of A + A' without its diagonal. */
bool undirected_graph(const csr *a, pool *owner, csr *out);

/* Renumbers rows and columns: row k of the result is row order[k] of `a`. */
bool pattern_permute(const csr *a, const int32_t *order, pool *owner, csr *out);

/* The entry at a position, or -1. */
int64_t find_entry(const csr *a, int32_t row, int32_t column);

#endif
