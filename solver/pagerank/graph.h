/* A graph while it is read. */
#ifndef CANTLE_SOLVER_PAGERANK_GRAPH_H
#define CANTLE_SOLVER_PAGERANK_GRAPH_H

#include "core/text/names.h"
#include "core/text/number.h"
#include "core/text/table.h"
#include <cantle/graph.h>

typedef struct {
    cantle_graph shown; /* first, so that the two share an address */
    pool memory;
    unsigned flags;
    name_table names;
    int32_t *from, *to;
    double *weight;
    int64_t count, capacity;
    const char *marks;  /* of comments, also in the files about its nodes; NULL for the usual ones */
    int64_t first_line; /* its number, unless it is sure whether that line is a header */
    span headings[2];   /* of the ids' columns, if it was taken for one */
} graph_draft;

typedef struct {
    int from, to, weight;
} edge_columns;

/* Adds an edge as the flags say. False when memory ran out. */
bool graph_add_edge(graph_draft *graph, int32_t from, int32_t to, double weight);

/* Reads from the current line on, and leaves the nodes in the order of their arrival. */
cantle_status read_edges(table *in, edge_columns at, bool were_chosen, graph_draft *graph);

/* For a finished graph, whose file is still open. */
cantle_status refuse_ambiguities(table *in, const graph_draft *graph, edge_columns at, pool *scratch);

/* Gives the plain digits of a whole number in any spelling, in `id` itself or in the NUMBER_TEXT_BYTES of `room`. False
 * if it is none, or if a double cannot tell it from its neighbours. */
bool spell_whole_number(span id, char *room, span *out);

/* The node with this id, or NAME_UNKNOWN. */
int32_t graph_find_node(const cantle_graph *graph, span id);

/* edge_columns.c. Where an edge list's columns are: as the caller says, or as its first line shows. */
/* Takes the first line, and the second if that was a header, so that the current one is the first edge. `chosen` is the
 * caller's list of columns or NULL; a third one makes the graph weighted. */
cantle_status find_edge_columns(table *in, const char *chosen, graph_draft *graph, edge_columns *out);

/* Whether it is one of the usual headings of a column of nodes. */
bool is_heading(span word);

#endif
