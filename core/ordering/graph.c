#include "core/ordering/ordering.h"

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
    SCRATCH_POOL(scratch);
    csr pattern = {a->rows, a->rows, a->start, a->index, NULL}, transposed;
    if (csr_transpose(&pattern, 1, &scratch, &transposed, NULL) != CANTLE_OK ||
        !csr_allocate_as(owner, a->rows, a->rows, 2 * csr_nnz(a), false, out))
        return false;
    for (int32_t row = 0; row < a->rows; row++)
        merge_row(a, &transposed, row, out);
    return true;
}

bool pattern_permute(const csr *a, const int32_t *order, pool *owner, csr *out)
{
    SCRATCH_POOL(scratch);
    int32_t *position = POOL_ARRAY(&scratch, int32_t, a->rows);
    for (int32_t row = 0; position && row < a->rows; row++)
        position[order[row]] = row;
    if (!position || !csr_reorder(&(csr){a->rows, a->rows, a->start, a->index, NULL}, order, position, 1, owner, out))
        return false;
    for (int32_t row = 0; row < a->rows; row++)
        sort_indices(out->index + out->start[row], csr_length(out, row));
    return true;
}

int64_t find_entry(const csr *a, int32_t row, int32_t column)
{
    int64_t at = first_at_least(a->index, a->start[row], a->start[row + 1], column);
    return at < a->start[row + 1] && a->index[at] == column ? at : -1;
}
