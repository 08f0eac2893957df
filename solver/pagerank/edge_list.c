#include "core/csr.h"
#include "core/error.h"
#include "solver/pagerank/graph.h"

enum { WARN_OF_COLUMNS, WARN_OF_TEXT, WARN_OF_DIRECTION, WARN_OF_HEADER, WARN_OF_REMARK };

typedef struct {
    int from, to, weight;
} edge_columns;

typedef struct {
    table *in;
    graph_draft *graph;
    edge_columns columns;
    int first_count; /* the fields of the first edge */
    bool numbered;   /* its first id is a whole number */
    bool has_header;
} edge_reader;

static bool is_whole_number(span word)
{
    return is_number(word) && !memchr(word.text, '.', word.size);
}

static cantle_status find_node(const edge_reader *reader, span id, int32_t *out)
{
    text_reader *text = &reader->in->text;
    name_table *names = &reader->graph->names;
    name_key key = key_of(id);
    if ((*out = names_find(names, key)) != NAME_UNKNOWN)
        return CANTLE_OK;
    if (!id.size)
        return TEXT_FAIL(text, "an id is empty; a line that is neither an edge nor the header must begin with '#'");
    if (memchr(id.text, '\t', id.size))
        return TEXT_FAIL(text, "an id holds a tab");
    if (names->count == CSR_MAX_DIMENSION)
        return TEXT_FAIL(text, "a graph has at most %d nodes", CSR_MAX_DIMENSION);
    if (reader->numbered != is_whole_number(id))
        text_warn_once(text, WARN_OF_TEXT, "the ids were %s until '%.*s'; each spelling is a node of its own",
                       reader->numbered ? "whole numbers" : "not whole numbers", SHOWN(id));
    if (has_remark(id))
        text_warn_once(text, WARN_OF_REMARK, "'%.*s' is taken as one id; a remark needs a line of its own here",
                       SHOWN(id));
    if (reader->has_header && is_heading(id))
        text_warn_once(text, WARN_OF_HEADER,
                       "the id '%.*s' looks like the headings; if the first line is an edge, put a header above it",
                       SHOWN(id));
    *out = (int32_t)names->count;
    return names_add(names, key, *out) ? CANTLE_OK : OUT_OF_MEMORY(text->error, "the graph's ids");
}

static cantle_status check_fields(const edge_reader *reader)
{
    table *in = reader->in;
    edge_columns at = reader->columns;
    bool weighted = reader->graph->flags & CANTLE_GRAPH_WEIGHTED;
    if (in->count < 2)
        return TEXT_FAIL(&in->text, "an edge needs two ids, but the line has only '%.*s'", SHOWN(in->field[0]));
    if (in->count <= at.to)
        return TEXT_FAIL(&in->text, "the header puts an id in field %d, but the line has %d", at.to + 1, in->count);
    if (in->count <= at.weight && weighted)
        return TEXT_FAIL(&in->text, "a weighted edge needs its weight in field %d", at.weight + 1);
    if (in->count != reader->first_count && !(is_number(in->field[at.from]) && is_number(in->field[at.to])))
        return TEXT_FAIL(
            &in->text, "the line has %d fields and the first edge had %d; an id that holds the separator needs quotes",
            in->count, reader->first_count);
    if (in->count > 2 + weighted)
        text_warn_once(&in->text, WARN_OF_COLUMNS, "all fields but the two ids %s",
                       weighted ? "and the weight are ignored" : "are ignored, since no weights were asked for");
    return CANTLE_OK;
}

static cantle_status take_edge(const edge_reader *reader)
{
    const table *in = reader->in;
    int32_t from = 0, to = 0;
    double weight = 1;
    TRY(check_fields(reader));
    if (reader->graph->flags & CANTLE_GRAPH_WEIGHTED)
        TRY(table_weight(in, reader->columns.weight, &weight));
    TRY(find_node(reader, in->field[reader->columns.from], &from));
    TRY(find_node(reader, in->field[reader->columns.to], &to));
    return graph_add_edge(reader->graph, from, to, weight) ? CANTLE_OK : OUT_OF_MEMORY(in->text.error, "the graph");
}

static bool names_a_target(span heading)
{
    static const char *const stems[] = {"target", "to", "dst", "dest", "cited", "end"};
    for (size_t k = 0; k < sizeof stems / sizeof *stems; k++)
        if (heading.size >= strlen(stems[k]) && span_is((span){heading.text, strlen(stems[k])}, stems[k]))
            return true;
    return false;
}

/* Whether the line is a header. Its usual headings say where the columns are; a plain "id" may number the edges. */
static bool find_columns(const table *in, edge_columns *out)
{
    if (in->count < 2 || is_number(in->field[0]) || is_number(in->field[1]))
        return false;
    int ends[2], found = 0, weight = -1;
    for (int k = 0; k < in->count && k < TABLE_FIELDS - 1; k++) {
        if (span_is(in->field[k], "weight"))
            weight = k;
        else if (found < 2 && is_heading(in->field[k]) && !(in->count > 2 && span_is(in->field[k], "id")))
            ends[found++] = k;
    }
    bool has_index = in->count > 2 && !in->field[0].size; /* a data frame's, whose heading is empty */
    if (found == 2)
        *out = (edge_columns){ends[0], ends[1], ends[1] + 1};
    else if (has_index)
        *out = (edge_columns){1, 2, 3};
    if (weight >= 2 || (weight >= 0 && found == 2))
        out->weight = weight;
    return found == 2 || has_index || weight >= 2 || table_has_numbers_next(in);
}

static cantle_status skip_header(edge_reader *reader)
{
    table *in = reader->in;
    if (!find_columns(in, &reader->columns))
        return CANTLE_OK;
    span from = in->field[reader->columns.from], to = in->field[reader->columns.to];
    log_line(&in->text.options, CANTLE_LOG_INFO, "%s: '%.*s' and '%.*s' are taken as headings", in->text.label,
             SHOWN(from), SHOWN(to));
    if (names_a_target(from) && is_heading(from) &&
        !(reader->graph->flags & (CANTLE_GRAPH_REVERSE | CANTLE_GRAPH_UNDIRECTED)))
        text_warn_once(&in->text, WARN_OF_DIRECTION, "edges run from '%.*s' to '%.*s' unless you ask for the reverse",
                       SHOWN(from), SHOWN(to));
    reader->has_header = true;
    TRY(table_next(in));
    if (in->count == in->width + 1)
        log_line(&in->text.options, CANTLE_LOG_WARNING,
                 "%s: the header has one field fewer than the first edge; if lines begin with a row's name, save them "
                 "without it",
                 in->text.label);
    return CANTLE_OK;
}

cantle_status read_edge_list(table *in, graph_draft *graph)
{
    edge_reader reader = {in, graph, .columns = {0, 1, 2}};
    TRY(table_next(in));
    TRY(skip_header(&reader));
    if (!in->count)
        return FAIL(in->text.error, CANTLE_BAD_INPUT, "%s: the file holds no edge", in->text.label);
    reader.first_count = in->count;
    reader.numbered = in->count > reader.columns.from && is_whole_number(in->field[reader.columns.from]);
    while (in->count) {
        TRY(take_edge(&reader));
        TRY(table_next(in));
    }
    return CANTLE_OK;
}
