#include "core/distributed/share.h"

#include "core/base/error.h"

#include <inttypes.h>
#include <string.h>

static cantle_status number_lines(matrix_share *share, side_id side, int64_t count, pool *scratch,
                                  const int64_t **firsts, cantle_error *error)
{
    TRY(number_items(share->group, count, scratch, firsts, error));
    share->first[side] = (*firsts)[share->group->rank];
    share->lines[side] = (*firsts)[share->group->size];
    if (share->lines[side] > CSR_MAX_DIMENSION)
        return FAIL(error, CANTLE_BAD_INPUT, "the blocks have %" PRId64 " %s in all; the limit is %d",
                    share->lines[side], side == ROWS ? "rows" : "columns", CSR_MAX_DIMENSION);
    return CANTLE_OK;
}

static void append_line(const csr *from, int32_t line, const csr *to, int64_t *end)
{
    size_t length = (size_t)csr_length(from, line);
    memcpy(to->index + *end, from->index + from->start[line], length * sizeof *to->index);
    memcpy(to->value + *end, from->value + from->start[line], length * sizeof *to->value);
    *end += (int64_t)length;
}

/* Joins this rank's parts of its columns with the other ranks' parts, of which part k belongs to column columns[k]. */
static bool merge_columns(const csr *own, const csr *parts, const int32_t *columns, pool *scratch, pool *owner,
                          csr *out)
{
    int64_t *ends = POOL_ZEROS(scratch, int64_t, own->rows);
    if (!ends || !csr_allocate(owner, own->rows, 0, csr_nnz(own) + csr_nnz(parts), out))
        return false;
    for (int32_t k = 0; k < parts->rows; k++)
        ends[columns[k]] += csr_length(parts, k);
    for (int32_t col = 0; col < own->rows; col++) {
        out->start[col + 1] = out->start[col] + csr_length(own, col) + ends[col];
        ends[col] = out->start[col];
        append_line(own, col, out, &ends[col]);
    }
    for (int32_t k = 0; k < parts->rows; k++)
        append_line(parts, k, out, &ends[columns[k]]);
    return true;
}

/* The column of each ghost goes the other way than its value would. */
static cantle_status transpose_rows(const matrix_share *share, const csr *by_row, int threads, pool *scratch,
                                    pool *owner, csr *by_col, cantle_error *error)
{
    const halo *h = &share->halos[ROWS];
    csr own, parts;
    TRY(csr_transpose(by_row, threads, scratch, &own, error));
    for (int64_t k = 0; k < csr_nnz(&own); k++)
        own.index[k] += (int32_t)share->first[ROWS];
    csr ghosts = csr_lines_from(&own, h->own, scratch);
    if (!ghosts.start)
        return OUT_OF_MEMORY(error, "a transpose");
    own.rows = h->own;
    traffic back = traffic_reversed(&h->flow);
    TRY(all_to_all_lines(&back, &ghosts, scratch, &parts, error));
    return merge_columns(&own, &parts, h->orders.index, scratch, owner, by_col) ? CANTLE_OK
                                                                                : OUT_OF_MEMORY(error, "a transpose");
}

cantle_status share_from_rows(cantle_group *group, csr *by_row, int32_t cols, int threads, pool *owner, csr *by_col,
                              matrix_share *out, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    *out = (matrix_share){.group = group};
    const int64_t *firsts[SIDE_COUNT];
    TRY(number_lines(out, ROWS, by_row->rows, &scratch, &firsts[ROWS], error));
    TRY(number_lines(out, COLUMNS, cols, &scratch, &firsts[COLUMNS], error));
    if (by_row->rows && by_row->cols != out->lines[COLUMNS])
        return FAIL(error, CANTLE_BAD_INPUT, "the block's matrix has %d columns, but the ranks own %" PRId64 " in all",
                    by_row->cols, out->lines[COLUMNS]);
    TRY(halo_create(group, by_row, firsts[COLUMNS], HALO_COPIES, owner, &out->halos[ROWS], error));
    TRY(transpose_rows(out, by_row, threads, &scratch, owner, by_col, error));
    return halo_create(group, by_col, firsts[ROWS], HALO_COPIES, owner, &out->halos[COLUMNS], error);
}

void route_forward(const route *path, const double *from, double *to)
{
    for (int32_t k = 0; k < path->count; k++)
        path->packed[k] = from[path->order[k]];
    (void)all_to_all(&path->flow, path->packed, to, sizeof *to, NULL);
}

void route_back(const route *path, const double *from, double *to)
{
    traffic back = traffic_reversed(&path->flow);
    (void)all_to_all(&back, from, path->packed, sizeof *to, NULL);
    for (int32_t k = 0; k < path->count; k++)
        to[path->order[k]] = path->packed[k];
}

/* Lines that go to one rank keep their order, and with it what locality the model has. */
static cantle_status plan_route(cantle_group *group, const int32_t *ranks, int32_t count, pool *scratch, pool *owner,
                                route *out, cantle_error *error)
{
    int64_t *next = POOL_ZEROS(scratch, int64_t, group->size);
    *out =
        (route){.count = count, .order = POOL_ARRAY(owner, int32_t, count), .packed = POOL_ZEROS(owner, double, count)};
    if (!next || !out->order || !out->packed)
        return OUT_OF_MEMORY(error, "a partition");
    for (int32_t line = 0; line < count; line++)
        next[ranks[line]]++;
    TRY(traffic_plan(group, next, owner, &out->flow, error));
    memcpy(next, out->flow.sent, (size_t)group->size * sizeof *next);
    for (int32_t line = 0; line < count; line++)
        out->order[next[ranks[line]]++] = line;
    return CANTLE_OK;
}

/* Finds the new number of each element that the given lines of `side` index. */
static cantle_status renumber(const balanced_matrix *balanced, const matrix_share *given, side_id side, int32_t count,
                              pool *scratch, int32_t **out, cantle_error *error)
{
    const route *path = &balanced->routes[other_side(side)];
    int64_t arrived = traffic_received(&path->flow);
    double *numbers = POOL_ARRAY(scratch, double, arrived), *returned = POOL_ARRAY(scratch, double, path->count);
    *out = POOL_ARRAY(scratch, int32_t, count);
    if (!numbers || !returned || !*out)
        return OUT_OF_MEMORY(error, "a partition");
    for (int64_t k = 0; k < arrived; k++)
        numbers[k] = (double)(balanced->share.first[other_side(side)] + k);
    route_back(path, numbers, returned);
    const double *extended = share_extend(given, side, returned);
    TRY(group_status(path->flow.group, error));
    for (int32_t k = 0; k < count; k++)
        (*out)[k] = (int32_t)extended[k];
    pool_drop(scratch, numbers);
    pool_drop(scratch, returned);
    return CANTLE_OK;
}

static cantle_status move_side(balanced_matrix *out, const csr *lines, const matrix_share *given, side_id side,
                               int threads, pool *owner, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    int32_t *numbers = NULL;
    csr sorted;
    TRY(renumber(out, given, side, lines->cols, &scratch, &numbers, error));
    if (!csr_reorder(lines, out->routes[side].order, numbers, threads, &scratch, &sorted))
        return OUT_OF_MEMORY(error, "a partition");
    return all_to_all_lines(&out->routes[side].flow, &sorted, owner, &out->lines[side], error);
}

cantle_status share_balance(cantle_group *group, const csr lines[SIDE_COUNT], const matrix_share *given, int threads,
                            pool *owner, balanced_matrix *out, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    *out = (balanced_matrix){.share = {.group = group}};
    int32_t *ranks[SIDE_COUNT];
    const int64_t *firsts[SIDE_COUNT];
    TRY(partition(group, lines, given, threads, &scratch, ranks, error));
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        TRY(plan_route(group, ranks[side], lines[side].rows, &scratch, owner, &out->routes[side], error));
        TRY(number_lines(&out->share, side, traffic_received(&out->routes[side].flow), &scratch, &firsts[side], error));
    }
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        TRY(move_side(out, &lines[side], given, side, threads, owner, error));
        TRY(halo_create(group, &out->lines[side], firsts[other_side(side)], HALO_COPIES_AND_SUMS, owner,
                        &out->share.halos[side], error));
    }
    return CANTLE_OK;
}
