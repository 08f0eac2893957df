#include "selftest/systems.h"

#include "core/base/random.h"
#include "core/ordering/ordering.h"

static int64_t list_columns(const system_recipe *recipe, int32_t row, uint64_t *state, int32_t *index)
{
    int64_t count = 0, kept = 0;
    for (int32_t column = row - recipe->band; column <= row + recipe->band; column++)
        if (column >= 0 && column < recipe->rows)
            index[count++] = column;
    for (int64_t k = random_below(state, recipe->scattered + 1); k > 0; k--)
        index[count++] = (int32_t)random_below(state, recipe->rows);
    int32_t spacing = recipe->hubs ? recipe->rows / recipe->hubs : 0;
    for (int32_t column = 0; spacing && row % spacing == spacing / 2 && column < recipe->rows; column += 2)
        index[count++] = column;
    sort_indices(index, count);
    for (int64_t k = 0; k < count; k++)
        if (!kept || index[k] != index[kept - 1])
            index[kept++] = index[k];
    return kept;
}

static void fill_row(const serial_blocks *a, int64_t row, bool exchanged, uint64_t *state)
{
    int64_t size = a->size, terms = (a->start[row + 1] - a->start[row]) * size;
    for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) {
        double *block = a->value + k * size * size;
        for (int64_t at = 0; at < size * size; at++)
            block[at] = (float)(random_between(state, -1, 1) / (double)terms);
        for (int64_t line = 0; a->index[k] == row && line < size; line++)
            block[line * size + (line + exchanged) % size] =
                (float)random_between(state, 1, 2) * (row % 3 ? 1.0 : -1.0);
    }
}

serial_blocks random_system(pool *owner, const system_recipe *recipe, bool exchanged, uint64_t seed)
{
    int64_t most = (2 * (int64_t)recipe->band + 1 + recipe->scattered + recipe->hubs + 1) * recipe->rows;
    int64_t *start = POOL_ZEROS(owner, int64_t, (int64_t)recipe->rows + 1);
    int32_t *index = POOL_ARRAY(owner, int32_t, most);
    if (!start || !index)
        return (serial_blocks){0};
    for (int32_t row = 0; row < recipe->rows; row++)
        start[row + 1] = start[row] + list_columns(recipe, row, &seed, index + start[row]);
    serial_blocks a = {recipe->rows, recipe->size, start, index,
                       POOL_ARRAY(owner, double, start[recipe->rows] * recipe->size * recipe->size)};
    for (int32_t row = 0; a.value && row < recipe->rows; row++)
        fill_row(&a, row, exchanged, &seed);
    return a;
}

cantle_sparse system_view(const serial_blocks *a)
{
    return (cantle_sparse){CANTLE_CSR, a->rows,  a->rows,      a->start[a->rows], a->start,
                           a->index,   a->value, CANTLE_INT64, CANTLE_INT32,      CANTLE_FP64};
}
