/* L is made row by row. The pattern of a row is the union of the paths from its entries up the elimination tree. */
#include "solver/interior/ldl.h"

#define FROZEN_PIVOT 1e100

enum { NONE = -1 };

/* Finds the tree and the columns' lengths, which it leaves in `end`. */
static bool count_columns(ldl *f, double most_work)
{
    const csr *a = f->a;
    for (int32_t row = 0; row < a->rows && f->work <= most_work; row++) {
        f->parent[row] = NONE, f->seen[row] = row, f->end[row] = 0;
        for (int64_t k = a->start[f->order[row]]; k < a->start[f->order[row] + 1]; k++)
            for (int32_t col = f->place[a->index[k]]; col < row && f->seen[col] != row; col = f->parent[col]) {
                f->parent[col] = f->parent[col] == NONE ? row : f->parent[col];
                f->seen[col] = row;
                f->work += (double)(2 * f->end[col]++ + 1);
            }
    }
    return f->work <= most_work;
}

static bool find_order(const ldl *f, double most_work, pool *owner)
{
    SCRATCH_POOL(scratch);
    bool ordered = order_by_minimum_degree(f->a, most_work, &scratch, f->order);
    owner->failed |= scratch.failed;
    for (int32_t k = 0; ordered && k < f->a->rows; k++)
        f->place[f->order[k]] = k;
    return ordered;
}

bool ldl_plan(const csr *a, double most_work, pool *owner, ldl *out)
{
    int32_t size = a->rows;
    *out = (ldl){a,
                 POOL_ARRAY(owner, int32_t, size),
                 POOL_ARRAY(owner, int32_t, size),
                 POOL_ARRAY(owner, int32_t, size),
                 .pivots = POOL_ARRAY(owner, double, size),
                 .dense = POOL_ARRAY(owner, double, size),
                 .seen = POOL_ARRAY(owner, int32_t, size),
                 .path = POOL_ARRAY(owner, int32_t, size),
                 .end = POOL_ZEROS(owner, int64_t, size)};
    if (owner->failed || !find_order(out, most_work, owner) || !count_columns(out, most_work))
        return false;
    int64_t count = 0;
    for (int32_t col = 0; col < size; col++)
        count += out->end[col];
    if (!csr_allocate(owner, size, size, count, &out->factor))
        return false;
    for (int32_t col = 0; col < size; col++)
        out->factor.start[col + 1] = out->factor.start[col] + out->end[col];
    return true;
}

/* Spreads a row of the matrix over `dense`, and leaves its pattern in L at the end of `path`, children first. Returns
 * where that begins. */
static int32_t spread_row(const ldl *f, int32_t row)
{
    const csr *a = f->a;
    int32_t top = a->rows;
    f->seen[row] = row, f->dense[row] = 0;
    for (int64_t k = a->start[f->order[row]]; k < a->start[f->order[row] + 1]; k++) {
        int32_t col = f->place[a->index[k]], length = 0;
        if (col > row)
            continue;
        f->dense[col] = a->value[k];
        for (; f->seen[col] != row; col = f->parent[col]) {
            f->path[length++] = col;
            f->seen[col] = row;
        }
        while (length > 0)
            f->path[--top] = f->path[--length];
    }
    return top;
}

/* Appends a row to L, and returns its pivot. Leaves zeros in `dense`. */
static double eliminate_row(const ldl *f, int32_t row, double added)
{
    const csr *l = &f->factor;
    double *dense = f->dense;
    int32_t top = spread_row(f, row);
    double pivot = dense[row] + added;
    dense[row] = 0;
    for (; top < l->rows; top++) {
        int32_t col = f->path[top];
        double value = dense[col];
        int64_t end = f->end[col]++;
        dense[col] = 0;
        for (int64_t k = l->start[col]; k < end; k++)
            dense[l->index[k]] -= l->value[k] * value;
        l->index[end] = row;
        l->value[end] = value / f->pivots[col];
        pivot -= l->value[end] * value;
    }
    return pivot;
}

int32_t ldl_factor(const ldl *f, const double *added_diagonal, int32_t positive)
{
    int32_t first_fault = NONE;
    for (int32_t row = 0; row < f->a->rows; row++) {
        int32_t line = f->order[row];
        f->end[row] = f->factor.start[row];
        double sign = line < positive ? 1 : -1, pivot = eliminate_row(f, row, added_diagonal[line]);
        f->pivots[row] = sign * pivot > 0 ? pivot : sign * FROZEN_PIVOT;
        if (!(sign * pivot > 0) && first_fault == NONE)
            first_fault = line;
    }
    return first_fault;
}

void ldl_solve(const ldl *f, double *x)
{
    const csr *l = &f->factor;
    double *dense = f->dense;
    for (int32_t k = 0; k < l->rows; k++)
        dense[k] = x[f->order[k]];
    for (int32_t col = 0; col < l->rows; col++) {
        double value = dense[col];
        for (int64_t k = l->start[col]; k < l->start[col + 1]; k++)
            dense[l->index[k]] -= l->value[k] * value;
    }
    for (int32_t col = l->rows - 1; col >= 0; col--)
        x[f->order[col]] = dense[col] = dense[col] / f->pivots[col] - csr_row_product(l, col, dense);
}
