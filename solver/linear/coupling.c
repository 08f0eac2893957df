#include "solver/linear/block_matrix.h"

#include "core/base/error.h"
#include "core/distributed/exchange.h"
#include "core/ordering/ordering.h"

#include <inttypes.h>

struct coupling {
    exchange ghosts;
    step_list outer; /* the matrix's own list has the inner rows */
    buffer extended;
};

static cantle_status number_rows(cantle_block_matrix *a, const int64_t **firsts, cantle_error *error)
{
    int kind[] = {a->info.block_size, a->info.precision};
    group_follow(a->group, kind, sizeof kind);
    if (kind[0] != a->info.block_size || kind[1] != (int)a->info.precision)
        return FAIL(error, CANTLE_BAD_INPUT, "the block size and the precision must be those of rank 0");
    TRY(number_items(a->group, a->pattern.rows, &a->memory.staging, firsts, error));
    int64_t all = (*firsts)[a->group->size];
    a->all_rows = all * a->info.block_size;
    if (a->pattern.rows && a->pattern.cols != all)
        return FAIL(error, CANTLE_BAD_INPUT,
                    "the matrix has %d columns of blocks, but the ranks have %" PRId64 " rows of them in all",
                    a->pattern.cols, all);
    a->first_block = (int32_t)(*firsts)[a->group->rank];
    return CANTLE_OK;
}

static void request_rows(cantle_block_matrix *a, const csr *lines, bool outer, schedule_choice schedule, step_list *out)
{
    block_row *rows = POOL_ARRAY(&a->memory.staging, block_row, lines->rows);
    int32_t count = 0;
    for (int32_t row = 0; rows && row < lines->rows; row++)
        if (reads_ghost(lines, row, lines->rows) == outer)
            rows[count++] = (block_row){row, (int32_t)lines->start[row], (int32_t)csr_length(lines, row), 0};
    row_groups all = {count > 0, (int32_t[]){0, count}, NULL};
    step_source source = {a->info.block_size, schedule == SCHEDULE_ROWS ? schedule : SCHEDULE_LEVELS, &all, rows, NULL};
    request_steps(&source, &a->memory, &a->host, out);
}

cantle_status request_coupling(cantle_block_matrix *a, schedule_choice schedule, cantle_error *error)
{
    const int64_t *firsts = NULL;
    TRY(number_rows(a, &firsts, error));
    pool *staging = &a->memory.staging;
    csr lines = a->pattern; /* copies leave its offsets as they are */
    lines.index = pool_copy(staging, lines.index, a->info.blocks, sizeof *lines.index);
    lines.value = POOL_ZEROS(staging, double, a->info.blocks);
    a->coupling = POOL_ZEROS(&a->host, struct coupling, 1);
    if (!a->coupling || staging->failed)
        return OUT_OF_MEMORY(error, "an exchange");
    halo blocks, elements;
    TRY(halo_create(a->group, &lines, firsts, HALO_COPIES, staging, &blocks, error));
    TRY(halo_widen(&blocks, a->info.block_size, &a->host, &elements, error));
    TRY(exchange_request(&a->memory, &elements, NULL, a->info.precision, &a->coupling->ghosts, error));
    request_rows(a, &lines, false, schedule, &a->product);
    request_rows(a, &lines, true, schedule, &a->coupling->outer);
    arena_request(&a->memory, &a->index, CANTLE_INT32, a->info.blocks, lines.index);
    arena_request(&a->memory, &a->coupling->extended, a->info.precision, a->info.rows + elements.ghosts, NULL);
    return CANTLE_OK;
}

void release_coupling(cantle_block_matrix *a)
{
    if (a->coupling)
        exchange_release(&a->coupling->ghosts);
}

void queue_coupled_product(const cantle_block_matrix *a, sweep_teams_args args)
{
    struct coupling *c = a->coupling;
    buffer ghosts = buffer_part(c->extended, a->info.rows, c->extended.count - a->info.rows);
    exchange_begin(&c->ghosts, FOLD_PRODUCT, args.x, ghosts);
    queue_sweep(a->device, &a->product, args);
    if (ghosts.count)
        device_copy(a->device, args.x, buffer_part(c->extended, 0, a->info.rows));
    exchange_end(&c->ghosts, ghosts);
    args.x = c->extended;
    queue_sweep(a->device, &c->outer, args);
}

buffer with_ghosts(const cantle_block_matrix *a, buffer x)
{
    return a->coupling && a->coupling->extended.count > x.count ? a->coupling->extended : x;
}

bool own_pattern(const cantle_block_matrix *a, pool *owner, csr *out)
{
    const csr *all = &a->pattern;
    *out = *all;
    if (!a->coupling)
        return true;
    if (!csr_allocate_as(owner, all->rows, all->rows, csr_nnz(all), false, out))
        return false;
    for (int64_t row = 0, end = 0; row < all->rows; row++) {
        for (int64_t k = all->start[row]; k < all->start[row + 1]; k++)
            if (all->index[k] >= a->first_block && all->index[k] - a->first_block < all->rows)
                out->index[end++] = all->index[k] - a->first_block;
        out->start[row + 1] = end;
    }
    return true;
}
