#include "solver/presolve/folding.h"

#include "core/base/parallel.h"
#include "solver/presolve/interval.h"
#include "solver/presolve/symmetry.h"

#include <string.h>

static bool number_classes(const int32_t *leader, int32_t lines, pool *owner, partition *p)
{
    *p = (partition){lines, 0, POOL_ARRAY(owner, int32_t, lines), POOL_ARRAY(owner, int32_t, lines),
                     POOL_ARRAY(owner, int32_t, lines)};
    if (!p->class_of || !p->leader || !p->size)
        return false;
    for (int32_t i = 0; i < lines; i++) {
        if (leader[i] == i) {
            p->leader[p->classes] = i;
            p->size[p->classes] = 0;
        }
        p->class_of[i] = leader[i] == i ? p->classes++ : p->class_of[leader[i]];
        p->size[p->class_of[i]]++;
    }
    return true;
}

/* The leading rows over the classes of columns: unsorted, with repeats. */
static bool map_leading_rows(const csr *a, const folding *f, int threads, pool *owner, csr *out)
{
    int64_t nnz = 0;
    for (int32_t row = 0; row < f->rows.classes; row++)
        nnz += csr_length(a, f->rows.leader[row]);
    if (!csr_allocate(owner, f->rows.classes, f->cols.classes, nnz, out))
        return false;
    for (int32_t row = 0; row < out->rows; row++)
        out->start[row + 1] = out->start[row] + csr_length(a, f->rows.leader[row]);
#pragma omp parallel for num_threads(threads_for(nnz, threads)) schedule(guided)
    for (int32_t row = 0; row < out->rows; row++)
        for (int64_t k = out->start[row], from = a->start[f->rows.leader[row]]; k < out->start[row + 1]; k++, from++) {
            out->index[k] = f->cols.class_of[a->index[from]];
            out->value[k] = a->value[from];
        }
    return true;
}

static void sum_repeats(const csr *a)
{
    int64_t kept = 0, k = 0;
    for (int32_t i = 0; i < a->rows; i++) {
        for (int64_t end = a->start[i + 1]; k < end;) {
            int32_t index = a->index[k];
            double sum = a->value[k++];
            while (k < end && a->index[k] == index)
                sum = clean_sum(sum, a->value[k++]);
            a->index[kept] = index;
            a->value[kept] = sum;
            kept += sum != 0;
        }
        a->start[i + 1] = kept;
    }
}

static bool fold_matrix(const csr *by_row, int threads, pool *scratch, folding *f)
{
    csr mapped;
    if (!map_leading_rows(by_row, f, threads, scratch, &mapped) ||
        csr_transpose(&mapped, threads, &f->memory, &f->lp.by_col, NULL) != CANTLE_OK)
        return false;
    sum_repeats(&f->lp.by_col);
    return csr_transpose(&f->lp.by_col, threads, &f->memory, &f->lp.by_row, NULL) == CANTLE_OK;
}

static double *fold_vector(const double *values, const partition *p, bool summed, pool *owner)
{
    double *folded = POOL_ARRAY(owner, double, p->classes);
    for (int32_t c = 0; folded && c < p->classes; c++)
        folded[c] = values[p->leader[c]] * (summed ? p->size[c] : 1);
    return folded;
}

static bool fold_by(const lp_problem *lp, class_leaders leaders, int threads, pool *scratch, folding *f)
{
    if (!number_classes(leaders.rows, lp->rows, &f->memory, &f->rows) ||
        !number_classes(leaders.cols, lp->cols, &f->memory, &f->cols))
        return false;
    f->lp = (lp_problem){.rows = f->rows.classes,
                         .cols = f->cols.classes,
                         .cost = fold_vector(lp->cost, &f->cols, true, &f->memory),
                         .col_lower = fold_vector(lp->col_lower, &f->cols, false, &f->memory),
                         .col_upper = fold_vector(lp->col_upper, &f->cols, false, &f->memory),
                         .row_lower = fold_vector(lp->row_lower, &f->rows, false, &f->memory),
                         .row_upper = fold_vector(lp->row_upper, &f->rows, false, &f->memory),
                         .offset = lp->offset};
    f->threads = threads;
    return point_allocate(&f->memory, &f->lp, &f->point) && !f->memory.failed &&
           fold_matrix(&lp->by_row, threads, scratch, f);
}

bool fold_lp(const lp_problem *lp, int threads, lp_point room, folding *f)
{
    pool scratch = {0};
    class_leaders leaders;
    f->folded = find_classes(lp, threads, room, &scratch, &leaders) && fold_by(lp, leaders, threads, &scratch, f);
    bool failed = scratch.failed || f->memory.failed;
    pool_release(&scratch);
    return !failed;
}

/* A class's x is its columns' mean, and its y is its rows' sum. */
static void fold_values(const partition *p, const double *values, bool averaged, double *folded)
{
    memset(folded, 0, (size_t)p->classes * sizeof *folded);
    for (int32_t i = 0; i < p->lines; i++)
        folded[p->class_of[i]] += values[i] / (averaged ? p->size[p->class_of[i]] : 1);
}

static void fold_point(void *self, const lp_point *point, const lp_point *folded)
{
    const folding *f = self;
    fold_values(&f->cols, point->x, true, folded->x);
    fold_values(&f->rows, point->y, false, folded->y);
}

static void unfold_side(void *self, side_id side, const double *folded, double *values)
{
    const folding *f = self;
    const partition *p = side == ROWS ? &f->rows : &f->cols;
#pragma omp parallel for num_threads(threads_for(p->lines, f->threads))
    for (int32_t i = 0; i < p->lines; i++)
        values[i] = folded[p->class_of[i]] / (side == ROWS ? p->size[p->class_of[i]] : 1);
}

static void unfold_point(void *self, const lp_point *folded, const lp_point *point)
{
    unfold_side(self, COLUMNS, folded->x, point->x);
    unfold_side(self, ROWS, folded->y, point->y);
}

const transform_ops folding_ops = {fold_point, unfold_point, unfold_side};
