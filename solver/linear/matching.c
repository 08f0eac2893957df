/* An entry costs minus the logarithm of its magnitude, and the scales' logarithms are the dual variables of that
 * assignment problem. */
#include "solver/linear/host_setup.h"

#include "core/base/bits.h"

#include "solver/linear/heap.h"

#include <math.h>
#include <string.h>

enum { UNPAIRED = -1 };

static const double TIGHT = 1e-12; /* a reduced cost that is only rounding */

typedef enum { UNSEEN, REACHED, SETTLED, DEAD /* no path from it ends at a free column, now or later */ } column_state;

typedef struct {
    const csr *a;
    double *cost, *row_dual, *column_dual;
    int32_t *row_of, *column_of;
    /* The search from one row. */
    uint8_t *state;
    double *distance;
    int32_t *came_from, *seen;
    int32_t seen_count, nearest_free;
    double shortest;
    heap frontier;
} matcher;

static double reduced_cost(const matcher *m, int32_t row, int64_t entry)
{
    double reduced = m->cost[entry] - m->row_dual[row] - m->column_dual[m->a->index[entry]];
    return reduced < TIGHT ? 0 : reduced;
}

static void find_first_duals(matcher *m)
{
    const csr *a = m->a;
    for (int32_t k = 0; k < a->rows; k++)
        m->row_dual[k] = m->column_dual[k] = INFINITY;
    for (int32_t row = 0; row < a->rows; row++) {
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) {
            m->cost[k] = a->value[k] != 0 && isfinite(a->value[k]) ? -log(fabs(a->value[k])) : INFINITY;
            m->row_dual[row] = fmin(m->row_dual[row], m->cost[k]);
        }
        if (isinf(m->row_dual[row]))
            m->row_dual[row] = 0;
        for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
            m->column_dual[a->index[k]] = fmin(m->column_dual[a->index[k]], m->cost[k] - m->row_dual[row]);
    }
    for (int32_t column = 0; column < a->rows; column++)
        if (isinf(m->column_dual[column]))
            m->column_dual[column] = 0;
}

static void pair_greedily(matcher *m, bool only_diagonal)
{
    for (int32_t row = 0; row < m->a->rows; row++) {
        for (int64_t k = m->a->start[row]; k < m->a->start[row + 1] && m->column_of[row] == UNPAIRED; k++) {
            int32_t column = m->a->index[k];
            if ((column == row || !only_diagonal) && m->row_of[column] == UNPAIRED && reduced_cost(m, row, k) == 0)
                m->row_of[m->column_of[row] = column] = row;
        }
    }
}

/* The bits of floats from 0 on rise with them. Their rounding only lets a nearly shortest path pass for it. */
static int64_t frontier_key(double distance, int32_t column)
{
    return (int64_t)float_bits((float)distance) << 32 | column;
}

static void reach_from(matcher *m, int32_t row, double so_far)
{
    for (int64_t k = m->a->start[row]; k < m->a->start[row + 1]; k++) {
        int32_t column = m->a->index[k];
        double distance = so_far + reduced_cost(m, row, k);
        if (distance >= m->shortest ||
            (m->state[column] != UNSEEN && (m->state[column] != REACHED || distance >= m->distance[column])))
            continue;
        if (m->state[column] == UNSEEN)
            m->seen[m->seen_count++] = column;
        m->state[column] = REACHED;
        m->distance[column] = distance;
        m->came_from[column] = row;
        if (m->row_of[column] == UNPAIRED)
            m->shortest = distance, m->nearest_free = column;
        else
            heap_push(&m->frontier, frontier_key(distance, column));
    }
}

/* Dijkstra's search, which returns the entries that it visited. */
static int64_t search_from(matcher *m, int32_t root)
{
    int64_t work = csr_length(m->a, root);
    m->seen_count = 0, m->frontier.count = 0;
    m->shortest = INFINITY, m->nearest_free = UNPAIRED;
    reach_from(m, root, 0);
    while (m->frontier.count) {
        int32_t column = (int32_t)(heap_pop(&m->frontier) & INT32_MAX);
        if (m->distance[column] >= m->shortest)
            break;
        if (m->state[column] == SETTLED)
            continue;
        m->state[column] = SETTLED;
        reach_from(m, m->row_of[column], m->distance[column]);
        work += csr_length(m->a, m->row_of[column]);
    }
    return work;
}

static void augment(matcher *m, int32_t root)
{
    bool found = m->nearest_free != UNPAIRED;
    for (const int32_t *column = m->seen; column < m->seen + m->seen_count; column++) {
        double slack = found && m->state[*column] == SETTLED ? m->shortest - m->distance[*column] : 0;
        if (slack > 0) {
            m->column_dual[*column] -= slack;
            m->row_dual[m->row_of[*column]] += slack;
        }
        m->state[*column] = found ? UNSEEN : DEAD;
    }
    m->row_dual[root] += found ? m->shortest : 0;
    for (int32_t column = m->nearest_free; column != UNPAIRED;) {
        int32_t row = m->came_from[column], given_up = m->column_of[row];
        m->row_of[m->column_of[row] = column] = row;
        column = given_up;
    }
}

static cantle_status pair_all(matcher *m, setup_limits *limits, bool *is_perfect, cantle_error *error)
{
    int32_t rows = m->a->rows;
    for (int32_t k = 0; k < rows; k++)
        m->row_of[k] = m->column_of[k] = UNPAIRED;
    find_first_duals(m);
    pair_greedily(m, true);
    pair_greedily(m, false);
    for (int32_t row = 0; row < rows; row++) {
        if (m->column_of[row] == UNPAIRED) {
            TRY(spend_work(limits, search_from(m, row), error));
            augment(m, row);
        }
    }
    *is_perfect = true;
    for (int32_t row = 0, spare = 0; row < rows; row++) {
        if (m->column_of[row] != UNPAIRED)
            continue;
        while (m->row_of[spare] != UNPAIRED)
            spare++;
        m->row_of[spare] = row;
        *is_perfect = false;
    }
    return CANTLE_OK;
}

cantle_status match_rows(const csr *a, setup_limits *limits, pool *owner, matching *out, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    *out = (matching){POOL_ARRAY(owner, int32_t, a->rows), false, POOL_ARRAY(owner, double, a->rows),
                      POOL_ARRAY(owner, double, a->rows)};
    matcher m = {a,
                 POOL_ARRAY(&scratch, double, csr_nnz(a)),
                 out->log_row_scale,
                 out->log_column_scale,
                 out->row_of,
                 POOL_ARRAY(&scratch, int32_t, a->rows),
                 POOL_ZEROS(&scratch, uint8_t, a->rows),
                 POOL_ARRAY(&scratch, double, a->rows),
                 POOL_ARRAY(&scratch, int32_t, a->rows),
                 POOL_ARRAY(&scratch, int32_t, a->rows),
                 .frontier = {POOL_ARRAY(&scratch, int64_t, csr_nnz(a)), 0}};
    return owner->failed || scratch.failed ? OUT_OF_MEMORY(error, "a matching")
                                           : pair_all(&m, limits, &out->is_perfect, error);
}
