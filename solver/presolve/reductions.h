/* The families of reductions. Each has a file, which also holds its undo. */
#ifndef CANTLE_SOLVER_PRESOLVE_REDUCTIONS_H
#define CANTLE_SOLVER_PRESOLVE_REDUCTIONS_H

#include "solver/presolve/workspace.h"

/* Empty rows, and singleton rows, which become bounds. It empties the stack that other reductions fill. */
void remove_short_rows(workspace *w);
/* The same for an LP that has just been loaded, all of whose lines count as changed. It leaves some on the stack. */
void remove_original_short_rows(workspace *w);
/* Fixed and empty columns, and those whose cost and rows all favour one direction. */
void remove_settled_columns(workspace *w);
/* Rows that the columns' bounds make redundant, or that force their columns to bounds. */
void remove_settled_rows(workspace *w);
/* Singleton columns, which move into their row's bounds. */
void remove_slack_columns(workspace *w);
/* Columns that an equation defines: one of two, or one whose bounds the rows imply. */
void substitute_columns(workspace *w);
/* Bounds that rows imply, where they make other rows redundant. */
void adopt_useful_bounds(workspace *w);
/* Lines that are multiples of each other. */
void merge_parallel_rows(workspace *w);
void merge_parallel_columns(workspace *w);

/* Removes a column at a value, and records that. */
void fix_column(workspace *w, int32_t col, double value);
/* Removes a row that holds only with its columns at their bounds, and them, unless that would magnify too much. `sign`
 * is its multiplier's. */
void force_row(workspace *w, int32_t row, double sign);
/* Narrows a column to limits that follow from one of its rows, and records that. */
void imply_bounds(workspace *w, int32_t row, entry column, interval limits);

#endif
