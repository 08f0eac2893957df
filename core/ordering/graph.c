#include "core/ordering/graph.h"

#include <stdlib.h>
#include <string.h>

bool pattern_allocate(pool *owner, int32_t rows, int64_t nnz, csr *out)
{
    *out = (csr){rows, rows, POOL_ARRAY(owner, int64_t, (int64_t)rows + 1), POOL_ARRAY(owner, int32_t, nnz), NULL};
    if (!out->start || !out->index)
        return false;
    out->start[0] = 0;
    return true;
}

static bool transpose_pattern(const csr *a, pool *owner, csr *out)
{
    if (!pattern_allocate(owner, a->rows, csr_nnz(a), out))
        return false;
    memset(out->start, 0, ((size_t)a->rows + 1) * sizeof *out->start);
    for (int64_t k = 0; k < csr_nnz(a); k++)
        out->start[a->index[k]]++;
    for (int32_t row = 0; row < a->rows; row++)
        out->start[row + 1] += out->start[row];
    for (int32_t row = a->rows - 1; row >= 0; row--)
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
            out->index[--out->start[a->index[k]]] = row;
    return true;
}

static void merge_row(const csr *a, const csr *b, int32_t row, csr *out)
{
    int64_t i = a->start[row], j = b->start[row], end = out->start[row];
    while (i < a->start[row + 1] || j < b->start[row + 1]) {
        int32_t left = i < a->start[row + 1] ? a->index[i] : INT32_MAX;
        int32_t right = j < b->start[row + 1] ? b->index[j] : INT32_MAX;
        int32_t next = left < right ? left : right;
        i += left == next;
        j += right == next;
        if (next != row)
            out->index[end++] = next;
    }
    out->start[row + 1] = end;
}

bool undirected_graph(const csr *a, pool *owner, csr *out)
{
    pool scratch = {0};
    csr transposed;
    bool made = transpose_pattern(a, &scratch, &transposed) && pattern_allocate(owner, a->rows, 2 * csr_nnz(a), out);
    for (int32_t row = 0; made && row < a->rows; row++)
        merge_row(a, &transposed, row, out);
    pool_release(&scratch);
    return made;
}

bool pattern_permute(const csr *a, const int32_t *order, pool *owner, csr *out)
{
    int32_t *position = POOL_ARRAY(owner, int32_t, a->rows);
    if (!position || !pattern_allocate(owner, a->rows, csr_nnz(a), out))
        return false;
    for (int32_t row = 0; row < a->rows; row++)
        position[order[row]] = row;
    for (int32_t row = 0; row < a->rows; row++) {
        int64_t length = csr_length(a, order[row]);
        int32_t *index = out->index + out->start[row];
        for (int64_t k = 0; k < length; k++)
            index[k] = position[a->index[a->start[order[row]] + k]];
        sort_indices(index, length);
        out->start[row + 1] = out->start[row] + length;
    }
    pool_drop(owner, position);
    return true;
}

int64_t find_entry(const csr *a, int32_t row, int32_t column)
{
    int64_t at = first_at_least(a->index, a->start[row], a->start[row + 1], column);
    return at < a->start[row + 1] && a->index[at] == column ? at : -1;
}
