#include "solver/presolve/compact.h"

#include "core/base/parallel.h"

enum { SHARES = 64 };

typedef struct {
    int32_t lines;
    int64_t entries;
} tally;

static void number_lines(const axis *a, int threads, int32_t *position, int64_t *start)
{
    tally before[SHARES + 1] = {{0, 0}};
#pragma omp parallel num_threads(threads_for_lines(a->size, threads))
    {
#pragma omp for
        for (int share = 0; share < SHARES; share++) {
            tally sum = {0, 0};
            int64_t end = share_start(a->size, share + 1, SHARES);
            for (int64_t i = share_start(a->size, share, SHARES); i < end; i++)
                sum = (tally){sum.lines + (a->count[i] != REMOVED), sum.entries + max_int(a->count[i], 0)};
            before[share + 1] = sum;
        }
#pragma omp single
        for (int share = 1; share <= SHARES; share++) {
            before[share].lines += before[share - 1].lines;
            before[share].entries += before[share - 1].entries;
        }
#pragma omp for
        for (int share = 0; share < SHARES; share++) {
            tally next = before[share];
            int64_t end = share_start(a->size, share + 1, SHARES);
            for (int64_t i = share_start(a->size, share, SHARES); i < end; i++) {
                int32_t count = a->count[i];
                position[i] = count == REMOVED ? REMOVED : next.lines;
                if (count != REMOVED) {
                    start[next.lines++] = next.entries;
                    next.entries += count;
                }
            }
        }
    }
    start[a->live] = before[SHARES].entries;
}

static void copy_entries(const axis *a, const int32_t *position, const int32_t *across, int threads, const csr *out)
{
#pragma omp parallel for num_threads(threads_for(csr_nnz(out) + a->size, threads)) schedule(dynamic)
    for (int share = 0; share < SHARES; share++) {
        int32_t end = csr_share_start(a->original, share + 1, SHARES);
        for (int32_t i = csr_share_start(a->original, share, SHARES); i < end; i++) {
            if (position[i] == REMOVED)
                continue;
            line entries = line_of(a, i);
            /* An entry that has gone is overwritten by the next, which spares a branch. */
            for (int64_t k = 0, to = out->start[position[i]], last = out->start[position[i] + 1]; to < last; k++) {
                int32_t index = across[entries.index[k]];
                out->index[to] = index;
                out->value[to] = entries.value[k];
                to += index != REMOVED;
            }
        }
    }
}

/* The positions replace the counts, unless an update will need those. */
static compact_axis take_axis(workspace *w, const axis *a)
{
    return (compact_axis){w->reusable ? TAKE(w, int32_t, a->size) : a->count, TAKE(w, double, a->live),
                          TAKE(w, double, a->live)};
}

static csr take_matrix(workspace *w, int32_t rows, int32_t cols)
{
    return (csr){rows, cols, TAKE(w, int64_t, (int64_t)rows + 1), TAKE(w, int32_t, w->nnz), TAKE(w, double, w->nnz)};
}

bool compact_matrix(workspace *w, compact_lp *out)
{
    out->rows = take_axis(w, &w->rows);
    out->cols = take_axis(w, &w->cols);
    out->cost = TAKE(w, double, w->cols.live);
    out->lp = (lp_problem){.rows = w->rows.live,
                           .cols = w->cols.live,
                           .by_row = take_matrix(w, w->rows.live, w->cols.live),
                           .by_col = take_matrix(w, w->cols.live, w->rows.live),
                           .cost = out->cost,
                           .col_lower = out->cols.lower,
                           .col_upper = out->cols.upper,
                           .row_lower = out->rows.lower,
                           .row_upper = out->rows.upper};
    if (w->outcome == MEMORY_RAN_OUT)
        return false;
    number_lines(&w->rows, w->threads, out->rows.position, out->lp.by_row.start);
    number_lines(&w->cols, w->threads, out->cols.position, out->lp.by_col.start);
    copy_entries(&w->rows, out->rows.position, out->cols.position, w->threads, &out->lp.by_row);
    copy_entries(&w->cols, out->cols.position, out->rows.position, w->threads, &out->lp.by_col);
    return quadratic_select(&w->quadratic, out->cols.position, w->cols.live, &w->memory, &out->lp.quadratic);
}

static void copy_vectors(const axis *a, const double *cost, int threads, const compact_axis *out, double *out_cost)
{
#pragma omp parallel for num_threads(threads_for_lines(a->size, threads))
    for (int32_t i = 0; i < a->size; i++) {
        int32_t to = out->position[i];
        if (to == REMOVED)
            continue;
        out->lower[to] = a->lower[i];
        out->upper[to] = a->upper[i];
        if (cost)
            out_cost[to] = cost[i];
    }
}

void compact_vectors(const workspace *w, compact_lp *out)
{
    copy_vectors(&w->rows, NULL, w->threads, &out->rows, NULL);
    copy_vectors(&w->cols, w->cost, w->threads, &out->cols, out->cost);
    out->lp.offset = w->offset;
}
