#include "solver/lp/quadratic.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/ordering/ordering.h"
#include "core/sparse_import.h"

#include <math.h>

/* Two mirrored entries are equal if they differ by this share of themselves, or of what their diagonals allow. */
#define ROUNDED_SYMMETRY 1e-9

double quadratic_entry(const csr *q, int32_t row, int32_t col)
{
    int64_t entry = q->start ? find_entry(q, row, col) : -1;
    return entry < 0 ? 0 : q->value[entry];
}

static bool mirrors_fit(const csr *q, cantle_triangles given, int32_t row, int32_t col, double own, double mirror)
{
    if (given == CANTLE_ONE_TRIANGLE)
        return row == col || own == 0 || mirror == 0;
    if (own == mirror)
        return true;
    double allowed = sqrt(fabs(quadratic_entry(q, row, row))) * sqrt(fabs(quadratic_entry(q, col, col)));
    return fabs(own - mirror) <= ROUNDED_SYMMETRY * fmax(fabs(own), allowed);
}

/* Merges a row of `q` with the same of its transpose, and returns the length; or the complement of the column where
 * they do not fit. Writes the entries unless out->index is NULL. */
static int64_t join_row(const csr *q, const csr *mirror, cantle_triangles given, int32_t row, const csr *out)
{
    int64_t count = 0, k = q->start[row], m = mirror->start[row];
    while (k < q->start[row + 1] || m < mirror->start[row + 1]) {
        int32_t own_col = k < q->start[row + 1] ? q->index[k] : INT32_MAX;
        int32_t mirror_col = m < mirror->start[row + 1] ? mirror->index[m] : INT32_MAX;
        int32_t col = own_col < mirror_col ? own_col : mirror_col;
        double own = col == own_col ? q->value[k++] : 0, other = col == mirror_col ? mirror->value[m++] : 0;
        if (!mirrors_fit(q, given, row, col, own, other))
            return ~(int64_t)col;
        double value = own == other ? own : given == CANTLE_ONE_TRIANGLE ? own + other : own / 2 + other / 2;
        if (value != 0 && out->index) {
            out->index[out->start[row] + count] = col;
            out->value[out->start[row] + count] = value;
        }
        count += value != 0;
    }
    return count;
}

static cantle_status join_triangles(const csr *q, const csr *mirror, cantle_triangles given, int threads, pool *owner,
                                    csr *out, entry_place *fault, cantle_error *error)
{
    csr joined = {q->rows, q->cols, .start = POOL_ZEROS(owner, int64_t, (int64_t)q->rows + 1)};
    if (!joined.start)
        return OUT_OF_MEMORY(error, "the quadratic objective");
#pragma omp parallel for schedule(guided) num_threads(threads_for(csr_nnz(q), threads))
    for (int32_t row = 0; row < q->rows; row++)
        joined.start[row + 1] = join_row(q, mirror, given, row, &joined);
    for (int32_t row = 0; row < q->rows; row++) {
        if (joined.start[row + 1] < 0) {
            *fault = (entry_place){row, (int32_t)~joined.start[row + 1]};
            return FAIL(error, CANTLE_BAD_INPUT, "Q[%d, %d] is %g and Q[%d, %d] is %g, but %s", row, fault->col,
                        quadratic_entry(q, row, fault->col), fault->col, row, quadratic_entry(mirror, row, fault->col),
                        given == CANTLE_ONE_TRIANGLE ? "only one triangle was to be given" : "Q must be symmetric");
        }
        joined.start[row + 1] += joined.start[row];
    }
    joined.index = POOL_ARRAY(owner, int32_t, csr_nnz(&joined));
    joined.value = POOL_ARRAY(owner, double, csr_nnz(&joined));
    if (!joined.index || !joined.value)
        return OUT_OF_MEMORY(error, "the quadratic objective");
#pragma omp parallel for schedule(guided) num_threads(threads_for(csr_nnz(q), threads))
    for (int32_t row = 0; row < q->rows; row++)
        join_row(q, mirror, given, row, &joined);
    *out = csr_nnz(&joined) ? joined : (csr){0};
    return CANTLE_OK;
}

cantle_status quadratic_import(const cantle_sparse *in, cantle_triangles given, int threads, pool *owner, csr *out,
                               entry_place *fault, cantle_error *error)
{
    *fault = (entry_place){-1, -1};
    SCRATCH_POOL(scratch);
    csr q, mirror;
    TRY(sparse_import(in, IMPORT_BY_ROWS, IMPORT_DROP_ZEROS, threads, &scratch, &q, error));
    TRY(csr_transpose(&q, threads, &scratch, &mirror, error));
    return join_triangles(&q, &mirror, given, threads, owner, out, fault, error);
}

static int32_t place_in(const int32_t *place, int32_t line)
{
    return place ? place[line] : line;
}

bool quadratic_select(const csr *q, const int32_t *place, int32_t size, pool *owner, csr *out)
{
    *out = (csr){0};
    int64_t count = 0;
    for (int32_t row = 0; q->start && row < q->rows; row++)
        for (int64_t k = q->start[row]; place_in(place, row) >= 0 && k < q->start[row + 1]; k++)
            count += place_in(place, q->index[k]) >= 0;
    if (!count)
        return true;
    if (!csr_allocate(owner, size, size, count, out))
        return false;
    int32_t rows = 0;
    count = 0;
    for (int32_t row = 0; row < q->rows; row++) {
        if (place_in(place, row) < 0)
            continue;
        for (int64_t k = q->start[row]; k < q->start[row + 1]; k++)
            if (place_in(place, q->index[k]) >= 0) {
                out->index[count] = place_in(place, q->index[k]);
                out->value[count++] = q->value[k];
            }
        out->start[++rows] = count;
    }
    while (rows < size)
        out->start[++rows] = count;
    return true;
}
