/* The walk of slices whose lanes each hold a whole short row. Most lines of a large LP are such, and the general walk
 * would spend more time on its instructions than the memory does on the data. */
#ifndef CANTLE_BACKENDS_GPU_KERNELS_WALK_SHORT_SLICES_H
#define CANTLE_BACKENDS_GPU_KERNELS_WALK_SHORT_SLICES_H

#include "backends/gpu/kernels/walk_slices.h"

/* `depth` is a constant, and at least the slice's steps. */
#define EACH_SHORT_STEP(k) _Pragma("unroll") for (uint32_t k = 0; k < SHORT_STEPS; k++) if (k < depth)

typedef struct {
    int32_t index[SHORT_STEPS];
    stored_value stored[SHORT_STEPS];
} short_row;

FUNCTION short_row load_short_row(const matrix_view *a, row_slice slice, uint32_t depth)
{
    GLOBAL const uint8_t *data = a->packed + (int64_t)slice.offset * SLICE_UNIT;
    uint32_t steps = SLICE_STEPS(slice.shape), lane = LANE_ID;
    short_row row;
    if (slice.shape & SLICE_WIDE) {
        EACH_SHORT_STEP (k)
            row.index[k] = k < steps ? *LANE_ENTRY(int32_t, data + 4 * lane) : -1;
    } else {
        EACH_SHORT_STEP (k)
            row.index[k] = k < steps ? *LANE_ENTRY(uint16_t, data + 2 * lane) : NARROW_PADDING;
    }
    uint32_t indices = steps * SLICE_LANES * SLICE_INDEX_SIZE(slice.shape);
    if (slice.shape & SLICE_FULL) {
        EACH_SHORT_STEP (k)
            row.stored[k].value = k < steps ? *LANE_ENTRY(real, data + (indices + (uint32_t)sizeof(real) * lane)) : 0;
    } else {
        EACH_SHORT_STEP (k) {
            row.stored[k].value = 0;
            row.stored[k].code = slice.shape & SLICE_CODED && k < steps ? *LANE_ENTRY(uint8_t, data + (indices + lane))
                                                                        : SLICE_CODE(slice.shape);
        }
    }
    return row;
}

FUNCTION real fold_short_row(const matrix_view *a, row_slice slice, short_row *row, int fold, uint32_t depth)
{
    int32_t padding = slice.shape & SLICE_WIDE ? -1 : NARROW_PADDING;
    real element[SHORT_STEPS], sum = 0;
    EACH_SHORT_STEP (k)
        element[k] = a->x[row->index[k] != padding ? (uint32_t)(slice.base + row->index[k]) : 0];
    if (!(slice.shape & SLICE_FULL)) {
        EACH_SHORT_STEP (k)
            row->stored[k].value = a->dictionary[row->stored[k].code];
    }
    EACH_SHORT_STEP (k)
        if (row->index[k] != padding)
            sum = fold_join(fold, sum, fold_term(fold, row->stored[k].value, element[k]));
    return sum;
}

#endif
