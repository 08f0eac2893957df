/* Edits. Each makes a new model beside the old, which the solver takes only once nothing can fail. */
#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/sparse_import.h"
#include "solver/driver/solver.h"
#include "solver/lp/edit.h"
#include <cantle/edits.h>

#include <inttypes.h>

/* The solver's model with its updates, edited. */
static cantle_status edited_model(const cantle_solver *solver, const model_edit *edit, cantle_model **out,
                                  cantle_error *error)
{
    if (solver->in_blocks || cantle_group_rank(solver->options.group))
        return FAIL(error, CANTLE_UNSUPPORTED, "only a rank that holds the whole model can edit or copy it");
    const cantle_model *given = solver->model;
    const lp_problem *lp = &solver->lp;
    SCRATCH_POOL(scratch);
    double *negated = given->lp.maximize ? POOL_ARRAY(&scratch, double, lp->cols) : NULL;
    if (scratch.failed)
        return OUT_OF_MEMORY(error, "the model");
    for (int32_t j = 0; negated && j < lp->cols; j++)
        negated[j] = -lp->cost[j];
    cantle_model now = {.lp = given->lp, .by_col = given->by_col, .name = given->name, .is_integer = given->is_integer};
    now.quadratic = given->quadratic;
    now.lp.cost = negated ? negated : lp->cost;
    now.lp.col_lower = lp->col_lower, now.lp.col_upper = lp->col_upper;
    now.lp.row_lower = lp->row_lower, now.lp.row_upper = lp->row_upper;
    return model_edited(&now, edit, options_threads(&solver->options), out, error);
}

static cantle_status apply(cantle_solver *solver, const model_edit *edit, cantle_error *error)
{
    OWNED(cantle_model) model = NULL;
    TRY(edited_model(solver, edit, &model, error));
    pool memory = {0};
    lp_point start = solver->start;
    if (start.x) {
        int threads = options_threads(&solver->options);
        start.x = carried_values(&memory, start.x, solver->lp.cols, &edit->cols, threads);
        start.y = carried_values(&memory, start.y, solver->lp.rows, &edit->rows, threads);
    }
    lp_basis basis = {0};
    if (solver->has_basis) {
        basis.columns = carried_statuses(&memory, solver->basis.columns, solver->lp.cols, &edit->cols, CANTLE_AT_ZERO);
        basis.rows = carried_statuses(&memory, solver->basis.rows, solver->lp.rows, &edit->rows, CANTLE_BASIC);
    }
    int64_t cold_work = solver->cold_work;
    TRY(solver_take_model(solver, model, memory, start, error));
    solver->defers_presolve = start.x != NULL;
    solver->basis = basis;
    solver->has_basis = basis.columns != NULL;
    solver->cold_work = cold_work;
    return CANTLE_OK;
}

static cantle_status add_lines(cantle_solver *solver, const cantle_sparse *lines, side_id side, model_edit *edit,
                               cantle_error *error)
{
    TRY(solver_require_model(solver, error));
    const char *kind = side == ROWS ? "rows" : "columns", *across = side == ROWS ? "columns" : "rows";
    if (!lines)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix of new %s is NULL", kind);
    int64_t length = side == ROWS ? lines->cols : lines->rows,
            wanted = side == ROWS ? solver->lp.cols : solver->lp.rows;
    if (length != wanted)
        return FAIL(error, CANTLE_BAD_INPUT, "the new %s have %" PRId64 " %s, but the LP has %" PRId64, kind, length,
                    across, wanted);
    SCRATCH_POOL(scratch);
    TRY(sparse_import(lines, IMPORT_BY_COLUMNS, IMPORT_DROP_ZEROS, options_threads(&solver->options), &scratch,
                      &edit->entries, error));
    if (side == ROWS)
        edit->rows.added = (int32_t)lines->rows, edit->first_row = solver->lp.rows;
    else
        edit->cols.added = (int32_t)lines->cols, edit->first_col = solver->lp.cols;
    return apply(solver, edit, error);
}

cantle_status cantle_solver_add_rows(cantle_solver *solver, const cantle_sparse *rows, const double *lower,
                                     const double *upper, const char *const *names, cantle_error *error)
{
    model_edit edit = {.rows = {.lower = lower, .upper = upper, .names = names}};
    return add_lines(solver, rows, ROWS, &edit, error);
}

cantle_status cantle_solver_add_cols(cantle_solver *solver, const cantle_sparse *cols, const double *cost,
                                     const double *lower, const double *upper, const char *const *names,
                                     cantle_error *error)
{
    model_edit edit = {.cols = {.cost = cost, .lower = lower, .upper = upper, .names = names}};
    return add_lines(solver, cols, COLUMNS, &edit, error);
}

static cantle_status check_lines(const cantle_solver *solver, side_id side, int64_t count, const int64_t *lines,
                                 cantle_error *error)
{
    TRY(solver_require_model(solver, error));
    const char *name = side == ROWS ? "rows" : "cols";
    int32_t size = side == ROWS ? solver->lp.rows : solver->lp.cols;
    if (count < 0 || (count && !lines))
        return FAIL(error, CANTLE_BAD_INPUT, count < 0 ? "the count of %s is negative" : "%s is NULL", name);
    for (int64_t k = 0; k < count; k++)
        if (lines[k] < 0 || lines[k] >= size)
            return FAIL(error, CANTLE_BAD_INPUT, "%s[%" PRId64 "] is %" PRId64 ", but the LP has %d %s", name, k,
                        lines[k], size, side == ROWS ? "rows" : "columns");
    return CANTLE_OK;
}

static cantle_status delete_lines(cantle_solver *solver, side_id side, int64_t count, const int64_t *lines,
                                  cantle_error *error)
{
    TRY(check_lines(solver, side, count, lines, error));
    SCRATCH_POOL(scratch);
    int32_t size = side == ROWS ? solver->lp.rows : solver->lp.cols, kept = 0;
    int32_t *place = POOL_ZEROS(&scratch, int32_t, size);
    if (!place)
        return OUT_OF_MEMORY(error, "an edit");
    for (int64_t k = 0; k < count; k++)
        place[lines[k]] = -1;
    for (int32_t line = 0; line < size; line++)
        place[line] = place[line] < 0 ? -1 : kept++;
    model_edit edit = {0};
    *(side == ROWS ? &edit.rows : &edit.cols) = (line_edit){.place = place, .deleted = size - kept};
    return apply(solver, &edit, error);
}

cantle_status cantle_solver_delete_rows(cantle_solver *solver, int64_t count, const int64_t *rows, cantle_error *error)
{
    return delete_lines(solver, ROWS, count, rows, error);
}

cantle_status cantle_solver_delete_cols(cantle_solver *solver, int64_t count, const int64_t *cols, cantle_error *error)
{
    return delete_lines(solver, COLUMNS, count, cols, error);
}

cantle_status cantle_solver_set_coefficients(cantle_solver *solver, int64_t count, const int64_t *rows,
                                             const int64_t *cols, const double *values, cantle_error *error)
{
    TRY(check_lines(solver, ROWS, count, rows, error));
    TRY(check_lines(solver, COLUMNS, count, cols, error));
    cantle_sparse entries = {CANTLE_COO, solver->lp.rows, solver->lp.cols, count,        rows,
                             cols,       values,          CANTLE_INT64,    CANTLE_INT64, CANTLE_FP64};
    SCRATCH_POOL(scratch);
    model_edit edit = {0};
    TRY(sparse_import(&entries, IMPORT_BY_COLUMNS, IMPORT_KEEP_ZEROS, options_threads(&solver->options), &scratch,
                      &edit.entries, error));
    if (csr_nnz(&edit.entries) < count)
        return FAIL(error, CANTLE_BAD_INPUT, "an entry is listed twice: %" PRId64 " values are for %" PRId64 " entries",
                    count, csr_nnz(&edit.entries));
    return apply(solver, &edit, error);
}

cantle_status cantle_solver_get_model(const cantle_solver *solver, cantle_model **out, cantle_error *error)
{
    *out = NULL;
    TRY(solver_require_model(solver, error));
    return edited_model(solver, &(model_edit){0}, out, error);
}
