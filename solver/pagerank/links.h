/* A graph as PageRank's product wants it: in-edges by rows, with the nodes renumbered. */
#ifndef CANTLE_SOLVER_PAGERANK_LINKS_H
#define CANTLE_SOLVER_PAGERANK_LINKS_H

#include "core/csr.h"

typedef struct {
    int32_t *order;                  /* the caller's node for each of ours */
    int64_t *in_degree, *out_degree; /* in the caller's order */
    csr in_edges;                    /* a pattern, or each weight over its source's sum */
    double *spread;                  /* what a node's score is multiplied by before the product */
} links;

/* The order and the degrees go to `kept`, and the rest to `scratch`. */
cantle_status links_build(const cantle_sparse *edges, int threads, pool *kept, pool *scratch, links *out,
                          cantle_error *error);

#endif
