/* The walk of the sliced layout. All lanes of a slice take each branch alike. */
#ifndef CANTLE_BACKENDS_GPU_KERNELS_WALK_SLICES_H
#define CANTLE_BACKENDS_GPU_KERNELS_WALK_SLICES_H

#include "backends/gpu/kernels/lanes.h"

#define STEPS_AHEAD 4 /* loads in flight for each lane; the first are issued before the previous kernel ends */
#define EACH_STEP_AHEAD(k) _Pragma("unroll") for (int k = 0; k < STEPS_AHEAD; k++)

#define slices_SCRATCH GROUP_SIZE
typedef struct {
    row_share share;
    row_slice slice;
    int32_t index[STEPS_AHEAD];
    real value[STEPS_AHEAD];
} slices_cursor;

FUNCTION void load_steps(const matrix_view *a, slices_cursor *at, int step)
{
    uint32_t shape = at->slice.shape;
    int left = SLICE_STEPS(shape) - step, entry = step * SLICE_LANES + LANE_ID;
    GLOBAL const uint8_t *data = a->packed + (int64_t)at->slice.offset * SLICE_UNIT;
    GLOBAL const uint8_t *values = data + SLICE_STEPS(shape) * SLICE_LANES * (shape & SLICE_WIDE ? 4 : 2);
    if (shape & SLICE_WIDE) {
        EACH_STEP_AHEAD (k)
            at->index[k] = k < left ? ((GLOBAL const int32_t *)data)[entry + k * SLICE_LANES] : -1;
    } else {
        EACH_STEP_AHEAD (k)
            at->index[k] = k < left ? ((GLOBAL const uint16_t *)data)[entry + k * SLICE_LANES] : NARROW_PADDING;
    }
    if (shape & SLICE_FULL) {
        EACH_STEP_AHEAD (k)
            at->value[k] = k < left ? ((GLOBAL const real *)values)[entry + k * SLICE_LANES] : 0;
    } else if (shape & SLICE_CODED) {
        EACH_STEP_AHEAD (k)
            at->value[k] = a->dictionary[k < left ? values[entry + k * SLICE_LANES] : 0];
    } else {
        EACH_STEP_AHEAD (k)
            at->value[k] = a->dictionary[SLICE_CODE(shape)];
    }
}

FUNCTION slices_cursor slices_begin(const matrix_view *a)
{
    slices_cursor at;
    at.slice = a->slices[GROUP_ID * GROUP_SLICES + THREAD_ID / SLICE_LANES];
    load_steps(a, &at, 0);
    int log_lanes = SLICE_ROW_LOG_LANES(at.slice.shape), row = LANE_ID >> log_lanes;
    at.share.owner = row << log_lanes == LANE_ID && row < SLICE_ROWS(at.slice.shape);
    at.share.piece = at.slice.shape & SLICE_IS_PIECE ? at.slice.row : -1;
    at.share.row = 0;
    if (at.share.owner)
        at.share.row = callers_row(a, at.share.piece < 0 ? at.slice.row + row : a->pieces[at.share.piece].row);
    return at;
}

FUNCTION real slices_sum(const matrix_view *a, slices_cursor *at, int fold, LOCAL real *scratch)
{
    int32_t padding = at->slice.shape & SLICE_WIDE ? -1 : NARROW_PADDING;
    GLOBAL const real *x = a->x + at->slice.base;
    real sum = 0;
    for (int step = STEPS_AHEAD;; step += STEPS_AHEAD) {
        real element[STEPS_AHEAD];
        EACH_STEP_AHEAD (k)
            element[k] = at->index[k] != padding ? x[at->index[k]] : 0;
        EACH_STEP_AHEAD (k)
            if (at->index[k] != padding)
                sum = fold_join(fold, sum, fold_term(fold, at->value[k], element[k]));
        if (step >= SLICE_STEPS(at->slice.shape))
            break;
        load_steps(a, at, step);
    }
    return join_lanes(sum, 1 << SLICE_ROW_LOG_LANES(at->slice.shape), fold, scratch);
}

#endif
