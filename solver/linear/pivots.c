#include "solver/linear/host_setup.h"

#include "core/base/parallel.h"
#include "core/ordering/ordering.h"
#include "solver/linear/kernels/blocks.h"

#include <math.h>

/* Depth 2 is for a constraint on the multipliers, such as that on a pressure's mean. */
enum { DEEPEST = 2, NO_PARTNER };

static double entry_at(const csr *a, int32_t row, int32_t column)
{
    int64_t entry = find_entry(a, row, column);
    return entry < 0 ? 0 : a->value[entry];
}

static bool has_weak_diagonal(const csr *a, int32_t row)
{
    double sum = 0;
    for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
        sum += fabs(a->value[k]);
    return sum > 0 && fabs(entry_at(a, row, row)) <= WEAK_DIAGONAL * sum;
}

/* Whether eliminating the entry adds to its row's diagonal. */
static bool fills_diagonal(const csr *a, int32_t row, int64_t entry)
{
    return a->value[entry] != 0 && entry_at(a, a->index[entry], row) != 0;
}

/* Returns how many weak rows have no partner. */
static int32_t find_depths(const csr *a, uint8_t *depth, int32_t weak)
{
    for (int level = 1; level <= DEEPEST; level++)
        for (int32_t row = 0; row < a->rows; row++)
            for (int64_t k = a->start[row]; k < a->start[row + 1] && depth[row] == NO_PARTNER; k++)
                if (depth[a->index[k]] < level && fills_diagonal(a, row, k))
                    depth[row] = (uint8_t)level, weak--;
    for (int32_t row = 0; row < a->rows; row++)
        depth[row] = depth[row] == NO_PARTNER ? 0 : depth[row];
    return weak;
}

cantle_status plan_pivots(const csr *a, setup_limits *limits, pool *owner, pivot_plan *out, cantle_error *error)
{
    *out = (pivot_plan){.values = *a};
    uint8_t *depth = POOL_ZEROS(owner, uint8_t, a->rows);
    if (!depth)
        return OUT_OF_MEMORY(error, "the choice of pivots");
    int32_t weak = 0;
    for (int32_t row = 0; row < a->rows; row++)
        if (has_weak_diagonal(a, row))
            depth[row] = NO_PARTNER, weak++;
    matching pairs = {0};
    if (weak && find_depths(a, depth, weak))
        TRY(match_rows(a, limits, owner, &pairs, error));
    if (pairs.is_perfect)
        out->row_of = pairs.row_of;
    else if (weak)
        out->depth = depth;
    return CANTLE_OK;
}

/* Turns each row's place in the order into that of the row which it must follow. */
static void find_anchors(const pivot_plan *plan, bool draws_near, int32_t *place)
{
    const csr *a = &plan->values;
    for (int level = 1; level <= DEEPEST; level++) {
        for (int32_t row = 0; row < a->rows; row++) {
            if (plan->depth[row] != level)
                continue;
            place[row] = draws_near ? 0 : place[row];
            for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
                if (plan->depth[a->index[k]] < level && fills_diagonal(a, row, k))
                    place[row] = (int32_t)max_int(place[row], place[a->index[k]]);
        }
    }
}

bool delay_pivots(const pivot_plan *plan, bool draws_near, int32_t *order)
{
    if (!plan->depth)
        return true;
    SCRATCH_POOL(scratch);
    int32_t rows = plan->values.rows, *place = POOL_ARRAY(&scratch, int32_t, rows);
    int32_t *next = POOL_ZEROS(&scratch, int32_t, (int64_t)rows + 1),
            *given = pool_copy(&scratch, order, rows, sizeof *order);
    if (scratch.failed)
        return false;
    for (int32_t k = 0; k < rows; k++)
        place[given[k]] = k;
    find_anchors(plan, draws_near, place);
    for (int32_t row = 0; row < rows; row++)
        next[place[row] + 1]++;
    for (int32_t k = 0; k < rows; k++)
        next[k + 1] += next[k];
    for (int level = 0; level <= DEEPEST; level++)
        for (const int32_t *row = given; row < given + rows; row++)
            if (plan->depth[*row] == level)
                order[next[place[*row]]++] = *row;
    return true;
}
