/* The CPU's walks of each layout. One call folds one unit of work: up to GROUP_SIZE consecutive rows. */
#ifndef CANTLE_BACKENDS_CPU_WALKS_H
#define CANTLE_BACKENDS_CPU_WALKS_H

#include "backends/cpu/prelude.h"

#include "core/ops/list.h"
#include "core/parallel.h"

typedef struct {
    int32_t first, count;
    real sum[GROUP_SIZE + SLICE_LANES];
} row_run;

enum { SIMD_LANES = 8 };

FUNCTION real fold_entries(const matrix_view *a, int fold, int64_t first, int64_t end, bool wide)
{
    real sum = 0;
    if (wide && end - first >= SIMD_LANES) {
        real lane[SIMD_LANES] = {0};
        for (; first + SIMD_LANES <= end; first += SIMD_LANES)
            for (int k = 0; k < SIMD_LANES; k++)
                lane[k] = fold_join(fold, lane[k], entry_term(a, fold, first + k));
        for (int half = SIMD_LANES / 2; half; half /= 2)
            for (int k = 0; k < half; k++)
                lane[k] = fold_join(fold, lane[k], lane[k + half]);
        sum = lane[0];
    }
    for (; first < end; first++)
        sum = fold_join(fold, sum, entry_term(a, fold, first));
    return sum;
}

FUNCTION void fold_run(const matrix_view *a, int fold, bool wide, row_run *run)
{
    for (int k = 0; k < run->count; k++)
        run->sum[k] = fold_entries(a, fold, row_start(a, run->first + k), row_start(a, run->first + k + 1), wide);
}

FUNCTION void take_rows(const matrix_view *a, int64_t unit, row_run *run)
{
    run->first = (int32_t)(unit * GROUP_SIZE);
    run->count = (int32_t)min_int(GROUP_SIZE, a->units - run->first);
}

FUNCTION void walk_block(const matrix_view *a, int fold, int64_t unit, row_run *run)
{
    row_block block = a->blocks[unit];
    run->first = block.row;
    run->count = block.piece < 0 ? block.rows : 0;
    fold_run(a, fold, true, run);
    if (block.piece >= 0)
        a->partial[block.piece] = fold_entries(a, fold, block.first_entry, block.first_entry + block.entries, true);
}

/* `form` is a constant at each call, so each encoding gets a loop of its own. */
FUNCTION void fold_lanes(const matrix_view *a, int fold, row_slice slice, uint32_t form, real *restrict lane)
{
    int entries = SLICE_STEPS(slice.shape) * SLICE_LANES;
    const uint8_t *data = a->packed + (int64_t)slice.offset * SLICE_UNIT;
    const uint8_t *values = data + (int64_t)entries * (form & SLICE_WIDE ? 4 : 2);
    const real *x = a->x + slice.base, *dictionary = a->dictionary, same = dictionary[SLICE_CODE(slice.shape)];
    for (int step = 0; step < entries; step += SLICE_LANES)
#pragma omp simd
        for (int k = 0; k < SLICE_LANES; k++) {
            int32_t index = form & SLICE_WIDE ? ((const int32_t *)data)[step + k] : ((const uint16_t *)data)[step + k];
            int32_t stored = index != (form & SLICE_WIDE ? -1 : NARROW_PADDING);
            real value = form & SLICE_FULL    ? ((const real *)values)[step + k]
                         : form & SLICE_CODED ? dictionary[values[step + k]]
                                              : same;
            real term = fold_term(fold, value, x[index & -stored]);
            lane[k] = fold_join(fold, lane[k], stored ? term : 0);
        }
}

FUNCTION void fold_values(const matrix_view *a, int fold, row_slice slice, uint32_t index_form, real *lane)
{
    if (slice.shape & SLICE_FULL)
        fold_lanes(a, fold, slice, index_form | SLICE_FULL, lane);
    else if (slice.shape & SLICE_CODED)
        fold_lanes(a, fold, slice, index_form | SLICE_CODED, lane);
    else
        fold_lanes(a, fold, slice, index_form, lane);
}

/* Writes SLICE_LANES sums, of which the first are the rows'. */
FUNCTION void fold_slice(const matrix_view *a, int fold, row_slice slice, real *sums)
{
    real lane[SLICE_LANES] = {0};
    if (slice.shape & SLICE_WIDE)
        fold_values(a, fold, slice, SLICE_WIDE, lane);
    else
        fold_values(a, fold, slice, 0, lane);
    memcpy(sums, lane, sizeof lane);
    for (int level = 1; level <= SLICE_ROW_LOG_LANES(slice.shape); level++)
        for (int64_t k = 0; k < SLICE_LANES >> level; k++)
            sums[k] = fold_join(fold, sums[2 * k], sums[2 * k + 1]);
}

/* Pieces come before all whole rows, so a group's rows are consecutive. */
FUNCTION void walk_slices(const matrix_view *a, int fold, int64_t unit, row_run *run)
{
    run->first = run->count = 0;
    for (int k = 0; k < GROUP_SLICES; k++) {
        row_slice slice = a->slices[unit * GROUP_SLICES + k];
        fold_slice(a, fold, slice, run->sum + run->count);
        if (slice.shape & SLICE_IS_PIECE) {
            a->partial[slice.row] = run->sum[run->count];
        } else {
            run->first = run->count ? run->first : slice.row;
            run->count += SLICE_ROWS(slice.shape);
        }
    }
}

FUNCTION void walk_piece(const matrix_view *a, int fold, int64_t unit, row_run *run)
{
    row_piece piece = a->pieces[unit];
    run->first = piece.row;
    run->count = piece.first == unit;
    run->sum[0] = 0;
    for (int k = 0; run->count && k < piece.count; k++)
        run->sum[0] = fold_join(fold, run->sum[0], a->partial[piece.first + k]);
}

FUNCTION void walk_unit(const matrix_view *a, walk_id walk, int fold, int64_t unit, row_run *run)
{
    if (walk == WALK_SLICES) {
        walk_slices(a, fold, unit, run);
    } else if (walk == WALK_BLOCKS) {
        walk_block(a, fold, unit, run);
    } else if (walk == WALK_PARTIALS) {
        walk_piece(a, fold, unit, run);
    } else {
        take_rows(a, unit, run);
        fold_run(a, fold, a->log_lanes > 0, run);
    }
}

static int64_t count_units(const matrix_view *a, walk_id walk)
{
    return divide_up(a->units, walk == WALK_ROWS ? GROUP_SIZE : walk == WALK_SLICES ? GROUP_SLICES : 1);
}

/* A measure, rising with `unit`, of the work before it: a row costs about as much as two entries. */
static int64_t work_before(const matrix_view *a, walk_id walk, int64_t unit)
{
    if (walk == WALK_SLICES)
        return a->slices[unit * GROUP_SLICES].offset + unit * GROUP_SLICES * 8;
    if (walk == WALK_BLOCKS)
        return a->blocks[unit].first_entry + 2 * (int64_t)a->blocks[unit].row;
    return walk == WALK_ROWS ? row_start(a, unit * GROUP_SIZE) + 2 * unit * GROUP_SIZE : unit;
}

static int64_t first_unit(const matrix_view *a, walk_id walk, int part, int parts)
{
    int64_t low = 0, high = count_units(a, walk);
    if (part == 0 || part == parts || high == 0)
        return part ? high : 0;
    int64_t target = share_start(work_before(a, walk, high - 1) + 1, part, parts);
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        if (work_before(a, walk, middle) < target)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

#endif
