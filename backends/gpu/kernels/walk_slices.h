/* The walk of the sliced layout. All lanes of a slice take each branch alike. */
#ifndef CANTLE_BACKENDS_GPU_KERNELS_WALK_SLICES_H
#define CANTLE_BACKENDS_GPU_KERNELS_WALK_SLICES_H

#include "backends/gpu/kernels/lanes.h"

#define STEPS_AHEAD 4 /* loads in flight for each lane; the first are issued before the previous kernel ends */
#define EACH_STEP_AHEAD(k) _Pragma("unroll") for (int k = 0; k < STEPS_AHEAD; k++)

/* A code is looked up only when its term is added, so that no other load waits for it. */
typedef union {
    real value;
    uint32_t code;
} stored_value;

#define slices_SCRATCH GROUP_SIZE
typedef struct {
    row_share share;
    uint32_t shape, base;
    int steps_left;                         /* with those that are loaded */
    GLOBAL const uint8_t *indices, *values; /* this lane's next */
    int32_t index[STEPS_AHEAD];
    stored_value stored[STEPS_AHEAD];
} slices_cursor;

#define LANE_ENTRY(type, first) ((GLOBAL const type *)(first) + k * SLICE_LANES)
#define LOAD_STEP(type, first, otherwise) \
    (k >= at->steps_left ? (otherwise) : streamed ? STREAMED(LANE_ENTRY(type, first)) : *LANE_ENTRY(type, first))

FUNCTION void load_steps(const matrix_view *a, slices_cursor *at, bool streamed)
{
    if (at->shape & SLICE_WIDE) {
        EACH_STEP_AHEAD (k)
            at->index[k] = LOAD_STEP(int32_t, at->indices, -1);
    } else {
        EACH_STEP_AHEAD (k)
            at->index[k] = LOAD_STEP(uint16_t, at->indices, NARROW_PADDING);
    }
    if (at->shape & SLICE_FULL) {
        EACH_STEP_AHEAD (k)
            at->stored[k].value = LOAD_STEP(real, at->values, 0);
    } else if (at->shape & SLICE_CODED) {
        EACH_STEP_AHEAD (k) {
            at->stored[k].value = 0;
            at->stored[k].code = LOAD_STEP(uint8_t, at->values, 0);
        }
    } else {
        EACH_STEP_AHEAD (k)
            at->stored[k].value = a->dictionary[SLICE_CODE(at->shape)];
    }
    at->indices += STEPS_AHEAD * SLICE_LANES * SLICE_INDEX_SIZE(at->shape);
    at->values += STEPS_AHEAD * SLICE_LANES * (at->shape & SLICE_FULL ? (int)sizeof(real) : 1);
}

FUNCTION row_share slice_share(const matrix_view *a, row_slice slice)
{
    int log_lanes = SLICE_ROW_LOG_LANES(slice.shape), lane = THREAD_ID & ((1 << log_lanes) - 1);
    int row = LANE_ID >> log_lanes;
    row_share share = {0, slice.shape & SLICE_IS_PIECE && lane < SLICE_LANES ? slice.row : -1,
                       lane == 0 && row < SLICE_ROWS(slice.shape)};
    if (share.owner)
        share.row = callers_row(a, share.piece < 0 ? slice.row + row : a->pieces[share.piece].row);
    return share;
}

FUNCTION row_slice own_slice(const matrix_view *a)
{
    return a->slices[(uint32_t)GROUP_ID * GROUP_SLICES + (uint32_t)THREAD_ID / SLICE_LANES];
}

FUNCTION slices_cursor begin_slice(const matrix_view *a, row_slice slice, bool streamed)
{
    GLOBAL const uint8_t *data = a->packed + (int64_t)slice.offset * SLICE_UNIT;
    uint32_t index_size = SLICE_INDEX_SIZE(slice.shape), value_size = slice.shape & SLICE_FULL ? sizeof(real) : 1;
    slices_cursor at;
    at.shape = slice.shape;
    at.base = slice.base;
    at.steps_left = SLICE_STEPS(slice.shape);
    at.indices = data + LANE_ID * index_size;
    at.values = data + (at.steps_left * SLICE_LANES * index_size + LANE_ID * value_size);
    if (streamed)
        load_steps(a, &at, true);
    else
        load_steps(a, &at, false);
    at.share = slice_share(a, slice);
    return at;
}

FUNCTION slices_cursor slices_begin(const matrix_view *a)
{
    return begin_slice(a, own_slice(a), false);
}

FUNCTION real fold_loaded_steps(const matrix_view *a, slices_cursor *at, int fold, real sum)
{
    int32_t padding = at->shape & SLICE_WIDE ? -1 : NARROW_PADDING;
    real element[STEPS_AHEAD];
    EACH_STEP_AHEAD (k)
        element[k] = at->index[k] != padding ? a->x[at->base + at->index[k]] : 0;
    if (at->shape & SLICE_CODED) {
        EACH_STEP_AHEAD (k)
            at->stored[k].value = a->dictionary[at->stored[k].code];
    }
    EACH_STEP_AHEAD (k)
        if (at->index[k] != padding)
            sum = fold_join(fold, sum, fold_term(fold, at->stored[k].value, element[k]));
    return sum;
}

FUNCTION real fold_all_steps(const matrix_view *a, slices_cursor *at, int fold, bool streamed)
{
    real sum = 0;
#pragma unroll 1
    for (;;) {
        sum = fold_loaded_steps(a, at, fold, sum);
        at->steps_left -= STEPS_AHEAD;
        if (at->steps_left <= 0)
            return sum;
        load_steps(a, at, streamed);
    }
}

/* Where one slice of a group is part of a broad row all are, so all reach the barrier. */
FUNCTION real join_slice_lanes(real sum, uint32_t shape, int fold, LOCAL real *scratch)
{
    int lanes = 1 << SLICE_ROW_LOG_LANES(shape);
    bool broad = SHUFFLES_SPAN_A_SLICE && lanes > SLICE_LANES;
    sum = join_lanes(sum, broad ? SLICE_LANES : lanes, fold, scratch);
    if (!broad)
        return sum;
    int slice = (uint32_t)THREAD_ID / SLICE_LANES;
    if (LANE_ID == 0)
        scratch[slice] = sum;
    GROUP_BARRIER();
#pragma unroll
    for (int k = 1; k < GROUP_SLICES; k++)
        if (k * SLICE_LANES < lanes && (THREAD_ID & (lanes - 1)) == 0)
            sum = fold_join(fold, sum, scratch[slice + k]);
    return sum;
}

FUNCTION real slices_sum(const matrix_view *a, slices_cursor *at, int fold, LOCAL real *scratch)
{
    return join_slice_lanes(fold_all_steps(a, at, fold, false), at->shape, fold, scratch);
}

#endif
