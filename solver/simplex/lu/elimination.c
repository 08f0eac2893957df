#include "solver/simplex/lu/elimination.h"

#include "core/base/parallel.h"

#include <string.h>

void elimination_create(elimination *e, pool *owner, work_meter *meter, int32_t rows, int32_t most_columns)
{
    int64_t links = (int64_t)rows + most_columns + 1;
    *e = (elimination){
        .owner = owner,
        .meter = meter,
        .rows = rows,
        .offered = POOL_ARRAY(owner, int32_t, most_columns),
        .row_at = POOL_ARRAY(owner, int32_t, rows),
        .column_at = POOL_ARRAY(owner, int32_t, rows),
        .pivot = POOL_ARRAY(owner, double, rows),
        .row_position = POOL_ARRAY(owner, int32_t, rows),
        .column_position = POOL_ARRAY(owner, int32_t, most_columns),
        .lower = store_create(owner, meter, rows, true),
        .upper = store_create(owner, meter, rows, true),
        .by_column = store_create(owner, meter, most_columns, true),
        .by_row = store_create(owner, meter, rows, false),
        .row_count = POOL_ARRAY(owner, int32_t, rows),
        .column_count = POOL_ARRAY(owner, int32_t, most_columns),
        .column_largest = POOL_ARRAY(owner, double, most_columns),
        .row_buckets = {.link = POOL_ARRAY(owner, bucket_link, links)},
        .column_buckets = {.link = POOL_ARRAY(owner, bucket_link, links)},
        .multiplier = POOL_ARRAY(owner, double, rows),
        .seen_by = POOL_ARRAY(owner, int32_t, rows),
        .queue = POOL_ARRAY(owner, int32_t, max_int(rows, most_columns) + 1),
    };
}

void elimination_release(elimination *e)
{
    release_dense_kernel(e);
    store_release(&e->lower);
    store_release(&e->upper);
    store_release(&e->by_column);
    store_release(&e->by_row);
}

void elimination_begin(elimination *e, const csr *columns, const int32_t *offered, int32_t count, pivot_rule rule)
{
    release_dense_kernel(e);
    e->matrix = columns;
    e->count = count;
    e->rule = rule;
    e->stage = AT_SINGLETONS;
    memcpy(e->offered, offered, (size_t)count * sizeof *offered);
}

static bool run_stage(elimination *e)
{
    switch (e->stage) {
    case AT_SINGLETONS:
        return peel_singletons(e) && load_sparse_kernel(e);
    case AT_SPARSE_KERNEL:
        return eliminate_sparse_kernel(e);
    default:
        return eliminate_dense_kernel(e);
    }
}

bool elimination_run(elimination *e)
{
    while (e->stage != ELIMINATED && may_work(e->meter) && run_stage(e))
        continue;
    if (e->meter->halt == HALTED_BY_FILL || e->meter->halt == HALTED_BY_MEMORY) {
        elimination_release(e);
        e->stage = AT_SINGLETONS;
    }
    return e->stage == ELIMINATED;
}
