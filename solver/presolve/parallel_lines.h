/* Finding rows, or columns, that are multiples of each other. */
#ifndef CANTLE_SOLVER_PRESOLVE_PARALLEL_LINES_H
#define CANTLE_SOLVER_PRESOLVE_PARALLEL_LINES_H

#include "solver/presolve/workspace.h"

typedef struct {
    int32_t line;
    double scale; /* its first entry */
    double key;   /* for the handler's own use */
} parallel_line;

/* May reorder the group and remove its members. */
typedef void group_handler(workspace *w, parallel_line *group, int32_t size);

/* Whether the handler would remove one of two parallel lines. */
typedef bool pair_test(const workspace *w, parallel_line first, parallel_line second);

/* Hands over each group of two or more lines of which one has changed since the last call, unless a sample has too few
 * pairs that pass the test. With no test, all pass. */
void find_parallel_lines(workspace *w, axis *a, pair_test *test, group_handler *handle);

#endif
