#include "solver/lp/model.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/base/parallel.h"
#include "core/options.h"
#include "core/sparse_import.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_WORK = 8 }; /* of copying one, in the units of threads_for */

cantle_status check_values(const double *values, int64_t count, value_rule rule, const char *name, cantle_error *error)
{
    for (int64_t k = 0; k < count; k++) {
        double value = values[k];
        if (isnan(value))
            return FAIL(error, CANTLE_BAD_INPUT, "%s[%" PRId64 "] is NaN", name, k);
        if (rule == VALUES_FINITE && isinf(value))
            return FAIL(error, CANTLE_BAD_INPUT, "%s[%" PRId64 "] is infinite", name, k);
        if (rule == VALUES_LOWER_BOUNDS && value >= CANTLE_INFINITE_BOUND)
            return FAIL(error, CANTLE_BAD_INPUT, "%s[%" PRId64 "] is %g: a lower bound cannot be +infinity", name, k,
                        value);
        if (rule == VALUES_UPPER_BOUNDS && value <= -CANTLE_INFINITE_BOUND)
            return FAIL(error, CANTLE_BAD_INPUT, "%s[%" PRId64 "] is %g: an upper bound cannot be -infinity", name, k,
                        value);
    }
    return CANTLE_OK;
}

void copy_values(const double *values, int64_t count, value_rule rule, double *out)
{
    for (int64_t k = 0; k < count; k++)
        out[k] = rule == VALUES_FINITE ? values[k] : bound_or_infinity(values[k]);
}

/* Replaces the caller's array, or NULL, by the model's own. */
static cantle_status own_values(pool *owner, const double **values, int64_t count, value_rule rule, double fallback,
                                const char *name, cantle_error *error)
{
    if (*values)
        TRY(check_values(*values, count, rule, name, error));
    double *copy = POOL_ARRAY(owner, double, count);
    if (!copy)
        return OUT_OF_MEMORY(error, "the model");
    if (*values)
        copy_values(*values, count, rule, copy);
    else
        for (int64_t k = 0; k < count; k++)
            copy[k] = fallback;
    *values = copy;
    return CANTLE_OK;
}

bool own_texts(pool *owner, const char **names, int64_t count, int threads)
{
    enum { PARTS = 64 };
    int64_t start[PARTS + 1] = {0};
#pragma omp parallel for num_threads(threads_for(NAME_WORK *count, threads))
    for (int part = 0; part < PARTS; part++) {
        int64_t bytes = 0;
        for (int64_t k = share_start(count, part, PARTS), end = share_start(count, part + 1, PARTS); k < end; k++)
            bytes += (int64_t)strlen(names[k]) + 1;
        start[part + 1] = bytes;
    }
    for (int part = 0; part < PARTS; part++)
        start[part + 1] += start[part];
    char *text = POOL_ARRAY(owner, char, start[PARTS]);
    if (!text)
        return false;
#pragma omp parallel for num_threads(threads_for(NAME_WORK *count, threads))
    for (int part = 0; part < PARTS; part++) {
        char *next = text + start[part];
        for (int64_t k = share_start(count, part, PARTS), end = share_start(count, part + 1, PARTS); k < end; k++) {
            const char *given = names[k];
            names[k] = next;
            next = stpcpy(next, given) + 1;
        }
    }
    return true;
}

/* Replaces the caller's names, unless NULL, by copies. */
static cantle_status own_names(pool *owner, const char *const **names, int64_t count, const char *field,
                               cantle_error *error)
{
    if (!*names)
        return CANTLE_OK;
    for (int64_t k = 0; k < count; k++)
        if (!(*names)[k])
            return FAIL(error, CANTLE_BAD_INPUT, "%s[%" PRId64 "] is NULL", field, k);
    const char **copies = pool_copy(owner, *names, count, sizeof *copies);
    if (!copies || !own_texts(owner, copies, count, 1))
        return OUT_OF_MEMORY(error, "the model's names");
    *names = copies;
    return CANTLE_OK;
}

static cantle_status copy_lp(const cantle_lp *given, cantle_model *model, cantle_error *error)
{
    cantle_options defaults = options_or_defaults(NULL);
    pool *owner = &model->memory;
    cantle_lp *lp = &model->lp;
    *lp = *given;
    if (!isfinite(lp->offset))
        return FAIL(error, CANTLE_BAD_INPUT, "the offset is %s", isnan(lp->offset) ? "NaN" : "infinite");
    TRY(sparse_import(&given->matrix, IMPORT_BY_COLUMNS, IMPORT_DROP_ZEROS, options_threads(&defaults), owner,
                      &model->by_col, error));
    lp->matrix = sparse_view(&model->by_col, IMPORT_BY_COLUMNS);
    int64_t rows = lp->matrix.rows, cols = lp->matrix.cols;
    TRY(own_values(owner, &lp->cost, cols, VALUES_FINITE, 0, "cost", error));
    TRY(own_values(owner, &lp->col_lower, cols, VALUES_LOWER_BOUNDS, 0, "col_lower", error));
    TRY(own_values(owner, &lp->col_upper, cols, VALUES_UPPER_BOUNDS, INFINITY, "col_upper", error));
    TRY(own_values(owner, &lp->row_lower, rows, VALUES_LOWER_BOUNDS, -INFINITY, "row_lower", error));
    TRY(own_values(owner, &lp->row_upper, rows, VALUES_UPPER_BOUNDS, INFINITY, "row_upper", error));
    TRY(own_names(owner, &lp->row_names, rows, "row_names", error));
    return own_names(owner, &lp->col_names, cols, "col_names", error);
}

static cantle_status copy_marks(const char *name, const uint8_t *integrality, cantle_model *model, cantle_error *error)
{
    int64_t cols = model->lp.matrix.cols;
    if (name)
        model->name = pool_copy(&model->memory, name, (int64_t)strlen(name) + 1, 1);
    for (int64_t col = 0; integrality && col < cols; col++)
        model->integer_count += integrality[col] != 0;
    if (model->integer_count)
        model->is_integer = pool_copy(&model->memory, integrality, cols, 1);
    return model->memory.failed ? OUT_OF_MEMORY(error, "the model") : CANTLE_OK;
}

cantle_model *model_allocate(void)
{
    return NEW(cantle_model, .references = 1, .name = "");
}

cantle_status cantle_model_create(const cantle_lp *lp, cantle_model **out, cantle_error *error)
{
    return cantle_model_create_marked(lp, NULL, NULL, out, error);
}

cantle_status cantle_model_create_marked(const cantle_lp *lp, const char *name, const uint8_t *integrality,
                                         cantle_model **out, cantle_error *error)
{
    if (out)
        *out = NULL;
    if (!lp || !out)
        return FAIL(error, CANTLE_BAD_INPUT, "cantle_model_create needs an LP and a place for the model");
    OWNED(cantle_model) model = model_allocate();
    if (!model)
        return OUT_OF_MEMORY(error, "the model");
    TRY(copy_lp(lp, model, error));
    TRY(copy_marks(name, integrality, model, error));
    *out = HAND_OVER(model);
    return CANTLE_OK;
}

void model_set_quadratic(cantle_model *model, csr q)
{
    model->quadratic = q;
    model->quadratic_view = q.start ? sparse_view(&q, IMPORT_BY_COLUMNS) : (cantle_sparse){0};
}

static cantle_status copy_quadratic(const cantle_sparse *given, cantle_triangles triangles, cantle_model *model,
                                    cantle_error *error)
{
    int64_t cols = model->lp.matrix.cols;
    if (triangles != CANTLE_ONE_TRIANGLE && triangles != CANTLE_BOTH_TRIANGLES)
        return FAIL(error, CANTLE_BAD_INPUT, "%d is no value of cantle_triangles", (int)triangles);
    if (given->rows != cols || given->cols != cols)
        return FAIL(error, CANTLE_BAD_INPUT, "Q is %" PRId64 " x %" PRId64 ", but the model has %" PRId64 " columns",
                    given->rows, given->cols, cols);
    cantle_options defaults = options_or_defaults(NULL);
    csr q;
    TRY(quadratic_import(given, triangles, options_threads(&defaults), &model->memory, &q, &(entry_place){0}, error));
    model_set_quadratic(model, q);
    return CANTLE_OK;
}

cantle_status cantle_model_with_quadratic(cantle_model *model, const cantle_sparse *q, cantle_triangles given,
                                          cantle_model **out, cantle_error *error)
{
    if (out)
        *out = NULL;
    if (!model || !out)
        return FAIL(error, CANTLE_BAD_INPUT, "cantle_model_with_quadratic needs a model and a place for the new one");
    OWNED(cantle_model) made = model_allocate();
    if (!made)
        return OUT_OF_MEMORY(error, "the model");
    made->base = model_retain(model->base ? model->base : model);
    made->lp = model->lp, made->by_col = model->by_col, made->name = model->name;
    made->integer_count = model->integer_count, made->is_integer = model->is_integer;
    if (q)
        TRY(copy_quadratic(q, given, made, error));
    *out = HAND_OVER(made);
    return CANTLE_OK;
}

const cantle_sparse *cantle_model_quadratic(const cantle_model *model)
{
    return model->quadratic.start ? &model->quadratic_view : NULL;
}

const cantle_lp *cantle_model_view(const cantle_model *model)
{
    return &model->lp;
}

const char *cantle_model_name(const cantle_model *model)
{
    return model->name;
}

int64_t cantle_model_integer_count(const cantle_model *model)
{
    return model->integer_count;
}

const uint8_t *cantle_model_integrality(const cantle_model *model)
{
    return model->integer_count ? model->is_integer : NULL;
}

cantle_model *model_retain(cantle_model *model)
{
    atomic_fetch_add(&model->references, 1);
    return model;
}

void cantle_model_destroy(cantle_model *model)
{
    while (model && atomic_fetch_sub(&model->references, 1) == 1) {
        cantle_model *base = model->base;
        pool_release(&model->memory);
        free(model);
        model = base;
    }
}
