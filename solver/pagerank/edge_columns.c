#include "solver/pagerank/graph.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/text/number.h"

enum { MOST_CHOSEN = 3 };

/* What the first line says if it is a header. */
typedef struct {
    int usual[2], usual_count;  /* the columns with a usual heading */
    int others[2], other_count; /* those whose heading is neither empty nor "weight" */
    int weight;                 /* or -1 */
    bool has_index;             /* a data frame's, whose heading is empty */
} headings;

bool is_heading(span word)
{
    static const char *const stems[] = {"source", "target",      "from",   "to",     "src",    "dst",
                                        "dest",   "destination", "citing", "cited",  "node",   "vertex",
                                        "start",  "end",         "id",     "origin", ":start", ":end"};
    static const char *const endings[] = {"", "1", "2", "_1", "_2", "id", "_id", " id", "node", "_node", "nodeid"};
    for (size_t k = 0; k < sizeof stems / sizeof *stems; k++) {
        size_t size = strlen(stems[k]);
        if (word.size < size || !span_is((span){word.text, size}, stems[k]))
            continue;
        for (size_t n = 0; n < sizeof endings / sizeof *endings; n++)
            if (span_is((span){word.text + size, word.size - size}, endings[n]))
                return true;
    }
    return false;
}

static bool names_a_target(span heading)
{
    static const char *const stems[] = {"target", "to", "dst", "dest", "cited", "end"};
    for (size_t k = 0; k < sizeof stems / sizeof *stems; k++)
        if (heading.size >= strlen(stems[k]) && span_is((span){heading.text, strlen(stems[k])}, stems[k]))
            return is_heading(heading);
    return false;
}

static int kept_fields(const table *in)
{
    return (int)min_int(in->count, TABLE_FIELDS - 1);
}

static void note_column(int *columns, int *count, int column)
{
    if (*count < 2)
        columns[*count] = column;
    ++*count;
}

/* A plain "id" may number the edges. */
static headings read_headings(const table *in)
{
    headings found = {.weight = -1, .has_index = in->count > 2 && !in->field[0].size};
    for (int k = 0; k < kept_fields(in); k++) {
        if (span_is(in->field[k], "weight")) {
            found.weight = k;
        } else if (in->field[k].size) {
            note_column(found.others, &found.other_count, k);
            if (is_heading(in->field[k]) && !(in->count > 2 && span_is(in->field[k], "id")))
                note_column(found.usual, &found.usual_count, k);
        }
    }
    return found;
}

static bool looks_like_header(const table *in, const headings *found, edge_columns at)
{
    if (in->count <= max_int(at.from, at.to) || is_number(in->field[at.from]) || is_number(in->field[at.to]))
        return false;
    return found->usual_count >= 2 || found->has_index || found->weight >= 2 ||
           table_has_numbers_next(in, at.from, at.to);
}

static cantle_status find_heading(const table *in, span name, int *out)
{
    int matches = 0;
    for (int k = 0; k < kept_fields(in); k++)
        if (span_equals(in->field[k], name))
            *out = k, matches++;
    if (matches != 1)
        return TEXT_FAIL(&in->text, "%s column has the heading '%.*s'", matches ? "more than one" : "no", SHOWN(name));
    return CANTLE_OK;
}

static cantle_status read_chosen(const table *in, const char *chosen, int *places, int *count, bool *by_name)
{
    for (const char *at = chosen, *end = at; *end && *count <= MOST_CHOSEN; at = end + 1, ++*count) {
        end = at + strcspn(at, ",");
        span item = span_trimmed(span_between(at, end));
        int64_t number = 0;
        bool is_place = parse_count(item, &number);
        if (is_place && (number < 1 || number >= TABLE_FIELDS))
            return FAIL(in->text.error, CANTLE_BAD_INPUT, "--columns counts from 1 to %d, not '%.*s'", TABLE_FIELDS - 1,
                        SHOWN(item));
        places[*count] = (int)number - 1;
        *by_name |= !is_place;
        if (!is_place)
            TRY(find_heading(in, item, &places[*count]));
    }
    if (*count < 2 || *count > MOST_CHOSEN || places[0] == places[1] ||
        (*count == MOST_CHOSEN && (places[2] == places[0] || places[2] == places[1])))
        return FAIL(in->text.error, CANTLE_BAD_INPUT,
                    "--columns takes two or three different columns, as in FROM,TO or FROM,TO,WEIGHT, not '%s'",
                    chosen);
    return CANTLE_OK;
}

/* After two other columns, "start" and "from" are as likely to head times as nodes. */
static bool may_head_times(const table *in, const headings *found)
{
    span first = in->field[found->usual[0]];
    return found->usual[0] > found->others[1] && (span_is(first, "start") || span_is(first, "from"));
}

static cantle_status choose_by_headings(const table *in, const headings *found, unsigned flags, edge_columns *out)
{
    bool is_usual = found->usual_count == 2 && !may_head_times(in, found);
    if (in->count > 2 && !is_usual && found->other_count != 2)
        return TEXT_FAIL(&in->text, "the header does not show which two columns hold the ids; name them with --columns "
                                    "FROM,TO, by their headings or numbers");
    if (in->count > 2) {
        const int *ends = is_usual ? found->usual : found->others;
        *out = (edge_columns){ends[0], ends[1], ends[1] + 1};
    }
    if (in->count >= 2 && names_a_target(in->field[out->from]) && !names_a_target(in->field[out->to]) &&
        !(flags & (CANTLE_GRAPH_REVERSE | CANTLE_GRAPH_UNDIRECTED)))
        return TEXT_FAIL(&in->text,
                         "edges would run from '%.*s' to '%.*s'; give --reverse for the other way, or --columns %d,%d "
                         "for this one",
                         SHOWN(in->field[out->from]), SHOWN(in->field[out->to]), out->from + 1, out->to + 1);
    return CANTLE_OK;
}

/* Keeps the headings of a header that nobody declared, which must not turn up as ids. */
static cantle_status keep_headings(const table *in, edge_columns at, graph_draft *graph)
{
    span from = in->field[at.from], to = in->field[at.to];
    log_line(&in->text.options, CANTLE_LOG_INFO, "%s: '%.*s' and '%.*s' are taken as headings", in->text.label,
             SHOWN(from), SHOWN(to));
    graph->first_line = in->text.line;
    graph->headings[0] = (span){pool_copy(&graph->memory, from.text, (int64_t)from.size, 1), from.size};
    graph->headings[1] = (span){pool_copy(&graph->memory, to.text, (int64_t)to.size, 1), to.size};
    return graph->memory.failed ? OUT_OF_MEMORY(in->text.error, "the graph") : CANTLE_OK;
}

/* R's write.table puts a row's name before each line, with no heading. */
static cantle_status leave_header(table *in, bool trusts_places)
{
    TRY(table_next(in));
    if (!trusts_places && in->count == in->width + 1 && in->field[kept_fields(in) - 1].size)
        return TEXT_FAIL(&in->text, "the line has one field more than the header; give the numbers of the two ids' "
                                    "columns, as in --header yes --columns 2,3 if a row's name comes first");
    return CANTLE_OK;
}

/* Whether only the rest of the file can show that the line is no header. */
static bool may_be_header(const table *in, edge_columns at)
{
    for (int k = 0; k < kept_fields(in); k++)
        if (k != at.from && k != at.to && is_number(in->field[k]))
            return false;
    return true;
}

cantle_status find_edge_columns(table *in, const char *chosen, graph_draft *graph, edge_columns *out)
{
    int places[MOST_CHOSEN + 1] = {0, 1}, count = 0;
    bool by_name = false;
    TRY(table_next(in));
    if (chosen && in->count)
        TRY(read_chosen(in, chosen, places, &count, &by_name));
    if (by_name && graph->flags & CANTLE_GRAPH_NO_HEADER)
        return FAIL(in->text.error, CANTLE_BAD_INPUT, "with no header, --columns takes numbers, not '%s'", chosen);
    *out =
        (edge_columns){places[0], places[1], count == MOST_CHOSEN ? places[2] : (int)max_int(places[0], places[1]) + 1};
    graph->flags |= count == MOST_CHOSEN ? CANTLE_GRAPH_WEIGHTED : 0;
    if (!in->count || graph->flags & CANTLE_GRAPH_NO_HEADER)
        return CANTLE_OK;
    headings found = read_headings(in);
    bool is_declared = by_name || graph->flags & CANTLE_GRAPH_HEADER;
    if (!is_declared && !looks_like_header(in, &found, *out)) {
        graph->first_line = may_be_header(in, *out) ? in->text.line : 0;
        return CANTLE_OK;
    }
    if (!chosen)
        TRY(choose_by_headings(in, &found, graph->flags, out));
    if (count < MOST_CHOSEN && found.weight >= 0 && found.weight != out->from && found.weight != out->to)
        out->weight = found.weight;
    if (!is_declared)
        TRY(keep_headings(in, *out, graph));
    return leave_header(in, chosen && !by_name);
}
