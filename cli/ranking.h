/* What `cantle pagerank` shares with its benchmark. */
#ifndef CANTLE_CLI_RANKING_H
#define CANTLE_CLI_RANKING_H

#include "cli/command.h"
#include "cli/json.h"

/* clang-format off */
#define DIRECTION_FLAGS \
    {"undirected", .help = "Let each edge run both ways."}, \
    {"reverse", .help = "Edges run from the second column to the first."}
/* clang-format on */

unsigned graph_flags(const invocation *call);

/* The `count` nodes of highest score, from the highest on, with ties to the lower node. The caller frees them. */
int32_t *best_nodes(const double *scores, int64_t nodes, int64_t count);

/* A list with `id`, `score`, `in_degree`, `out_degree` and `label`. `labels` may be NULL. */
json_t *top_nodes_json(const cantle_ranking *result, const char *const *ids, const char *const *labels, int64_t count);
void print_top_nodes(const json_t *top);

#endif
