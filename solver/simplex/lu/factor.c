/* From an elimination to the factors that solves use. */
#include "solver/simplex/lu/lu.h"

enum { FEWEST_UPDATES = 200, ROWS_PER_UPDATE = 8 };

void lu_create(lu_factors *f, pool *owner, work_meter *meter, const csr *columns)
{
    int32_t size = columns->cols, most_updates = FEWEST_UPDATES + size / ROWS_PER_UPDATE;
    int64_t positions = (int64_t)size + most_updates, blocks = (positions >> MARK_BLOCK_BITS) + 1;
    *f = (lu_factors){
        .meter = meter,
        .matrix = columns,
        .size = size,
        .most_updates = most_updates,
        .position_of_slot = POOL_ARRAY(owner, int32_t, size),
        .slot_at = POOL_ARRAY(owner, int32_t, positions),
        .inverse_pivot = POOL_ARRAY(owner, double, positions),
        .l_columns = store_create(owner, meter, positions, true),
        .l_rows = store_create(owner, meter, positions, true),
        .u_columns = store_create(owner, meter, positions, true),
        .u_rows = store_create(owner, meter, positions, true),
        .dense = POOL_ZEROS(owner, double, positions),
        .marks = POOL_ZEROS(owner, uint64_t, (blocks << MARK_BLOCK_BITS) / 64),
        .marked_blocks = POOL_ZEROS(owner, uint8_t, blocks),
        .spike = packed_allocate(owner, positions),
        .eta = packed_allocate(owner, positions),
        .passing = packed_allocate(owner, positions),
    };
    elimination_create(&f->elimination, owner, meter, size, columns->rows);
    f->position_of_row = f->elimination.row_position;
    f->row_at = f->elimination.row_at;
}

void lu_release(lu_factors *f)
{
    release_dense_kernel(&f->elimination);
}

void lu_begin(lu_factors *f, const int32_t *offered, int32_t count, pivot_rule rule)
{
    elimination_begin(&f->elimination, f->matrix, offered, count, rule);
}

/* The rows left without a pivot come last, so L leaves their logicals as they are. */
static void number_positions(lu_factors *f)
{
    const elimination *e = &f->elimination;
    for (int32_t row = 0, position = e->pivots; position < f->size; row++)
        if (f->position_of_row[row] < 0 || f->position_of_row[row] >= e->pivots) {
            f->position_of_row[row] = position;
            f->row_at[position++] = row;
        }
    for (int32_t position = 0; position < f->size; position++) {
        f->position_of_slot[position] = f->slot_at[position] = position;
        f->inverse_pivot[position] = position < e->pivots ? 1 / e->pivot[position] : -1;
    }
    f->updates = 0;
    f->update_work = 0;
}

static int32_t column_at(const lu_factors *f, int32_t position)
{
    const elimination *e = &f->elimination;
    return position < e->pivots ? e->offered[e->column_at[position]] : f->matrix->rows - f->size + f->row_at[position];
}

/* A singleton's column is the matrix's own: U above the pivot, and L below. */
static bool split_singleton(lu_factors *f, int32_t position)
{
    const csr *a = f->matrix;
    int32_t column = column_at(f, position);
    int64_t others = csr_length(a, column) - 1;
    if (!store_open_line(&f->u_columns, position, others) || !store_open_line(&f->l_columns, position, others))
        return false;
    for (int64_t k = a->start[column]; others > 0 && k < a->start[column + 1]; k++) {
        int32_t other = f->position_of_row[a->index[k]];
        if (other < position)
            store_push(&f->u_columns, position, other, a->value[k]);
        else if (other > position)
            store_push(&f->l_columns, position, other, a->value[k] * f->inverse_pivot[position]);
    }
    store_close_line(&f->u_columns, position);
    store_close_line(&f->l_columns, position);
    return true;
}

/* Leaves room in U for the `eliminated` entries that the kernel's pivot rows hold. */
static bool copy_kernel_column(lu_factors *f, int32_t position, int32_t eliminated)
{
    const elimination *e = &f->elimination;
    const csr *a = f->matrix;
    int32_t column = column_at(f, position);
    line_span multipliers = e->lower.line[position];
    int64_t above = csr_length(a, column) - e->column_count[e->column_at[position]];
    if (!store_open_line(&f->u_columns, position, above + eliminated) ||
        !store_open_line(&f->l_columns, position, multipliers.length))
        return false;
    for (int64_t k = a->start[column]; above > 0 && k < a->start[column + 1]; k++)
        if (f->position_of_row[a->index[k]] < e->singletons)
            store_push(&f->u_columns, position, f->position_of_row[a->index[k]], a->value[k]);
    for (int32_t at = multipliers.start; at < span_end(multipliers); at++)
        store_push(&f->l_columns, position, f->position_of_row[e->lower.index[at]], e->lower.value[at]);
    return true;
}

static bool copy_kernel(lu_factors *f)
{
    const elimination *e = &f->elimination;
    line_span *lines = f->u_columns.line;
    for (int32_t position = e->singletons; position < f->size; position++)
        lines[position] = f->l_columns.line[position] = (line_span){0};
    for (int32_t position = e->singletons; position < e->pivots; position++)
        for (int32_t at = e->upper.line[position].start; at < span_end(e->upper.line[position]); at++)
            if (e->column_position[e->upper.index[at]] >= 0)
                lines[e->column_position[e->upper.index[at]]].room++;
    for (int32_t position = e->singletons; position < e->pivots; position++)
        if (!copy_kernel_column(f, position, lines[position].room))
            return false;
    for (int32_t position = e->singletons; position < e->pivots; position++)
        for (int32_t at = e->upper.line[position].start; at < span_end(e->upper.line[position]); at++)
            if (e->column_position[e->upper.index[at]] >= 0)
                store_push(&f->u_columns, e->column_position[e->upper.index[at]], position, e->upper.value[at]);
    return true;
}

bool lu_finish(lu_factors *f, int32_t *basic)
{
    if (!elimination_run(&f->elimination))
        return false;
    number_positions(f);
    f->l_columns.used = f->u_columns.used = 0;
    for (int32_t position = 0; position < f->elimination.singletons; position++)
        if (!split_singleton(f, position))
            return false;
    if (!copy_kernel(f) || !store_transpose(&f->l_columns, f->size, &f->l_rows) ||
        !store_transpose(&f->u_columns, f->size, &f->u_rows))
        return false;
    for (int32_t position = 0; position < f->size; position++)
        basic[position] = column_at(f, position);
    f->meter->work += 15 * (int64_t)f->size + 4 * ((int64_t)f->l_columns.used + f->u_columns.used);
    return true;
}
