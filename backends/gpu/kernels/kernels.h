/* Every kernel: each walk with each epilogue, each map, and the one that finishes totals. With CHOSEN_KERNELS
 * defined, it makes none, and the text that follows names those that it wants. */
#include "backends/gpu/kernels/prelude_cuda_hip.h"
#include "backends/gpu/kernels/prelude_opencl.h"

#include "backends/gpu/kernels/walk_csr.h"
#include "backends/gpu/kernels/walk_short_slices.h"
#include "backends/kernel_sets.h"

#define PRODUCT_BODY(walk, name, UNPACK) \
    { \
        UNPACK(matrix, name); \
        GROUP_MEMORY real scratch[walk##_SCRATCH]; \
        walk##_cursor at = walk##_begin(&where); \
        name##_state state; \
        if (at.share.owner) \
            state = name##_load(&op, at.share.row); \
        AWAIT_PREVIOUS_KERNEL(); \
        real sum = walk##_sum(&where, &at, name##_fold(&op), scratch); \
        if (row_is_finished(&where, at.share, name##_fold(&op), &sum)) \
            name##_finish(&op, state, at.share.row, sum); \
    }

#define SHORT_ROW_BODY(name, depth) \
    { \
        int32_t row = callers_row(&where, slice.row + LANE_ID); \
        short_row entries = load_short_row(&where, slice, depth); \
        AWAIT_PREVIOUS_KERNEL(); \
        name##_state state = name##_load(&op, row); \
        name##_finish(&op, state, row, fold_short_row(&where, slice, &entries, name##_fold(&op), depth)); \
    }

/* Takes the slice if its group is of short ones. Where a group may not pass barriers by, it is left empty. */
#define TAKE_SHORT_SLICE(name) \
    if ((uint32_t)GROUP_ID >= (uint32_t)where.first_short) { \
        if (LANE_ID >= SLICE_ROWS(slice.shape)) \
            AWAIT_PREVIOUS_KERNEL(); \
        else if (SLICE_STEPS(slice.shape) <= SHORT_STEPS / 2) \
            SHORT_ROW_BODY(name, SHORT_STEPS / 2) \
        else \
            SHORT_ROW_BODY(name, SHORT_STEPS) \
        if (MAY_SKIP_BARRIERS) \
            return; \
        slice.shape = 0; \
    }

/* With more groups than run at once, speed follows the number that do, and so the registers. A lane holds either the
 * epilogue's state or a loop's, never both. */
#define MANY_SLICES_BODY(name) \
    { \
        UNPACK_VIEWS(matrix, name); \
        GROUP_MEMORY real scratch[slices_SCRATCH]; \
        row_slice slice = own_slice(&where); \
        TAKE_SHORT_SLICE(name) \
        slices_cursor at = begin_slice(&where, slice, where.outgrows_cache); \
        name##_state state; \
        AWAIT_PREVIOUS_KERNEL(); \
        real sum = fold_all_steps(&where, &at, name##_fold(&op), true); \
        if (at.share.owner) \
            state = name##_load(&op, at.share.row); \
        sum = join_slice_lanes(sum, at.shape, name##_fold(&op), scratch); \
        if (row_is_finished(&where, at.share, name##_fold(&op), &sum)) \
            name##_finish(&op, state, at.share.row, sum); \
    }

#define PRODUCT_KERNEL(walk, name) KERNEL(walk##_##name, matrix, name) PRODUCT_BODY(walk, name, UNPACK_VIEWS)
#define rows_KERNEL(name) PRODUCT_KERNEL(rows, name)
#define blocks_KERNEL(name) PRODUCT_KERNEL(blocks, name)
#define slices_KERNEL(name) LEAN_KERNEL(4, slices_##name, matrix, name) PRODUCT_BODY(slices, name, UNPACK_VIEWS)
#define many_slices_KERNEL(name) LEAN_KERNEL(MOST_GROUPS, many_slices_##name, matrix, name) MANY_SLICES_BODY(name)
#define partials_KERNEL(name) PRODUCT_KERNEL(partials, name)
#ifdef COMPACT_KERNEL
#define compact_KERNEL(name) \
    COMPACT_KERNEL(compact_##name, matrix, name) PRODUCT_BODY(slices, name, UNPACK_COMPACT_VIEWS)
#else
#define compact_KERNEL(name)
#endif
#define PLAIN_EXTRAS(name)
#define REPEATED_EXTRAS(name) compact_KERNEL(name)
#define PRODUCT_KERNELS(name, use) \
    rows_KERNEL(name) blocks_KERNEL(name) slices_KERNEL(name) many_slices_KERNEL(name) partials_KERNEL(name) \
        use##_EXTRAS(name)

#define TOTALS_SCRATCH (GROUP_SIZE + MAX_TOTALS * GROUP_SLICES)

/* Leaves one slice's join in the group's memory, for join_group to take after a barrier. */
FUNCTION void store_slice_total(real sum, int total, int fold, LOCAL real *scratch)
{
#ifdef SUB_GROUP_SHUFFLE /* a chain of barriers that depend on the width takes PoCL minutes to compile */
    sum = join_in_memory(sum, 1, SLICE_LANES, fold, scratch);
#else
    sum = join_lanes(sum, SLICE_LANES, fold, scratch);
#endif
    if (LANE_ID == 0)
        scratch[GROUP_SIZE + total * GROUP_SLICES + THREAD_ID / SLICE_LANES] = sum;
}

FUNCTION real join_group(int total, int fold, LOCAL const real *scratch)
{
    real sum = 0;
    for (int k = 0; k < GROUP_SLICES; k++)
        sum = fold_join(fold, sum, scratch[GROUP_SIZE + total * GROUP_SLICES + k]);
    return sum;
}

FUNCTION void store_group_totals(const span_view *span, const real *totals, int count, LOCAL real *scratch)
{
#pragma unroll
    for (int k = 0; k < MAX_TOTALS; k++)
        if (k < count)
            store_slice_total(totals[k], k, total_fold(span, k), scratch);
    GROUP_BARRIER();
    if (THREAD_ID < count)
        span->partial[THREAD_ID * span->groups + GROUP_ID] =
            join_group(THREAD_ID, total_fold(span, THREAD_ID), scratch);
}

#define MAP_KERNEL(name, total_count) \
    KERNEL(map_##name, span, name) \
    { \
        UNPACK_VIEWS(span, name); \
        GROUP_MEMORY real scratch[TOTALS_SCRATCH]; \
        real totals[MAX_TOTALS] = {0}; \
        AWAIT_PREVIOUS_KERNEL(); \
        for (int64_t i = GROUP_ID * GROUP_SIZE + THREAD_ID; i < where.count; i += where.groups * GROUP_SIZE) \
            name##_apply(&op, i, totals); \
        if ((total_count) > 0) \
            store_group_totals(&where, totals, total_count, scratch); \
    }

#define PHASED_BODY(name) \
    { \
        UNPACK_VIEWS(span, name); \
        GROUP_MEMORY real shared[name##_SHARED]; \
        name##_run(&op, GROUP_ID, shared); \
    }
#define PLAIN_PHASED_KERNEL(name) KERNEL(map_##name, span, name) PHASED_BODY(name)
#define LEAN_PHASED_KERNEL(name) LEAN_KERNEL(5, map_##name, span, name) PHASED_BODY(name)
#define PHASED_KERNEL(name, registers) registers##_PHASED_KERNEL(name)

/* A group for each total. It has no operation, and takes the span twice to be called like the rest. */
#define FINISH_TOTALS_KERNEL \
    KERNEL(finish_totals, span, span) \
    { \
        UNPACK_VIEWS(span, span); \
        GROUP_MEMORY real scratch[TOTALS_SCRATCH]; \
        int fold = total_fold(&where, (int)GROUP_ID); \
        real sum = 0; \
        AWAIT_PREVIOUS_KERNEL(); \
        for (int k = THREAD_ID; k < where.groups; k += GROUP_SIZE) \
            sum = fold_join(fold, sum, where.partial[GROUP_ID * where.groups + k]); \
        store_slice_total(sum, 0, fold, scratch); \
        GROUP_BARRIER(); \
        if (THREAD_ID == 0) \
            where.totals[GROUP_ID] = join_group(0, fold, scratch); \
    }

#ifndef CHOSEN_KERNELS
KERNELS(PRODUCT_KERNELS, MAP_KERNEL, PHASED_KERNEL)
FINISH_TOTALS_KERNEL
#endif
