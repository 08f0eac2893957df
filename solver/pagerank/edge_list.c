#include "core/csr.h"
#include "core/error.h"
#include "solver/pagerank/graph.h"

enum { WARN_OF_COLUMNS, WARN_OF_TEXT };

typedef struct {
    table *in;
    graph_draft *graph;
    int first_count; /* the fields of the first edge */
    bool numbered;   /* that edge's ids are numbers */
} edge_reader;

static cantle_status find_node(const edge_reader *reader, span id, int32_t *out)
{
    text_reader *text = &reader->in->text;
    name_table *names = &reader->graph->names;
    name_key key = key_of(id);
    if ((*out = names_find(names, key)) != NAME_UNKNOWN)
        return CANTLE_OK;
    if (!id.size || memchr(id.text, '\t', id.size))
        return TEXT_FAIL(text, "an id is empty, or holds a tab");
    if (names->count == CSR_MAX_DIMENSION)
        return TEXT_FAIL(text, "a graph has at most %d nodes", CSR_MAX_DIMENSION);
    if (reader->numbered && !is_number(id))
        text_warn_once(text, WARN_OF_TEXT, "the ids were numbers until '%.*s', which is taken as a node too",
                       SHOWN(id));
    *out = (int32_t)names->count;
    return names_add(names, key, *out) ? CANTLE_OK : OUT_OF_MEMORY(text->error, "the graph's ids");
}

static cantle_status check_fields(const edge_reader *reader)
{
    table *in = reader->in;
    bool weighted = reader->graph->flags & CANTLE_GRAPH_WEIGHTED;
    if (in->count < 2)
        return TEXT_FAIL(&in->text, "an edge needs two ids, but the line has only '%.*s'", SHOWN(in->field[0]));
    if (in->count < 3 && weighted)
        return TEXT_FAIL(&in->text, "a weighted edge needs a third field, its weight");
    if (in->count != reader->first_count && !(is_number(in->field[0]) && is_number(in->field[1])))
        return TEXT_FAIL(
            &in->text, "the line has %d fields and the first edge had %d; an id that holds the separator needs quotes",
            in->count, reader->first_count);
    if (in->count > 2 && !weighted)
        text_warn_once(&in->text, WARN_OF_COLUMNS,
                       "fields after the second are ignored, since no weights were asked for");
    return CANTLE_OK;
}

static cantle_status take_edge(const edge_reader *reader)
{
    const table *in = reader->in;
    int32_t from = 0, to = 0;
    double weight = 1;
    TRY(check_fields(reader));
    if (reader->graph->flags & CANTLE_GRAPH_WEIGHTED)
        TRY(table_weight(in, 2, &weight));
    TRY(find_node(reader, in->field[0], &from));
    TRY(find_node(reader, in->field[1], &to));
    return graph_add_edge(reader->graph, from, to, weight) ? CANTLE_OK : OUT_OF_MEMORY(in->text.error, "the graph");
}

static bool is_header(const table *in)
{
    if (in->count < 2 || is_number(in->field[0]) || is_number(in->field[1]))
        return false;
    return (is_heading(in->field[0]) && is_heading(in->field[1])) ||
           (in->count > 2 && span_is(in->field[2], "weight")) || table_has_numbers_next(in);
}

cantle_status read_edge_list(table *in, graph_draft *graph)
{
    TRY(table_next(in));
    if (is_header(in)) {
        log_line(&in->text.options, CANTLE_LOG_INFO, "%s: '%.*s' and '%.*s' are taken as headings", in->text.label,
                 SHOWN(in->field[0]), SHOWN(in->field[1]));
        TRY(table_next(in));
    }
    if (!in->count)
        return FAIL(in->text.error, CANTLE_BAD_INPUT, "%s: the file holds no edge", in->text.label);
    edge_reader reader = {in, graph, in->count, in->count > 1 && is_number(in->field[0]) && is_number(in->field[1])};
    while (in->count) {
        TRY(take_edge(&reader));
        TRY(table_next(in));
    }
    return CANTLE_OK;
}
