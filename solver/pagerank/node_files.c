/* Files with a line for each of some nodes: labels, and weights. */
#include "core/base/error.h"
#include "solver/pagerank/graph.h"

#include <math.h>

/* Where ids begin with a usual mark, so may the lines about them. */
static cantle_status open_node_file(table *in, const cantle_graph *graph, const char *path,
                                    const cantle_options *options, cantle_error *error)
{
    in->marks = ((const graph_draft *)graph)->marks;
    for (int64_t node = 0; !in->marks && node < graph->edges.rows; node++)
        in->needs_blank |= is_usual_mark(graph->ids[node][0]);
    return table_open(in, path, options, error);
}

static bool heads_more_columns(const table *in)
{
    return in->count > 1 && in->separator != ' ' && is_heading(in->field[0]) &&
           memchr(in->field[1].text, in->separator, in->field[1].size);
}

/* Ids that the graph lacks are passed over, and so is a header. */
static cantle_status take_labels(table *in, graph_draft *graph, const char **labels)
{
    int64_t found = 0;
    for (bool first = true;; first = false) {
        TRY(table_next(in));
        if (!in->count)
            break;
        int32_t node = in->count > 1 ? graph_find_node(&graph->shown, in->field[0]) : NAME_UNKNOWN;
        if (first && node == NAME_UNKNOWN && heads_more_columns(in))
            in->ends_in_text = false;
        if (node == NAME_UNKNOWN)
            continue;
        char *label = POOL_ZEROS(&graph->memory, char, (int64_t)in->field[1].size + 1);
        if (!label)
            return OUT_OF_MEMORY(in->text.error, "the labels");
        labels[node] = memcpy(label, in->field[1].text, in->field[1].size);
        found++;
    }
    if (!found)
        return FAIL(in->text.error, CANTLE_BAD_INPUT, "%s: no line has one of the graph's ids and then a label",
                    in->text.label);
    return CANTLE_OK;
}

cantle_status cantle_graph_read_labels(cantle_graph *graph, const char *path, const cantle_options *options,
                                       const char *const **out, cantle_error *error)
{
    *out = NULL;
    if (!graph)
        return FAIL(error, CANTLE_BAD_INPUT, "the graph is NULL");
    graph_draft *draft = (graph_draft *)graph;
    const char **labels = POOL_ZEROS(&draft->memory, const char *, graph->edges.rows);
    if (!labels)
        return OUT_OF_MEMORY(error, "the labels");
    SCOPED_TABLE in = {.holds_text = true, .ends_in_text = true};
    TRY(open_node_file(&in, graph, path, options, error));
    TRY(take_labels(&in, draft, labels));
    *out = labels;
    return CANTLE_OK;
}

/* A line that is one of the graph's ids is one field, whatever it holds. */
static cantle_status next_weight(table *in, const cantle_graph *graph)
{
    TRY(table_next(in));
    if (in->count > 1 && graph_find_node(graph, in->line) != NAME_UNKNOWN) {
        in->field[0] = in->line;
        in->count = 1;
    }
    return CANTLE_OK;
}

static cantle_status skip_header(table *in, const cantle_graph *graph)
{
    if (!in->count || graph_find_node(graph, in->field[0]) != NAME_UNKNOWN ||
        (in->count > 1 ? is_number(in->field[1]) : !is_heading(in->field[0])))
        return CANTLE_OK;
    bool is_usual = is_heading(in->field[0]);
    TRY(next_weight(in, graph));
    if (!is_usual && in->count == 1)
        return TEXT_FAIL(&in->text, "the line before names no node of the graph, and has more fields than a header of "
                                    "this one would");
    return CANTLE_OK;
}

static cantle_status take_weights(table *in, const cantle_graph *graph, double *weights)
{
    double sum = 0;
    TRY(next_weight(in, graph));
    TRY(skip_header(in, graph));
    while (in->count) {
        int32_t node = graph_find_node(graph, in->field[0]);
        double weight = 1;
        if (node == NAME_UNKNOWN)
            return TEXT_FAIL(&in->text, "the graph has no node '%.*s'", SHOWN(in->field[0]));
        if (in->count > 2 && !(in->count == 3 && !in->field[2].size))
            return TEXT_FAIL(&in->text, "expected an id and a weight, but the line has %d fields", in->count);
        if (in->count > 1)
            TRY(table_weight(in, 1, &weight));
        weights[node] += weight;
        sum += weight;
        if (isinf(sum))
            return TEXT_FAIL(&in->text, "the sum of the weights overflows");
        TRY(next_weight(in, graph));
    }
    return sum > 0 ? CANTLE_OK
                   : FAIL(in->text.error, CANTLE_BAD_INPUT, "%s: no node has a weight above 0", in->text.label);
}

cantle_status cantle_graph_read_weights(const cantle_graph *graph, const char *path, const cantle_options *options,
                                        double *weights, cantle_error *error)
{
    if (!graph || !weights)
        return FAIL(error, CANTLE_BAD_INPUT, "the graph or the array of weights is NULL");
    memset(weights, 0, (size_t)graph->edges.rows * sizeof *weights);
    SCOPED_TABLE in = {0};
    TRY(open_node_file(&in, graph, path, options, error));
    return take_weights(&in, graph, weights);
}
