/* Changing the matrix. Changes come in batches, so that a dense line is rewritten once for many of them. */
#ifndef CANTLE_SOLVER_PRESOLVE_REWRITE_H
#define CANTLE_SOLVER_PRESOLVE_REWRITE_H

#include "solver/presolve/workspace.h"

/* Queues an addition to an entry, which need not exist. Its row and column are `held`, and out of date, until the
 * batch is applied; they must not be removed. */
void add_to_entry(workspace *w, int32_t row, int32_t col, double value);
void apply_additions(workspace *w);

/* Whether the new versions of lines take so much memory that there should be no more. */
bool rewriting_is_spent(const workspace *w);

#endif
