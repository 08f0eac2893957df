#include "core/ordering/ordering.h"

bool group_by_key(const int32_t *key, int32_t rows, pool *owner, row_groups *out)
{
    int32_t count = rows > 0;
    for (int32_t row = 0; key && row < rows; row++)
        count = key[row] < count ? count : key[row] + 1;
    *out = (row_groups){count, POOL_ZEROS(owner, int32_t, (int64_t)count + 1), POOL_ARRAY(owner, int32_t, rows)};
    if (!out->start || !out->rows)
        return false;
    for (int32_t row = 0; row < rows; row++)
        out->start[key ? key[row] : 0]++;
    for (int32_t group = 0; group < count; group++)
        out->start[group + 1] += out->start[group];
    for (int32_t row = rows - 1; row >= 0; row--)
        out->rows[--out->start[key ? key[row] : 0]] = row;
    return true;
}

bool find_levels(const csr *a, bool upper, pool *owner, row_groups *out)
{
    SCRATCH_POOL(scratch);
    int32_t *level = POOL_ARRAY(&scratch, int32_t, a->rows);
    if (!level)
        return false;
    for (int32_t done = 0; done < a->rows; done++) {
        int32_t row = upper ? a->rows - 1 - done : done, highest = -1;
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
            if ((upper ? a->index[k] > row : a->index[k] < row) && level[a->index[k]] > highest)
                highest = level[a->index[k]];
        level[row] = highest + 1;
    }
    return group_by_key(level, a->rows, owner, out);
}

bool find_colours(const csr *graph, pool *owner, row_groups *out)
{
    SCRATCH_POOL(scratch);
    int32_t *colour = POOL_ARRAY(&scratch, int32_t, graph->rows);
    int32_t *barred_for = POOL_ZEROS(&scratch, int32_t, graph->rows); /* one more than the last point that saw it */
    if (!colour || !barred_for)
        return false;
    for (int32_t point = 0; point < graph->rows; point++) {
        for (int64_t k = graph->start[point]; k < graph->start[point + 1] && graph->index[k] < point; k++)
            barred_for[colour[graph->index[k]]] = point + 1;
        for (colour[point] = 0; barred_for[colour[point]] == point + 1;)
            colour[point]++;
    }
    return group_by_key(colour, graph->rows, owner, out);
}
