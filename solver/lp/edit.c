#include "solver/lp/edit.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/base/parallel.h"
#include "core/sparse_import.h"

#include <string.h>

static int64_t edited_count(int64_t count, const line_edit *edit)
{
    return count - edit->deleted + edit->added;
}

static int32_t place_of(const line_edit *edit, int32_t line)
{
    return edit->place ? edit->place[line] : line;
}

/* The added lines' elements are zero. Threads share the first touches of the new pages, which cost the most. */
static void *kept_elements(pool *owner, const void *old, size_t size, int64_t count, const line_edit *edit, int threads)
{
    char *kept = pool_take(owner, edited_count(count, edit), size);
    if (!kept)
        return NULL;
    memset(kept + (size_t)(count - edit->deleted) * size, 0, (size_t)edit->added * size);
    int parts = threads_for(count, threads);
#pragma omp parallel for num_threads(parts)
    for (int part = 0; part < parts; part++) {
        int32_t first = (int32_t)share_start(count, part, parts), end = (int32_t)share_start(count, part + 1, parts);
        for (int32_t run = edit->place ? 1 : end - first, k = first; k < end; k += run)
            if (place_of(edit, k) >= 0)
                memcpy(kept + (size_t)place_of(edit, k) * size, (const char *)old + (size_t)k * size,
                       (size_t)run * size);
    }
    return kept;
}

double *carried_values(pool *owner, const double *old, int64_t count, const line_edit *edit, int threads)
{
    return kept_elements(owner, old, sizeof *old, count, edit, threads);
}

uint8_t *carried_statuses(pool *owner, const uint8_t *old, int64_t count, const line_edit *edit, uint8_t added)
{
    uint8_t *statuses = kept_elements(owner, old, sizeof *old, count, edit, 1);
    if (statuses)
        memset(statuses + count - edit->deleted, added, (size_t)edit->added);
    return statuses;
}

/* The added lines take `added`, or else `fallback`. */
static double *edited_values(pool *owner, const double *old, int64_t count, const line_edit *edit, int threads,
                             const double *added, value_rule rule, double fallback)
{
    double *values = carried_values(owner, old, count, edit, threads);
    if (!values)
        return NULL;
    double *tail = values + count - edit->deleted;
    if (added)
        copy_values(added, edit->added, rule, tail);
    for (int32_t k = 0; !added && k < edit->added; k++)
        tail[k] = fallback;
    return values;
}

/* NULL where there are none, or memory ran out. */
static const char **edited_names(pool *owner, const char *const *old, int64_t count, const line_edit *edit, int threads)
{
    if (!old && !edit->names)
        return NULL;
    int64_t kept = count - edit->deleted, all = kept + edit->added;
    const char **names =
        old ? kept_elements(owner, old, sizeof *old, count, edit, threads) : POOL_ARRAY(owner, const char *, all);
    for (int64_t k = old ? kept : 0; names && k < all; k++)
        names[k] = k >= kept && edit->names ? edit->names[k - kept] : "";
    return names && own_texts(owner, names, all, threads) ? names : NULL;
}

static cantle_status check_added(int64_t count, const line_edit *edit, cantle_error *error)
{
    if (edited_count(count, edit) > CSR_MAX_DIMENSION)
        return FAIL(error, CANTLE_BAD_INPUT, "an LP has at most %d rows, and as many columns", CSR_MAX_DIMENSION);
    TRY(check_values(edit->cost, edit->cost ? edit->added : 0, VALUES_FINITE, "cost", error));
    TRY(check_values(edit->lower, edit->lower ? edit->added : 0, VALUES_LOWER_BOUNDS, "lower", error));
    TRY(check_values(edit->upper, edit->upper ? edit->added : 0, VALUES_UPPER_BOUNDS, "upper", error));
    for (int32_t k = 0; edit->names && k < edit->added; k++)
        if (!edit->names[k])
            return FAIL(error, CANTLE_BAD_INPUT, "names[%d] is NULL", k);
    return CANTLE_OK;
}

typedef struct {
    int64_t next, end;
} entry_range;

static entry_range entries_of(const csr *a, int64_t line)
{
    return line >= 0 && line < a->rows ? (entry_range){a->start[line], a->start[line + 1]} : (entry_range){0, 0};
}

/* For new entries that all follow the old ones, and are not zero. */
static int64_t extend_column(const csr *old, entry_range held, const model_edit *edit, entry_range given, int32_t place,
                             const csr *out)
{
    int64_t count = held.end - held.next + given.end - given.next;
    if (!out)
        return count;
    int64_t to = out->start[place];
    for (int64_t k = held.next; k < held.end; k++, to++)
        out->index[to] = old->index[k], out->value[to] = old->value[k];
    for (int64_t k = given.next; k < given.end; k++, to++)
        out->index[to] = edit->first_row + edit->entries.index[k], out->value[to] = edit->entries.value[k];
    return count;
}

/* Merges what stays of a column, which may be past the old ones, with its new entries. Returns their number, and writes
 * them from out->start[its place] on unless `out` is NULL. */
static int64_t merge_column(const csr *old, const model_edit *edit, int32_t col, int32_t place, const csr *out)
{
    entry_range held = entries_of(old, col), given = entries_of(&edit->entries, (int64_t)place - edit->first_col);
    if (!edit->rows.place && (edit->rows.added || given.next == given.end))
        return extend_column(old, held, edit, given, place, out);
    int64_t count = 0;
    while (held.next < held.end || given.next < given.end) {
        int32_t held_row = held.next < held.end ? place_of(&edit->rows, old->index[held.next]) : INT32_MAX;
        int32_t given_row = given.next < given.end ? edit->first_row + edit->entries.index[given.next] : INT32_MAX;
        int32_t row = held_row < given_row ? held_row : given_row;
        double value = row == given_row ? edit->entries.value[given.next++] : old->value[held.next];
        held.next += row == held_row;
        if (row < 0 || value == 0)
            continue;
        if (out) {
            out->index[out->start[place] + count] = row;
            out->value[out->start[place] + count] = value;
        }
        count++;
    }
    return count;
}

/* Leaves each column's length in `lengths`, or else writes its entries. */
static void merge_columns(const csr *old, const model_edit *edit, int threads, int64_t *lengths, const csr *out)
{
#pragma omp parallel for schedule(guided, 256) num_threads(threads_for(csr_nnz(old), threads))
    for (int32_t col = 0; col < old->rows + edit->cols.added; col++) {
        int32_t place = col < old->rows ? place_of(&edit->cols, col) : col - edit->cols.deleted;
        if (place >= 0 && lengths)
            lengths[place] = merge_column(old, edit, col, place, NULL);
        else if (place >= 0)
            merge_column(old, edit, col, place, out);
    }
}

static bool edit_matrix(const csr *old, const model_edit *edit, int threads, pool *owner, csr *out)
{
    *out = (csr){.rows = (int32_t)edited_count(old->rows, &edit->cols),
                 .cols = (int32_t)edited_count(old->cols, &edit->rows)};
    out->start = POOL_ZEROS(owner, int64_t, (int64_t)out->rows + 1);
    if (!out->start)
        return false;
    merge_columns(old, edit, threads, out->start + 1, NULL);
    for (int32_t col = 0; col < out->rows; col++)
        out->start[col + 1] += out->start[col];
    out->index = POOL_ARRAY(owner, int32_t, csr_nnz(out));
    out->value = POOL_ARRAY(owner, double, csr_nnz(out));
    if (!out->index || !out->value)
        return false;
    merge_columns(old, edit, threads, NULL, out);
    return true;
}

static cantle_status fill_model(const cantle_model *old, const model_edit *edit, int threads, cantle_model *model,
                                cantle_error *error)
{
    pool *owner = &model->memory;
    const line_edit *rows = &edit->rows, *cols = &edit->cols;
    int64_t m = old->by_col.cols, n = old->by_col.rows;
    if (!edit_matrix(&old->by_col, edit, threads, owner, &model->by_col))
        return OUT_OF_MEMORY(error, "the model");
    cantle_lp *lp = &model->lp;
    *lp = old->lp;
    lp->matrix = sparse_view(&model->by_col, IMPORT_BY_COLUMNS);
    lp->cost = edited_values(owner, lp->cost, n, cols, threads, cols->cost, VALUES_FINITE, 0);
    lp->col_lower = edited_values(owner, lp->col_lower, n, cols, threads, cols->lower, VALUES_LOWER_BOUNDS, 0);
    lp->col_upper = edited_values(owner, lp->col_upper, n, cols, threads, cols->upper, VALUES_UPPER_BOUNDS, INFINITY);
    lp->row_lower = edited_values(owner, lp->row_lower, m, rows, threads, rows->lower, VALUES_LOWER_BOUNDS, -INFINITY);
    lp->row_upper = edited_values(owner, lp->row_upper, m, rows, threads, rows->upper, VALUES_UPPER_BOUNDS, INFINITY);
    model->name = pool_copy(owner, old->name, (int64_t)strlen(old->name) + 1, 1);
    model->is_integer = old->is_integer ? kept_elements(owner, old->is_integer, 1, n, cols, threads) : NULL;
    for (int64_t col = 0; model->is_integer && col < lp->matrix.cols; col++)
        model->integer_count += model->is_integer[col] != 0;
    csr quadratic;
    if (quadratic_select(&old->quadratic, cols->place, model->by_col.rows, owner, &quadratic))
        model_set_quadratic(model, quadratic);
    lp->row_names = edited_names(owner, lp->row_names, m, rows, threads);
    lp->col_names = edited_names(owner, lp->col_names, n, cols, threads);
    return owner->failed ? OUT_OF_MEMORY(error, "the model") : CANTLE_OK;
}

cantle_status model_edited(const cantle_model *old, const model_edit *edit, int threads, cantle_model **out,
                           cantle_error *error)
{
    TRY(check_added(old->by_col.cols, &edit->rows, error));
    TRY(check_added(old->by_col.rows, &edit->cols, error));
    OWNED(cantle_model) model = model_allocate();
    if (!model)
        return OUT_OF_MEMORY(error, "the model");
    TRY(fill_model(old, edit, threads, model, error));
    *out = HAND_OVER(model);
    return CANTLE_OK;
}
