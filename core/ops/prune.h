/* A copy of a sliced matrix without some of its rows and columns. Every lane keeps its other entries in their order,
 * and every slice its place, so that nothing is sorted or allocated and sums come out as they did. */
#ifndef CANTLE_CORE_OPS_PRUNE_H
#define CANTLE_CORE_OPS_PRUNE_H

#include "core/ops/phases.h"

#define prune_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(const row_slice, slices) \
    ARRAY(const uint8_t, packed) \
    ARRAY(const row_piece, pieces) \
    ARRAY(const float, row_marks)    /* a row keeps its entries if its mark is at least FLT_MIN */ \
    ARRAY(const float, column_marks) /* a column stays unless all the bits of its mark are 0 */ \
    ARRAY(row_slice, kept_slices)    /* one with no such row is skipped, epilogues and all */ \
    ARRAY(uint8_t, kept_packed) \
    ARRAY(real, work) /* for each group, what it has kept, in entries */
DECLARE_FIELDS(prune);
#define prune_SHARED (GROUP_SIZE + GROUP_SLICES)
#define PRUNED_ROW_WORK 4 /* the entries that a row's epilogue is worth */

#ifdef REAL_BITS

#define PRUNED_AT_ONCE 4 /* loads in flight */
#define EXPONENT_BITS 0x7f800000U

typedef struct {
    row_slice slice;
    int kept; /* of this lane's entries, or -1 if its row is dropped */
} pruned_lane;

FUNCTION uint32_t mark_of_lane(const prune_view *op, row_slice slice, int lane)
{
    int row = lane >> SLICE_ROW_LOG_LANES(slice.shape);
    if (row >= SLICE_ROWS(slice.shape))
        return 0;
    return bits_of(op->row_marks[slice.shape & SLICE_IS_PIECE ? op->pieces[slice.row].row : slice.row + row]);
}

/* -1 for padding. */
FUNCTION int32_t read_index(GLOBAL const uint8_t *indices, uint32_t shape, int place)
{
    if (shape & SLICE_WIDE)
        return ((GLOBAL const int32_t *)indices)[place];
    int32_t index = ((GLOBAL const uint16_t *)indices)[place];
    return index == NARROW_PADDING ? -1 : index;
}

FUNCTION void write_index(GLOBAL uint8_t *indices, uint32_t shape, int place, int32_t index)
{
    if (shape & SLICE_WIDE)
        ((GLOBAL int32_t *)indices)[place] = index;
    else
        ((GLOBAL uint16_t *)indices)[place] = (uint16_t)index;
}

/* The values end where they belong, but the indices have yet to move up to them. */
FUNCTION int copy_kept_entries(const prune_view *op, row_slice slice, int lane)
{
    GLOBAL const uint8_t *from = op->packed + (int64_t)slice.offset * SLICE_UNIT;
    GLOBAL uint8_t *to = op->kept_packed + (int64_t)slice.offset * SLICE_UNIT;
    int end = SLICE_STEPS(slice.shape) * SLICE_LANES, values = end * SLICE_INDEX_SIZE(slice.shape), next = lane;
    for (int first = lane; first < end; first += PRUNED_AT_ONCE * SLICE_LANES) {
        int32_t index[PRUNED_AT_ONCE];
        uint32_t mark[PRUNED_AT_ONCE];
        UNROLLED
        for (int k = 0; k < PRUNED_AT_ONCE; k++)
            index[k] = first + k * SLICE_LANES < end ? read_index(from, slice.shape, first + k * SLICE_LANES) : -1;
        UNROLLED
        for (int k = 0; k < PRUNED_AT_ONCE; k++)
            mark[k] = index[k] < 0 ? 0 : bits_of(op->column_marks[slice.base + index[k]]);
        UNROLLED
        for (int k = 0; k < PRUNED_AT_ONCE; k++) {
            if (!mark[k])
                continue;
            write_index(to, slice.shape, next, index[k]);
            if (slice.shape & SLICE_FULL)
                ((GLOBAL real *)(to + values))[next] = ((GLOBAL const real *)(from + values))[first + k * SLICE_LANES];
            else if (slice.shape & SLICE_CODED)
                to[values + next] = from[values + first + k * SLICE_LANES];
            next += SLICE_LANES;
        }
    }
    return next / SLICE_LANES;
}

/* Lane 0 also describes the slice. `most` is the largest `kept` of its lanes. */
FUNCTION void close_up_lane(const prune_view *op, const pruned_lane *own, int lane, int most, int64_t place)
{
    row_slice slice = own->slice;
    int steps = most < 0 ? 0 : most, spared = SLICE_STEPS(slice.shape) - steps;
    GLOBAL uint8_t *indices = op->kept_packed + (int64_t)slice.offset * SLICE_UNIT;
    for (int step = steps - 1; step >= (spared || own->kept < 0 ? 0 : own->kept); step--) {
        int32_t index = step < own->kept ? read_index(indices, slice.shape, step * SLICE_LANES + lane) : -1;
        write_index(indices, slice.shape, (spared + step) * SLICE_LANES + lane, index);
    }
    if (lane)
        return;
    slice.offset += spared * SLICE_INDEX_SIZE(slice.shape) * (SLICE_LANES / SLICE_UNIT);
    slice.shape -= SLICE_SHAPE(spared, most < 0 && !(slice.shape & SLICE_IS_PIECE) ? SLICE_ROWS(slice.shape) : 0, 0);
    op->kept_slices[place] = slice;
}

FUNCTION void prune_run(const prune_view *op, int64_t group, LOCAL real *shared)
{
    pruned_lane lanes[THREAD_COPIES];
    LOCAL real *most = shared + GROUP_SIZE;
    AWAIT_PREVIOUS_KERNEL();
    EACH_THREAD (thread, GROUP_SIZE) {
        pruned_lane *own = OWN(lanes, thread);
        own->slice = op->slices[group * GROUP_SLICES + thread / SLICE_LANES];
        uint32_t mark = mark_of_lane(op, own->slice, thread % SLICE_LANES);
        own->kept = mark & EXPONENT_BITS ? copy_kept_entries(op, own->slice, thread % SLICE_LANES) : -1;
        shared[thread] = (real)own->kept;
    }
    END_PHASE();
    EACH_THREAD (slice, GROUP_SLICES) {
        real largest = -1, entries = 0;
        for (int k = 0; k < SLICE_LANES; k++) {
            real kept = shared[slice * SLICE_LANES + (k + slice) % SLICE_LANES]; /* each from another bank */
            largest = greater(largest, kept);
            entries += greater(kept, 0);
        }
        most[slice] = largest;
        shared[(int64_t)slice * SLICE_LANES] = (entries + greater(largest, 0) * SLICE_LANES) / 2;
    }
    END_PHASE();
    EACH_THREAD (thread, GROUP_SIZE) {
        int slice = thread / SLICE_LANES;
        close_up_lane(op, OWN(lanes, thread), thread % SLICE_LANES, (int)most[slice], group * GROUP_SLICES + slice);
    }
    EACH_THREAD (thread, 1) {
        real work = 0;
        for (int slice = 0; slice < GROUP_SLICES; slice++) {
            int rows = SLICE_ROWS(op->slices[group * GROUP_SLICES + slice].shape);
            work += shared[(int64_t)slice * SLICE_LANES] + (real)(most[slice] < 0 ? rows : PRUNED_ROW_WORK * rows);
        }
        op->work[group] = work;
    }
}

#endif
#endif
