#include "solver/lp/formats/draft.h"

#include "core/base/error.h"

cantle_status quadratic_add(quadratic_draft *terms, model_draft *draft, int32_t row, int32_t col, double value)
{
    if (isinf(value))
        return TEXT_FAIL(draft->text, "the coefficient of a quadratic term is infinite");
    if (terms->count == terms->capacity) {
        pool *owner = &draft->text->memory;
        terms->capacity += terms->capacity / 2 + 256;
        terms->row = pool_resize(owner, terms->row, terms->capacity, sizeof *terms->row);
        terms->col = pool_resize(owner, terms->col, terms->capacity, sizeof *terms->col);
        terms->value = pool_resize(owner, terms->value, terms->capacity, sizeof *terms->value);
        terms->line = pool_resize(owner, terms->line, terms->capacity, sizeof *terms->line);
        if (owner->failed)
            return draft_out_of_memory(draft);
    }
    int64_t k = terms->count++;
    terms->row[k] = row, terms->col[k] = col, terms->value[k] = value, terms->line[k] = draft->text->line;
    return CANTLE_OK;
}

/* On the last line that lists the entry or its mirror. */
static cantle_status refuse_triangles(const quadratic_draft *terms, const model_draft *draft, entry_place fault)
{
    for (int64_t k = 0; k < terms->count; k++)
        if ((terms->row[k] == fault.row && terms->col[k] == fault.col) ||
            (terms->row[k] == fault.col && terms->col[k] == fault.row))
            draft->text->line = terms->line[k];
    const char *const *names = draft->model->lp.col_names;
    return TEXT_FAIL(draft->text, "columns '%.40s' and '%.40s' %s", names[fault.row], names[fault.col],
                     terms->given == CANTLE_ONE_TRIANGLE
                         ? "are listed in both orders; this section holds one triangle of Q, and QMATRIX holds both"
                         : "must be listed in both orders with one value; QMATRIX holds both triangles of Q, and "
                           "QUADOBJ holds one");
}

cantle_status quadratic_finish(const quadratic_draft *terms, model_draft *draft)
{
    if (!terms->count)
        return CANTLE_OK;
    cantle_model *model = draft->model;
    int32_t size = draft->cols.count;
    cantle_sparse entries = {CANTLE_COO, size,         size,         terms->count, terms->row,
                             terms->col, terms->value, CANTLE_INT32, CANTLE_INT32, CANTLE_FP64};
    entry_place fault;
    cantle_error cause;
    csr q;
    if (quadratic_import(&entries, terms->given, options_threads(&draft->text->options), &model->memory, &q, &fault,
                         &cause) == CANTLE_OK) {
        model_set_quadratic(model, q);
        return CANTLE_OK;
    }
    return fault.row >= 0 ? refuse_triangles(terms, draft, fault)
                          : FAIL(draft->text->error, cause.status, "%s: %s", draft->text->label, cause.message);
}
