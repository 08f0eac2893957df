/* Reading a graph in either format, and putting its nodes in the order of their ids. */
#include "solver/pagerank/graph.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/text/matrix_market_read.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    HEADER_FLAGS = CANTLE_GRAPH_HEADER | CANTLE_GRAPH_NO_HEADER,
    ID_FLAGS = CANTLE_GRAPH_TEXT_IDS | CANTLE_GRAPH_NUMBER_IDS
};

static bool make_room(graph_draft *graph)
{
    graph->capacity += graph->capacity / 2 + 1024;
    graph->from = pool_resize(&graph->memory, graph->from, graph->capacity, sizeof *graph->from);
    graph->to = pool_resize(&graph->memory, graph->to, graph->capacity, sizeof *graph->to);
    if (graph->flags & CANTLE_GRAPH_WEIGHTED)
        graph->weight = pool_resize(&graph->memory, graph->weight, graph->capacity, sizeof *graph->weight);
    return !graph->memory.failed;
}

static void append_edge(graph_draft *graph, int32_t from, int32_t to, double weight)
{
    if (graph->weight)
        graph->weight[graph->count] = weight;
    graph->from[graph->count] = from;
    graph->to[graph->count++] = to;
}

bool graph_add_edge(graph_draft *graph, int32_t from, int32_t to, double weight)
{
    if (graph->count + 2 > graph->capacity && !make_room(graph))
        return false;
    bool reverse = graph->flags & CANTLE_GRAPH_REVERSE;
    append_edge(graph, reverse ? to : from, reverse ? from : to, weight);
    if (graph->flags & CANTLE_GRAPH_UNDIRECTED && from != to)
        append_edge(graph, reverse ? from : to, reverse ? to : from, weight);
    graph->shown.self_loops += from == to;
    return true;
}

/* A pattern file's repeated entries have been summed, so its values count them. A dense file's zeros are no edges. */
static cantle_status add_entry(const text_reader *text, const cantle_host_matrix *matrix, int32_t row, int64_t entry,
                               graph_draft *graph)
{
    int32_t col = ((const int32_t *)matrix->sparse.col)[entry];
    double value = ((const double *)matrix->sparse.values)[entry];
    if (value < 0 && graph->flags & CANTLE_GRAPH_WEIGHTED)
        return FAIL(text->error, CANTLE_BAD_INPUT, "%s: the weight of edge %d to %d is negative", text->label, row + 1,
                    col + 1);
    int64_t copies = matrix->is_pattern ? (int64_t)value : !matrix->is_array || value != 0;
    for (int64_t k = 0; k < copies; k++)
        if (!graph_add_edge(graph, row, col, matrix->is_pattern ? 1 : value))
            return OUT_OF_MEMORY(text->error, "the graph");
    return CANTLE_OK;
}

static cantle_status read_matrix(text_reader *text, pool *scratch, graph_draft *graph)
{
    cantle_host_matrix matrix = {0};
    TRY(matrix_market_from_text(text, scratch, &matrix));
    const cantle_sparse *a = &matrix.sparse;
    if (a->rows != a->cols || !a->rows)
        return FAIL(text->error, CANTLE_BAD_INPUT,
                    "%s: a graph needs a square matrix with a node, not %" PRId64 " x %" PRId64, text->label, a->rows,
                    a->cols);
    if (matrix.symmetry != CANTLE_GENERAL)
        graph->flags &= ~(unsigned)CANTLE_GRAPH_UNDIRECTED; /* both ways are there */
    const int64_t *start = a->row;
    for (int32_t row = 0; row < a->rows; row++) {
        char id[NUMBER_TEXT_BYTES];
        if (!names_append(&graph->names, span_between(id, format_count(row + 1, id)), row))
            return OUT_OF_MEMORY(text->error, "the graph's ids");
        for (int64_t entry = start[row]; entry < start[row + 1]; entry++)
            TRY(add_entry(text, &matrix, row, entry, graph));
    }
    return CANTLE_OK;
}

/* A file named as one must be one, or its size line would pass for an edge. */
static bool is_matrix_market(const text_reader *text)
{
    span head = text_head(text);
    for (size_t k = 0, size = strlen("%MatrixMarket"); k + size <= head.size && k < 4096; k++)
        if (span_is((span){head.text + k, size}, "%MatrixMarket"))
            return true;
    return span_ends_with(span_of(text->label), ".mtx");
}

/* Whole numbers by size, and then other texts. */
static size_t rank_of(span id)
{
    for (size_t k = 0; k < id.size; k++)
        if (!is_digit(id.text[k]))
            return SIZE_MAX;
    return id.size;
}

static int compare_ids(span a, span b)
{
    size_t a_rank = rank_of(a), b_rank = rank_of(b);
    if (a_rank != b_rank)
        return a_rank < b_rank ? -1 : 1;
    int order = memcmp(a.text, b.text, a.size < b.size ? a.size : b.size);
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

typedef struct {
    span id;
    int32_t arrival;
} named_node;

static int compare_nodes(const void *a, const void *b)
{
    return compare_ids(((const named_node *)a)->id, ((const named_node *)b)->id);
}

static int compare_with_stored(const void *id, const void *stored)
{
    return compare_ids(*(const span *)id, span_of(*(const char *const *)stored));
}

int32_t graph_find_node(const cantle_graph *graph, span id)
{
    char digits[NUMBER_TEXT_BYTES];
    if (((const graph_draft *)graph)->flags & CANTLE_GRAPH_NUMBER_IDS && !spell_whole_number(id, digits, &id))
        return NAME_UNKNOWN;
    const char *const *found =
        bsearch(&id, graph->ids, (size_t)graph->edges.rows, sizeof *graph->ids, compare_with_stored);
    return found ? (int32_t)(found - graph->ids) : NAME_UNKNOWN;
}

static cantle_status finish_graph(graph_draft *graph, pool *scratch, cantle_error *error)
{
    int64_t count = graph->names.count;
    const char *const *arrived = names_finish(&graph->names, count, 1);
    const char **ids = POOL_ARRAY(&graph->memory, const char *, count);
    named_node *nodes = POOL_ARRAY(scratch, named_node, count);
    int32_t *place = POOL_ARRAY(scratch, int32_t, count);
    if (!arrived || !ids || !nodes || !place)
        return OUT_OF_MEMORY(error, "the graph's ids");
    for (int32_t k = 0; k < count; k++)
        nodes[k] = (named_node){span_of(arrived[k]), k};
    qsort(nodes, (size_t)count, sizeof *nodes, compare_nodes);
    for (int32_t k = 0; k < count; k++)
        ids[place[nodes[k].arrival] = k] = nodes[k].id.text;
    for (int64_t k = 0; k < graph->count; k++) {
        graph->from[k] = place[graph->from[k]];
        graph->to[k] = place[graph->to[k]];
    }
    graph->shown.ids = ids;
    graph->shown.edges = (cantle_sparse){CANTLE_COO, count,         count,        graph->count, graph->from,
                                         graph->to,  graph->weight, CANTLE_INT32, CANTLE_INT32, CANTLE_FP64};
    return CANTLE_OK;
}

static cantle_status read_file(table *in, const char *columns, pool *scratch, graph_draft *graph)
{
    cantle_error *error = in->text.error;
    if (is_matrix_market(&in->text)) {
        if (columns || graph->flags & HEADER_FLAGS)
            return FAIL(error, CANTLE_BAD_INPUT, "%s is a Matrix Market file, and --%s is for edge lists",
                        in->text.label, columns ? "columns" : "header");
        TRY(read_matrix(&in->text, scratch, graph));
        return finish_graph(graph, scratch, error);
    }
    edge_columns at;
    TRY(find_edge_columns(in, columns, graph, &at));
    TRY(read_edges(in, at, columns != NULL, graph));
    TRY(finish_graph(graph, scratch, error));
    return refuse_ambiguities(in, graph, at, scratch);
}

static cantle_status keep_marks(graph_draft *graph, const char *comment, cantle_error *error)
{
    if (!comment)
        return CANTLE_OK;
    if (span_is(span_of(comment), "none"))
        comment = "";
    if (comment[strspn(comment, "!#$%&'*/:;<=>?@\\^_`|~")])
        return FAIL(error, CANTLE_BAD_INPUT, "--comment takes punctuation marks such as '#', or none, not '%s'",
                    comment);
    graph->marks = pool_copy(&graph->memory, comment, (int64_t)strlen(comment) + 1, 1);
    return graph->marks ? CANTLE_OK : OUT_OF_MEMORY(error, "the graph");
}

cantle_status cantle_graph_read_as(const char *path, unsigned flags, const char *columns, const char *comment,
                                   const cantle_options *options, cantle_graph **out, cantle_error *error)
{
    *out = NULL;
    if (flags >= 2 * CANTLE_GRAPH_NUMBER_IDS)
        return FAIL(error, CANTLE_BAD_INPUT, "this release does not know the flags %u", flags);
    if ((flags & HEADER_FLAGS) == HEADER_FLAGS || (flags & ID_FLAGS) == ID_FLAGS)
        return FAIL(error, CANTLE_BAD_INPUT, "the flags %u contradict each other", flags);
    graph_draft *graph = NEW(graph_draft, .flags = flags);
    if (!graph)
        return OUT_OF_MEMORY(error, "the graph");
    OWNED(cantle_graph) shown = &graph->shown;
    graph->names.owner = &graph->memory;
    TRY(keep_marks(graph, comment, error));
    SCOPED_TABLE in = {.marks = graph->marks};
    TRY(table_open(&in, path, options, error));
    SCRATCH_POOL(scratch);
    TRY(read_file(&in, columns, &scratch, graph));
    *out = HAND_OVER(shown);
    return CANTLE_OK;
}

cantle_status cantle_graph_read(const char *path, unsigned flags, const cantle_options *options, cantle_graph **out,
                                cantle_error *error)
{
    return cantle_graph_read_as(path, flags, NULL, NULL, options, out, error);
}

void cantle_graph_destroy(cantle_graph *graph)
{
    if (graph)
        pool_release(&((graph_draft *)graph)->memory);
    free(graph);
}
