#include "cli/common/ranking.h"

#include "cli/common/console.h"

#include <stdlib.h>
#include <string.h>

/* Adds the bit for the flag's first word, or the next bit for its second. */
static cantle_status add_choice(const invocation *call, const char *name, const char *first, const char *second,
                                unsigned bit, unsigned *flags, cantle_error *error)
{
    const char *word = flag_value(call, name);
    if (word && strcasecmp(word, first) != 0 && strcasecmp(word, second) != 0)
        return FAIL(error, CANTLE_BAD_INPUT, "--%s must be %s or %s, not '%s'", name, first, second, word);
    *flags |= !word ? 0 : strcasecmp(word, first) == 0 ? bit : 2 * bit;
    return CANTLE_OK;
}

cantle_status read_flagged_graph(const invocation *call, const char *path, cantle_graph **out, cantle_error *error)
{
    unsigned flags = (flag_value(call, "weighted") ? CANTLE_GRAPH_WEIGHTED : 0) |
                     (flag_value(call, "undirected") ? CANTLE_GRAPH_UNDIRECTED : 0) |
                     (flag_value(call, "reverse") ? CANTLE_GRAPH_REVERSE : 0);
    TRY(add_choice(call, "header", "yes", "no", CANTLE_GRAPH_HEADER, &flags, error));
    TRY(add_choice(call, "ids", "text", "numbers", CANTLE_GRAPH_TEXT_IDS, &flags, error));
    return read_graph(call, path, flags, out, error);
}

typedef struct {
    double score;
    int32_t node;
} candidate;

static int compare_candidates(const void *first, const void *second)
{
    const candidate *a = first, *b = second;
    return a->score != b->score ? (a->score > b->score ? -1 : 1) : (a->node > b->node) - (a->node < b->node);
}

/* Keeps up to twice as many candidates, and halves them whenever they fill their room. */
int32_t *best_nodes(const double *scores, int64_t nodes, int64_t count)
{
    candidate *kept = allocate(2 * count * sizeof *kept);
    int64_t held = 0;
    for (int32_t node = 0, least = -1; count && node < nodes; node++) {
        if (least < 0 || scores[node] > scores[least])
            kept[held++] = (candidate){scores[node], node};
        if (held == 2 * count || node == nodes - 1) {
            qsort(kept, (size_t)held, sizeof *kept, compare_candidates);
            least = kept[(held = count) - 1].node;
        }
    }
    int32_t *best = allocate(count * sizeof *best);
    for (int64_t k = 0; k < held; k++)
        best[k] = kept[k].node;
    free(kept);
    return best;
}

json_t *top_nodes_json(const cantle_ranking *result, const char *const *ids, const char *const *labels, int64_t count)
{
    count = count < result->nodes ? count : result->nodes;
    int32_t *best = best_nodes(result->scores, result->nodes, count);
    json_t *top = json_array();
    for (const int32_t *node = best; node < best + count; node++)
        json_array_append_new(
            top, json_pack("{sososososo}", "id", text_json(ids[*node]), "score", number_json(result->scores[*node]),
                           "in_degree", json_integer(result->in_degree[*node]), "out_degree",
                           json_integer(result->out_degree[*node]), "label", text_json(labels ? labels[*node] : NULL)));
    free(best);
    return top;
}

void print_top_nodes(const json_t *top)
{
    int width = (int)strlen("id");
    for (size_t k = 0; k < json_array_size(top); k++) {
        int length = (int)json_string_length(json_object_get(json_array_get(top, k), "id"));
        width = length > width ? length : width;
    }
    if (json_array_size(top))
        printf("%5s  %-*s %13s %9s %9s  %s\n", "rank", width, "id", "score", "in", "out", "label");
    for (size_t k = 0; k < json_array_size(top); k++) {
        const json_t *node = json_array_get(top, k);
        const char *label = json_string_value(json_object_get(node, "label"));
        printf("%5zu  %-*s %13.7g %9lld %9lld%s%s\n", k + 1, width, json_string_value(json_object_get(node, "id")),
               json_real_value(json_object_get(node, "score")), json_integer_value(json_object_get(node, "in_degree")),
               json_integer_value(json_object_get(node, "out_degree")), label ? "  " : "", label ? label : "");
    }
}
