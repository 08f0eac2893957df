#include "solver/lp/formats/draft.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/csr.h"

#include <inttypes.h>

model_draft draft_begin(text_reader *text, cantle_model *model, import_order order)
{
    draft_axis empty = {.names.owner = &model->memory};
    return (model_draft){.text = text, .model = model, .rows = empty, .cols = empty, .order = order};
}

void draft_empty(model_draft *draft)
{
    draft->nnz = draft->rows.count = draft->cols.count = 0;
    names_empty(&draft->rows.names);
    names_empty(&draft->cols.names);
}

cantle_status draft_out_of_memory(const model_draft *draft)
{
    return FAIL(draft->text->error, CANTLE_NO_MEMORY, "%s:%" PRId64 ": out of host memory for the model",
                draft->text->label, draft->text->line);
}

static draft_axis *lines_of(model_draft *draft)
{
    return draft->order == IMPORT_BY_ROWS ? &draft->rows : &draft->cols;
}

static cantle_status resize_axis(model_draft *draft, draft_axis *axis, int64_t capacity)
{
    pool *owner = &draft->model->memory;
    axis->lower = pool_resize(owner, axis->lower, capacity, sizeof *axis->lower);
    axis->upper = pool_resize(owner, axis->upper, capacity, sizeof *axis->upper);
    axis->flags = pool_resize(owner, axis->flags, capacity, sizeof *axis->flags);
    if (axis == &draft->cols)
        axis->cost = pool_resize(owner, axis->cost, capacity, sizeof *axis->cost);
    if (axis == lines_of(draft))
        axis->start = pool_resize(owner, axis->start, capacity + 1, sizeof *axis->start);
    axis->capacity = (int32_t)capacity;
    return owner->failed ? draft_out_of_memory(draft) : CANTLE_OK;
}

static cantle_status extend_axis(model_draft *draft, draft_axis *axis, double lower)
{
    if (axis->count == CSR_MAX_DIMENSION)
        return TEXT_FAIL(draft->text, "a model has at most %d rows and as many columns", CSR_MAX_DIMENSION);
    if (axis->count == axis->capacity)
        TRY(draft_reserve(draft, axis, axis->count + 1, 0));
    draft_set_defaults(axis, axis->count++, lower, draft->nnz);
    return CANTLE_OK;
}

cantle_status draft_add_row(model_draft *draft)
{
    return extend_axis(draft, &draft->rows, -INFINITY);
}

cantle_status draft_column(model_draft *draft, name_key key, int32_t *col)
{
    *col = names_find(&draft->cols.names, key);
    if (*col != NAME_UNKNOWN)
        return CANTLE_OK;
    *col = draft->cols.count;
    TRY(extend_axis(draft, &draft->cols, 0));
    return names_add(&draft->cols.names, key, *col) ? CANTLE_OK : draft_out_of_memory(draft);
}

static cantle_status resize_entries(model_draft *draft, int64_t capacity)
{
    pool *owner = &draft->model->memory;
    draft->index = pool_resize(owner, draft->index, capacity, sizeof *draft->index);
    draft->value = pool_resize(owner, draft->value, capacity, sizeof *draft->value);
    if (draft->line_of_entry)
        draft->line_of_entry = pool_resize(owner, draft->line_of_entry, capacity, sizeof *draft->line_of_entry);
    draft->entry_capacity = capacity;
    return owner->failed ? draft_out_of_memory(draft) : CANTLE_OK;
}

cantle_status draft_reserve(model_draft *draft, draft_axis *axis, int64_t count, int64_t nnz)
{
    if (count > axis->capacity)
        TRY(resize_axis(draft, axis, min_int(pool_growth(count), CSR_MAX_DIMENSION)));
    return nnz > draft->entry_capacity ? resize_entries(draft, pool_growth(nnz)) : CANTLE_OK;
}

cantle_status draft_make_room_for_entry(model_draft *draft, int32_t line)
{
    const draft_axis *lines = lines_of(draft);
    if (draft->nnz == draft->entry_capacity)
        TRY(resize_entries(draft, pool_growth(draft->nnz)));
    if (line == lines->count - 1 || draft->line_of_entry)
        return CANTLE_OK;
    draft->line_of_entry = POOL_ARRAY(&draft->model->memory, int32_t, draft->entry_capacity);
    if (!draft->line_of_entry)
        return draft_out_of_memory(draft);
    lines->start[lines->count] = draft->nnz;
    for (int32_t earlier = 0; earlier < lines->count; earlier++)
        for (int64_t k = lines->start[earlier]; k < lines->start[earlier + 1]; k++)
            draft->line_of_entry[k] = earlier;
    return CANTLE_OK;
}

cantle_status draft_add_cost(model_draft *draft, int32_t col, double cost)
{
    if (draft->cols.flags[col] & COLUMN_HAS_COST)
        text_warn_once(draft->text, WARN_REPEATED_COST, "a column has a second cost; repeated costs are summed");
    draft->cols.flags[col] |= COLUMN_HAS_COST;
    draft->cols.cost[col] += cost;
    return isfinite(draft->cols.cost[col]) ? CANTLE_OK
                                           : TEXT_FAIL(draft->text, "the sum of a column's costs overflows");
}

cantle_status draft_check_bound(const model_draft *draft, bool is_lower, bool is_upper, double bound)
{
    if (is_lower && bound >= CANTLE_INFINITE_BOUND)
        return TEXT_FAIL(draft->text, "a lower bound cannot be +infinity (1e20 or more)");
    if (is_upper && bound <= -CANTLE_INFINITE_BOUND)
        return TEXT_FAIL(draft->text, "an upper bound cannot be -infinity (-1e20 or less)");
    return CANTLE_OK;
}

cantle_status draft_set_bound(model_draft *draft, int32_t col, int sides, double bound)
{
    draft_axis *cols = &draft->cols;
    TRY(draft_check_bound(draft, sides & COLUMN_HAS_LOWER, sides & COLUMN_HAS_UPPER, bound));
    bound = bound_or_infinity(bound);
    int replaced = cols->flags[col] & sides;
    if (((replaced & COLUMN_HAS_LOWER) && isfinite(cols->lower[col]) && cols->lower[col] != bound) ||
        ((replaced & COLUMN_HAS_UPPER) && isfinite(cols->upper[col]) && cols->upper[col] != bound))
        text_warn_once(draft->text, WARN_REPEATED_BOUND, "a column's bound is given again; the last one counts");
    cols->flags[col] |= (uint8_t)sides;
    if (sides & COLUMN_HAS_LOWER)
        cols->lower[col] = bound;
    if (sides & COLUMN_HAS_UPPER)
        cols->upper[col] = bound;
    return CANTLE_OK;
}

cantle_status draft_copy_text(model_draft *draft, span text, const char **out)
{
    char *copy = POOL_ZEROS(&draft->model->memory, char, (int64_t)text.size + 1);
    if (!copy)
        return draft_out_of_memory(draft);
    *out = memcpy(copy, text.text, text.size);
    return CANTLE_OK;
}

static void swap_entries(const model_draft *draft, int64_t a, int64_t b)
{
    int32_t line = draft->line_of_entry[a], index = draft->index[a];
    double value = draft->value[a];
    draft->line_of_entry[a] = draft->line_of_entry[b], draft->line_of_entry[b] = line;
    draft->index[a] = draft->index[b], draft->index[b] = index;
    draft->value[a] = draft->value[b], draft->value[b] = value;
}

/* Brings scattered entries together in place, since a second copy would double the model. */
static cantle_status gather_lines(model_draft *draft, const draft_axis *lines)
{
    int64_t *next = POOL_ZEROS(&draft->model->memory, int64_t, lines->count);
    if (!next)
        return draft_out_of_memory(draft);
    for (int64_t k = 0; k < draft->nnz; k++)
        next[draft->line_of_entry[k]]++;
    for (int32_t line = 0; line < lines->count; line++) {
        lines->start[line + 1] = lines->start[line] + next[line];
        next[line] = lines->start[line];
    }
    for (int32_t line = 0; line < lines->count; line++)
        while (next[line] < lines->start[line + 1]) {
            int64_t misplaced = next[line];
            swap_entries(draft, misplaced, next[draft->line_of_entry[misplaced]]++);
        }
    pool_drop(&draft->model->memory, next);
    pool_drop(&draft->model->memory, draft->line_of_entry);
    return CANTLE_OK;
}

static cantle_status transpose_and_drop(model_draft *draft, const csr *by_row, csr *by_col)
{
    pool *owner = &draft->model->memory;
    if (csr_transpose(by_row, options_threads(&draft->text->options), owner, by_col, NULL) != CANTLE_OK)
        return draft_out_of_memory(draft);
    pool_drop(owner, by_row->value);
    pool_drop(owner, by_row->index);
    pool_drop(owner, by_row->start);
    return CANTLE_OK;
}

static cantle_status finish_matrix(model_draft *draft)
{
    const text_reader *text = draft->text;
    const draft_axis *lines = lines_of(draft), *across = lines == &draft->rows ? &draft->cols : &draft->rows;
    TRY(resize_entries(draft, draft->nnz));
    lines->start[lines->count] = draft->nnz;
    if (draft->line_of_entry)
        TRY(gather_lines(draft, lines));
    csr matrix = {lines->count, across->count, lines->start, draft->index, draft->value};
    int64_t repeats = 0;
    cantle_error cause;
    if (csr_tidy(&matrix, true, options_threads(&text->options), &repeats, &cause) != CANTLE_OK)
        return FAIL(text->error, cause.status, "%s: %s", text->label, cause.message);
    if (repeats > 0)
        log_line(&text->options, CANTLE_LOG_WARNING, "%s: repeated matrix entries are summed (%" PRId64 " of them)",
                 text->label, repeats);
    if (draft->order == IMPORT_BY_ROWS)
        return transpose_and_drop(draft, &matrix, &draft->model->by_col);
    draft->model->by_col = matrix;
    return CANTLE_OK;
}

/* Leaves only COLUMN_INTEGER of the flags. */
static void settle_integers(const model_draft *draft, int threads)
{
    const draft_axis *cols = &draft->cols;
    int64_t count = 0;
#pragma omp parallel for num_threads(threads_for(cols->count, threads)) reduction(+ : count)
    for (int32_t col = 0; col < cols->count; col++) {
        if (cols->flags[col] & COLUMN_BINARY) {
            cols->lower[col] = fmax(cols->lower[col], 0);
            cols->upper[col] = fmin(cols->upper[col], 1);
        }
        cols->flags[col] &= COLUMN_INTEGER;
        count += cols->flags[col] != 0;
    }
    draft->model->integer_count = count;
}

cantle_status draft_finish(model_draft *draft)
{
    cantle_lp *lp = &draft->model->lp;
    draft_axis *rows = &draft->rows, *cols = &draft->cols;
    int threads = options_threads(&draft->text->options);
    lp->row_names = names_finish(&rows->names, rows->count, threads);
    lp->col_names = names_finish(&cols->names, cols->count, threads);
    TRY(resize_axis(draft, rows, rows->count));
    TRY(resize_axis(draft, cols, cols->count));
    TRY(finish_matrix(draft));
    settle_integers(draft, threads);
    pool_drop(&draft->model->memory, rows->flags);
    draft->model->is_integer = cols->flags;
    lp->matrix = sparse_view(&draft->model->by_col, IMPORT_BY_COLUMNS);
    lp->cost = cols->cost;
    lp->col_lower = cols->lower;
    lp->col_upper = cols->upper;
    lp->row_lower = rows->lower;
    lp->row_upper = rows->upper;
    return CANTLE_OK;
}
