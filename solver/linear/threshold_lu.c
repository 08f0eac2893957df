#include "solver/linear/host_setup.h"

#include "core/base/parallel.h"
#include "solver/linear/heap.h"

#include <float.h>
#include <math.h>

/* The room for the factors, and the multiplications that they may take: so many, and so many more for each of the
 * matrix's entries. The fixed parts are a gigabyte and seconds. */
static const int64_t LEAST_ROOM = 1 << 25, ROOM_EACH = 20, LEAST_WORK = INT64_C(1) << 32, WORK_EACH = 2000;
static const double PIVOT_SHARE = 0.1;  /* of its row's largest, under which a pivot is exchanged for that one */
static const double NOISE_SHARE = 1e-3; /* of what is dropped, under which a row has nothing left */

/* Columns have the matrix's numbers, but for those in W, which have their final places. */
typedef struct {
    const csr *a;
    double drop;
    matching pairs;
    int32_t *rows;  /* in the order of elimination */
    int32_t *order; /* of the columns, which exchanges change */
    int32_t *place; /* of each column in it */
    pool *owner;
    csr *out;
    int64_t capacity, *diagonal;
    /* The open row: its elements, the places of those left of the diagonal, and the columns of the others. */
    double *element;
    bool *is_listed;
    heap left;
    int32_t *right, right_count;
} eliminator;

static void list_column(eliminator *e, int32_t step, int32_t column)
{
    e->is_listed[column] = true;
    e->element[column] = 0;
    if (e->place[column] < step)
        heap_push(&e->left, e->place[column]);
    else
        e->right[e->right_count++] = column;
}

static void load_row(eliminator *e, int32_t step)
{
    const csr *a = e->a;
    int32_t row = e->rows[step];
    e->right_count = 0;
    list_column(e, step, e->order[step]);
    for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) {
        int32_t column = a->index[k];
        if (a->value[k] == 0)
            continue;
        if (!e->is_listed[column])
            list_column(e, step, column);
        double log_size = log(fabs(a->value[k])) + e->pairs.log_row_scale[row] + e->pairs.log_column_scale[column];
        e->element[column] = copysign(exp(log_size), a->value[k]);
    }
}

static void store(const eliminator *e, int32_t step, int32_t index, double value)
{
    int64_t at = e->out->start[step + 1]++;
    e->out->index[at] = index;
    e->out->value[at] = value;
}

/* Returns the entries that it visited. */
static int64_t eliminate_left(eliminator *e, int32_t step)
{
    const csr *out = e->out;
    int64_t work = 0;
    for (; e->left.count; work++) {
        int32_t earlier = (int32_t)heap_pop(&e->left);
        double factor = e->element[e->order[earlier]];
        e->is_listed[e->order[earlier]] = false;
        if (fabs(factor) <= e->drop)
            continue;
        store(e, step, earlier, factor);
        for (int64_t k = e->diagonal[earlier] + 1, end = out->start[earlier + 1]; k < end; k++, work++) {
            if (!e->is_listed[out->index[k]])
                list_column(e, step, out->index[k]);
            e->element[out->index[k]] -= factor * out->value[k];
        }
    }
    return work;
}

/* Where nothing is left of the row, a pivot of 1 pins its unknown. */
static double choose_pivot(eliminator *e, int32_t step)
{
    int32_t own = e->order[step], best = own;
    for (const int32_t *column = e->right; column < e->right + e->right_count; column++)
        if (fabs(e->element[*column]) > fabs(e->element[best]))
            best = *column;
    if (fabs(e->element[best]) <= fmax(8 * DBL_EPSILON, NOISE_SHARE * e->drop))
        return 1;
    if (fabs(e->element[own]) < PIVOT_SHARE * fabs(e->element[best])) {
        e->order[e->place[own] = e->place[best]] = own;
        e->order[e->place[best] = step] = best;
    }
    return e->element[e->order[step]];
}

static void store_right(eliminator *e, int32_t step)
{
    double pivot = choose_pivot(e, step), least = e->drop * fmin(fabs(pivot), 1);
    e->diagonal[step] = e->out->start[step + 1];
    store(e, step, e->order[step], 1 / pivot);
    for (const int32_t *column = e->right; column < e->right + e->right_count; column++) {
        e->is_listed[*column] = false;
        if (*column != e->order[step] && fabs(e->element[*column]) > least)
            store(e, step, *column, e->element[*column] / pivot);
    }
}

/* Makes room for a full row after `used` entries. */
static bool reserve(eliminator *e, int64_t used)
{
    if (used + e->a->rows <= e->capacity)
        return true;
    e->capacity = used + used / 2 + 2 * (int64_t)e->a->rows;
    e->out->index = pool_resize(e->owner, e->out->index, e->capacity, sizeof *e->out->index);
    e->out->value = pool_resize(e->owner, e->out->value, e->capacity, sizeof *e->out->value);
    return !e->owner->failed;
}

/* Takes the scales out of the factors, and gives every entry its column's final place. */
static void restore_units(const eliminator *e, int32_t step)
{
    const csr *out = e->out;
    const double *log_scale = e->pairs.log_column_scale;
    double of_row = e->pairs.log_row_scale[e->rows[step]], of_pivot = log_scale[e->order[step]];
    for (int64_t k = out->start[step]; k < e->diagonal[step]; k++)
        out->value[k] *= exp(-of_row - log_scale[e->order[out->index[k]]]);
    for (int64_t k = e->diagonal[step]; k < out->start[step + 1]; k++) {
        out->value[k] *= exp(of_pivot + (k == e->diagonal[step] ? of_row : -log_scale[out->index[k]]));
        out->index[k] = e->place[out->index[k]];
    }
}

static cantle_status find_order(eliminator *e, setup_limits *limits, pool *scratch, cantle_error *error)
{
    csr pattern = *e->a, matched;
    pattern.value = NULL;
    TRY(match_rows(e->a, limits, scratch, &e->pairs, error));
    if (!csr_reorder(&pattern, e->pairs.row_of, NULL, 1, scratch, &matched) || !order_pattern(&matched, 1, e->order))
        return OUT_OF_MEMORY(error, "an ordering");
    for (int32_t step = 0; step < pattern.rows; step++) {
        e->place[e->order[step]] = step;
        e->rows[step] = e->pairs.row_of[e->order[step]];
    }
    return CANTLE_OK;
}

static cantle_status factorise(eliminator *e, setup_limits *limits, int32_t *row_of, cantle_error *error)
{
    int64_t *start = e->out->start, room = min_int(LEAST_ROOM + ROOM_EACH * csr_nnz(e->a), INT32_MAX);
    int64_t work_left = LEAST_WORK + WORK_EACH * csr_nnz(e->a);
    for (int32_t step = 0; step < e->a->rows; step++) {
        if (!reserve(e, start[step]))
            return OUT_OF_MEMORY(error, "the factors");
        start[step + 1] = start[step];
        load_row(e, step);
        int64_t work = eliminate_left(e, step) + csr_length(e->a, e->rows[step]);
        TRY(spend_work(limits, work, error));
        store_right(e, step);
        if (start[step + 1] > room || (work_left -= work) < 0)
            return FAIL(error, CANTLE_NO_MEMORY, "its factors would be too dense");
    }
    for (int32_t step = 0; step < e->a->rows; step++) {
        restore_units(e, step);
        row_of[e->order[step]] = e->rows[step];
    }
    return CANTLE_OK;
}

cantle_status threshold_lu(const csr *a, double drop, setup_limits *limits, pool *owner, host_factors *out,
                           cantle_error *error)
{
    SCRATCH_POOL(scratch);
    *out = (host_factors){{a->rows, a->rows, .start = POOL_ZEROS(owner, int64_t, (int64_t)a->rows + 1)},
                          POOL_ARRAY(owner, int32_t, a->rows),
                          POOL_ARRAY(owner, int32_t, a->rows)};
    eliminator e = {a,
                    drop,
                    .rows = POOL_ARRAY(&scratch, int32_t, a->rows),
                    .order = out->order,
                    .place = POOL_ARRAY(&scratch, int32_t, a->rows),
                    .owner = owner,
                    .out = &out->entries,
                    .diagonal = POOL_ARRAY(&scratch, int64_t, a->rows),
                    .element = POOL_ARRAY(&scratch, double, a->rows),
                    .is_listed = POOL_ZEROS(&scratch, bool, a->rows),
                    .left = {POOL_ARRAY(&scratch, int64_t, a->rows), 0},
                    .right = POOL_ARRAY(&scratch, int32_t, a->rows)};
    if (owner->failed || scratch.failed)
        return OUT_OF_MEMORY(error, "the factors");
    TRY(find_order(&e, limits, &scratch, error));
    return factorise(&e, limits, out->row_of, error);
}
