/* A graph while it is read. */
#ifndef CANTLE_SOLVER_PAGERANK_GRAPH_H
#define CANTLE_SOLVER_PAGERANK_GRAPH_H

#include "core/text/names.h"
#include "solver/pagerank/table.h"
#include <cantle/graph.h>

typedef struct {
    cantle_graph shown; /* first, so that the two share an address */
    pool memory;
    unsigned flags;
    name_table names;
    int32_t *from, *to;
    double *weight;
    int64_t count, capacity;
} graph_draft;

/* Adds an edge as the flags say. False when memory ran out. */
bool graph_add_edge(graph_draft *graph, int32_t from, int32_t to, double weight);

/* Leaves the nodes in the order of their arrival. */
cantle_status read_edge_list(table *in, graph_draft *graph);

/* The node with this id, or NAME_UNKNOWN. */
int32_t graph_find_node(const cantle_graph *graph, span id);

#endif
