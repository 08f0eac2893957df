/* Walks of plain CSR arrays, and of sums that are already there.
 * A walk's name_begin reads only the matrix; its name_sum leaves each row's fold with the row's owner. */
#ifndef CANTLE_BACKENDS_GPU_KERNELS_WALK_CSR_H
#define CANTLE_BACKENDS_GPU_KERNELS_WALK_CSR_H

#include "backends/gpu/kernels/lanes.h"

/* The same number of lanes for every row: the variants scalar and warp. */
#define rows_SCRATCH GROUP_SIZE
typedef struct {
    row_share share;
    int64_t entry, end;
} rows_cursor;

FUNCTION rows_cursor rows_begin(const matrix_view *a)
{
    int64_t row = (GROUP_ID * GROUP_SIZE + THREAD_ID) >> a->log_lanes;
    int lane = THREAD_ID & ((1 << a->log_lanes) - 1);
    rows_cursor at = {{(int32_t)row, -1, row < a->units && lane == 0}, 0, 0};
    if (row < a->units) {
        at.entry = row_start(a, row) + lane;
        at.end = row_start(a, row + 1);
    }
    return at;
}

FUNCTION real fold_strided(const matrix_view *a, int fold, int64_t entry, int64_t end, int stride)
{
    real sum = 0;
#pragma unroll 4
    for (; entry < end; entry += stride)
        sum = fold_join(fold, sum, entry_term(a, fold, entry));
    return sum;
}

FUNCTION real rows_sum(const matrix_view *a, rows_cursor *at, int fold, LOCAL real *scratch)
{
    int lanes = 1 << a->log_lanes;
    return join_lanes(fold_strided(a, fold, at->entry, at->end, lanes), lanes, fold, scratch);
}

/* A group loads a block's terms side by side into its own memory, and then sums them by row. */
#define blocks_SCRATCH BLOCK_ENTRIES
#define BLOCK_STEPS (BLOCK_ENTRIES / GROUP_SIZE)
typedef struct {
    row_share share;
    row_block block;
    int lanes, term, end;
    int32_t index[BLOCK_STEPS]; /* -1 past the end */
    real value[BLOCK_STEPS];
} blocks_cursor;

#define BLOCK_ENTRY(array) (streamed ? STREAMED((array) + place) : (array)[place])

FUNCTION void load_entries_as(const matrix_view *a, blocks_cursor *at, int skipped, bool streamed)
{
#pragma unroll
    for (int k = 0; k < BLOCK_STEPS; k++) {
        int entry = skipped + k * GROUP_SIZE + THREAD_ID;
        int64_t place = at->block.first_entry + entry;
        bool stored = entry < at->block.entries;
        at->index[k] = stored ? BLOCK_ENTRY(a->index) : -1;
        at->value[k] = stored && a->value ? BLOCK_ENTRY(a->value) : 1;
    }
}

FUNCTION void load_block_entries(const matrix_view *a, blocks_cursor *at, int skipped)
{
    if (a->outgrows_cache)
        load_entries_as(a, at, skipped, true);
    else
        load_entries_as(a, at, skipped, false);
}

/* All the reads of x are in flight before the first is used. */
FUNCTION void find_block_terms(const matrix_view *a, const blocks_cursor *at, int fold, real *term)
{
#pragma unroll
    for (int k = 0; k < BLOCK_STEPS; k++)
        term[k] = at->index[k] < 0 ? 0 : a->x[at->index[k]];
#pragma unroll
    for (int k = 0; k < BLOCK_STEPS; k++)
        term[k] = at->index[k] < 0 ? 0 : fold_term(fold, at->value[k], term[k]);
}

FUNCTION blocks_cursor blocks_begin(const matrix_view *a)
{
    blocks_cursor at;
    at.block = a->blocks[GROUP_ID];
    load_block_entries(a, &at, 0);
    int log_lanes = SLICE_LOG_LANES;
    while (at.block.rows << log_lanes > GROUP_SIZE)
        log_lanes--;
    at.lanes = 1 << log_lanes;
    int row = THREAD_ID >> log_lanes, lane = THREAD_ID & (at.lanes - 1);
    bool active = row < at.block.rows;
    at.share.row = at.block.row + (active ? row : 0);
    at.share.piece = active ? at.block.piece : -1;
    at.share.owner = active && lane == 0;
    at.term = lane;
    at.end = active ? GROUP_SIZE : 0;
    if (active && at.block.rows > 1) {
        at.term += (int)(row_start(a, at.share.row) - at.block.first_entry);
        at.end = (int)(row_start(a, at.share.row + 1) - at.block.first_entry);
    }
    return at;
}

FUNCTION real blocks_sum(const matrix_view *a, blocks_cursor *at, int fold, LOCAL real *scratch)
{
    real term[BLOCK_STEPS], sum = 0;
    find_block_terms(a, at, fold, term);
    if (at->block.rows == 1) {
        for (int done = BLOCK_ENTRIES;; done += BLOCK_ENTRIES) {
#pragma unroll
            for (int k = 0; k < BLOCK_STEPS; k++)
                sum = fold_join(fold, sum, term[k]);
            if (done >= at->block.entries)
                break;
            load_block_entries(a, at, done);
            find_block_terms(a, at, fold, term);
        }
        scratch[THREAD_ID] = sum;
    } else {
#pragma unroll
        for (int k = 0; k < BLOCK_STEPS; k++)
            scratch[k * GROUP_SIZE + THREAD_ID] = term[k];
    }
    GROUP_BARRIER();
    sum = 0;
    for (int k = at->term; k < at->end; k += at->lanes)
        sum = fold_join(fold, sum, scratch[k]);
    return join_lanes(sum, at->lanes, fold, scratch);
}

/* With pieces, the slice of each row's first piece joins them all. Without, a thread takes a row's finished sum. */
#define partials_SCRATCH GROUP_SIZE
typedef struct {
    row_share share;
    row_piece piece;
} partials_cursor;

FUNCTION partials_cursor partials_begin(const matrix_view *a)
{
    int64_t unit = (GROUP_ID * GROUP_SIZE + THREAD_ID) >> a->log_lanes;
    partials_cursor at = {{(int32_t)unit, -1, unit < a->units}, {0, 0, 0, 0}};
    if (a->pieces && at.share.owner) {
        bool leads = a->pieces[unit].first == unit;
        if (leads)
            at.piece = a->pieces[unit];
        at.share.row = callers_row(a, at.piece.row);
        at.share.owner = leads && LANE_ID == 0;
    }
    return at;
}

FUNCTION real partials_sum(const matrix_view *a, partials_cursor *at, int fold, LOCAL real *scratch)
{
    real sum = a->pieces ? fold_pieces(a, at->piece, fold) : at->share.owner ? a->partial[at->share.row] : 0;
    return join_lanes(sum, 1 << a->log_lanes, fold, scratch);
}

#endif
