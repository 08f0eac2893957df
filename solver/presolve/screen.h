/* Every pass has two halves. Threads screen the changed lines and alter nothing; one thread then acts on what they
 * found, in ascending order. So the result is the same at any thread count. */
#ifndef CANTLE_SOLVER_PRESOLVE_SCREEN_H
#define CANTLE_SOLVER_PRESOLVE_SCREEN_H

#include "solver/presolve/workspace.h"

/* Returns 0 for a line that needs nothing, or a reason under 256. */
typedef int line_judge(const workspace *w, int32_t i);

/* Judges the live lines that have changed since pass `p` last ran. Fills a->found, which the caller must drain, and
 * a->verdict for its members; returns their number. */
int32_t screen(workspace *w, axis *a, pass p, line_judge *judge);

/* Guesses, from about `budget` entries, whether a search would find a line. */
typedef bool line_probe(const workspace *w, const void *context, int32_t i, int64_t budget);

/* Whether a costly search is worth making. It probes a sample of the lines, drawn by their lengths, in which one hit
 * stands for 0.4% of the matrix. */
bool is_promising(const workspace *w, const axis *a, line_probe *probe, const void *context, int least_hits);

#endif
