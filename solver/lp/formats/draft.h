/* A model that grows while a file is read. Failures are reported through the file's reader. */
#ifndef CANTLE_SOLVER_LP_FORMATS_DRAFT_H
#define CANTLE_SOLVER_LP_FORMATS_DRAFT_H

#include "core/base/error.h"
#include "core/sparse_import.h"
#include "core/text/names.h"
#include "core/text/reader.h"
#include "solver/lp/model.h"

/* The flags of a column. */
enum { COLUMN_INTEGER = 1, COLUMN_BINARY = 2, COLUMN_HAS_LOWER = 4, COLUMN_HAS_UPPER = 8, COLUMN_HAS_COST = 16 };

/* The kinds of warning that formats share; each numbers its own from WARN_OWN. */
enum { WARN_REPEATED_COST, WARN_REPEATED_BOUND, WARN_TEXT_AFTER_END, WARN_EXTRA_ROWS, WARN_OWN };

/* The rows or the columns. */
typedef struct {
    int32_t count, capacity;
    name_table names;
    double *lower, *upper;
    double *cost;   /* columns only */
    uint8_t *flags; /* for rows, the format's own */
    int64_t *start; /* of its entries, where the file lists them along this axis */
} draft_axis;

typedef struct {
    text_reader *text;
    cantle_model *model; /* owns the arrays; formats set its name, sense and offset */
    draft_axis rows, cols;
    import_order order; /* whether the file lists entries row by row or column by column: along its lines */
    int64_t nnz, entry_capacity;
    int32_t *index;
    double *value;
    int32_t *line_of_entry; /* NULL until an entry comes for a line other than the newest */
} model_draft;

model_draft draft_begin(text_reader *text, cantle_model *model, import_order order);

/* Forgets all rows, columns and entries, but keeps their room. */
void draft_empty(model_draft *draft);

/* Makes room for `count` rows or columns and for `nnz` entries in all, for those who fill them in themselves. */
cantle_status draft_reserve(model_draft *draft, draft_axis *axis, int64_t count, int64_t nnz);

/* For a new row or column, whose entries, if it has its own, begin at `nnz`. */
static inline void draft_set_defaults(const draft_axis *axis, int32_t added, double lower, int64_t nnz)
{
    axis->lower[added] = lower;
    axis->upper[added] = INFINITY;
    axis->flags[added] = 0;
    if (axis->cost)
        axis->cost[added] = 0;
    if (axis->start)
        axis->start[added] = nnz;
}

/* The newest row is free, the newest column in [0, infinity). Formats add the names of rows themselves. */
cantle_status draft_add_row(model_draft *draft);
/* Finds a column, or adds it. */
cantle_status draft_column(model_draft *draft, name_key key, int32_t *col);

cantle_status draft_make_room_for_entry(model_draft *draft, int32_t line);

/* `line` is along the draft's order and `index` across it. */
static inline cantle_status draft_add_entry(model_draft *draft, int32_t line, int32_t index, double value)
{
    int32_t newest = (draft->order == IMPORT_BY_ROWS ? draft->rows.count : draft->cols.count) - 1;
    if (value == 0)
        return CANTLE_OK;
    if (draft->nnz == draft->entry_capacity || (line != newest && !draft->line_of_entry))
        TRY(draft_make_room_for_entry(draft, line));
    if (draft->line_of_entry)
        draft->line_of_entry[draft->nnz] = line;
    draft->index[draft->nnz] = index;
    draft->value[draft->nnz++] = value;
    return CANTLE_OK;
}

cantle_status draft_add_cost(model_draft *draft, int32_t col, double cost);
/* `sides` is COLUMN_HAS_LOWER, COLUMN_HAS_UPPER or both. */
cantle_status draft_set_bound(model_draft *draft, int32_t col, int sides, double bound);
/* Refuses a lower bound of +infinity and an upper bound of -infinity. */
cantle_status draft_check_bound(const model_draft *draft, bool is_lower, bool is_upper, double bound);
cantle_status draft_copy_text(model_draft *draft, span text, const char **out);
cantle_status draft_out_of_memory(const model_draft *draft);

/* Completes the model. */
cantle_status draft_finish(model_draft *draft);

/* quadratic_draft.c. The entries of Q while a file is read. */
/* Starts zeroed, which is for one triangle. */
typedef struct {
    cantle_triangles given;
    int64_t count, capacity;
    int32_t *row, *col;
    double *value;
    int64_t *line; /* of the file */
} quadratic_draft;

cantle_status quadratic_add(quadratic_draft *terms, model_draft *draft, int32_t row, int32_t col, double value);
/* Gives the model its Q, after draft_finish. */
cantle_status quadratic_finish(const quadratic_draft *terms, model_draft *draft);

#endif
