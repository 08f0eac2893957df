/* Triangular solves with row-major right-hand sides. Every row is x = rhs b + sum of weight x[source], with the
 * diagonal and the signs folded into the weights; solver/linear/tiles.c writes the formats. x may be b. */
#ifndef CANTLE_CORE_OPS_TRIANGULAR_H
#define CANTLE_CORE_OPS_TRIANGULAR_H

#include "core/ops/phases.h"

/* A slot is a row, or a partial sum of a long one. A tile is the slots that a group takes at once, a thread for each
 * slot and column. Its results stay in local memory for RING_TILES tiles, so only older ones come from x. */
#define SLOT_TERMS 6
#define RING_TILES 8
#define NO_SOURCE (-1)
#define RING_SOURCE(place) (-2 - (place)) /* its own inverse */

typedef struct __attribute__((aligned(16))) {
    int32_t source[SLOT_TERMS]; /* a row of x, NO_SOURCE, or RING_SOURCE of a slot's place in the ring */
    int32_t row;                /* -1 for a partial sum and for padding */
    uint16_t depth;             /* the longest chain of the same tile's slots that leads to this one */
    uint16_t tile_depth;
} solve_slot;

#define SLOT_WEIGHTS 8 /* those of the terms, that of b, and padding */

#define SLOT_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(const solve_slot, slots) \
    ARRAY(const real, weights) \
    ARRAY(const real, b) \
    ARRAY(real, x) \
    INTEGER(columns) \
    INTEGER(slices)    /* of the columns; neighbouring groups take neighbouring ones */ \
    INTEGER(log_lanes) /* a slot's threads */

/* Slots that are whole rows and read only x. A thread takes LEVEL_COLUMNS columns. */
#define solve_level_FIELDS(ARRAY, INTEGER, REAL) SLOT_FIELDS(ARRAY, INTEGER, REAL) INTEGER(count)
DECLARE_FIELDS(solve_level);
#define solve_level_SHARED 1
#define LEVEL_COLUMNS 4

/* Each group walks `run` tiles in turn. The first tile of a run lies at the start of the ring. */
#define solve_tiles_FIELDS(ARRAY, INTEGER, REAL) SLOT_FIELDS(ARRAY, INTEGER, REAL) INTEGER(run)
DECLARE_FIELDS(solve_tiles);
#define solve_tiles_SHARED (RING_TILES * GROUP_SIZE)

/* The same for a run of one tile, which needs fewer registers. */
#define solve_tile_FIELDS solve_tiles_FIELDS
SHARE_FIELDS(solve_tile, solve_tiles);
#define solve_tile_SHARED GROUP_SIZE

/* Plain substitution through CSR rows that end with their diagonal. A group is one thread with `width` columns. */
#define solve_rows_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(const int64_t, start) \
    ARRAY(const int32_t, index) \
    ARRAY(const real, weights) \
    ARRAY(const real, b) \
    ARRAY(real, x) \
    INTEGER(rows) \
    INTEGER(backward) \
    INTEGER(columns) \
    INTEGER(width)
DECLARE_FIELDS(solve_rows);
#define solve_rows_SHARED 1
#define ROW_COLUMNS 16 /* sums that stay in a CPU's vector registers */

#ifdef REAL_BITS

typedef struct __attribute__((aligned(16))) {
    real of[SLOT_WEIGHTS];
} slot_weights;

/* The terms' x, and then b. */
typedef struct {
    real of[SLOT_TERMS + 1];
} slot_operands;

FUNCTION slot_weights load_weights(GLOBAL const real *weights, int64_t slot)
{
    return ((GLOBAL const slot_weights *)weights)[slot];
}

/* The loads stand apart from their use, so that all are in flight together. */
FUNCTION slot_operands gather_operands(const solve_slot *slot, GLOBAL const real *b, GLOBAL const real *x,
                                       int64_t column, int64_t columns)
{
    slot_operands found;
    bool live = column < columns;
    UNROLLED
    for (int k = 0; k < SLOT_TERMS; k++)
        found.of[k] = live && slot->source[k] >= 0 ? x[(int64_t)slot->source[k] * (int32_t)columns + column] : 0;
    found.of[SLOT_TERMS] = live && slot->row >= 0 ? b[(int64_t)slot->row * (int32_t)columns + column] : 0;
    return found;
}

/* In two chains, which halves the latency. */
FUNCTION real add_terms(real sum, const slot_weights *weights, const slot_operands *operands)
{
    real other = weights->of[1] * operands->of[1];
    UNROLLED
    for (int k = 0; k < SLOT_TERMS; k += 2)
        sum += weights->of[k] * operands->of[k];
    UNROLLED
    for (int k = 3; k < SLOT_TERMS; k += 2)
        other += weights->of[k] * operands->of[k];
    return sum + other;
}

FUNCTION real weighted_sum(const slot_weights *weights, const slot_operands *operands)
{
    return add_terms(weights->of[SLOT_TERMS] * operands->of[SLOT_TERMS], weights, operands);
}

FUNCTION void solve_level_run(const solve_level_view *op, int64_t group, LOCAL real *shared)
{
    int log_lanes = (int)op->log_lanes;
    uint32_t slice = (uint32_t)group % (uint32_t)op->slices;
    int64_t first = (int64_t)((uint32_t)group / (uint32_t)op->slices) * (GROUP_SIZE >> log_lanes);
    EACH_THREAD (thread, GROUP_SIZE) {
        int64_t at = first + (thread >> log_lanes);
        int64_t column = ((int64_t)slice * LEVEL_COLUMNS << log_lanes) + (thread & ((1 << log_lanes) - 1));
        solve_slot slot = op->slots[at < op->count ? at : 0];
        slot_weights weights = load_weights(op->weights, at < op->count ? at : 0);
        AWAIT_PREVIOUS_KERNEL();
        if (at >= op->count || slot.row < 0)
            continue;
        real sums[LEVEL_COLUMNS];
        UNROLLED
        for (int k = 0; k < LEVEL_COLUMNS; k++) {
            slot_operands operands = gather_operands(&slot, op->b, op->x, column + (k << log_lanes), op->columns);
            sums[k] = weighted_sum(&weights, &operands);
        }
        UNROLLED
        for (int k = 0; k < LEVEL_COLUMNS; k++)
            if (column + (k << log_lanes) < op->columns)
                op->x[slot.row * op->columns + column + (k << log_lanes)] = sums[k];
    }
}

/* While one tile is solved from local memory, the operands of the next and the slots of the one after are loaded. */
typedef struct {
    int64_t at, column;
    solve_slot slot, next_slot, later_slot;
    slot_weights weights, next_weights;
    slot_operands operands;
    int32_t distant_row;
    real sum;
} tile_thread;

#define HINTED_TILES 4 /* how far ahead b is asked for: the latency of DRAM is that of a few tiles */

FUNCTION void begin_run(const solve_tiles_view *op, int run, int64_t group, int thread, tile_thread *own)
{
    int log_lanes = (int)op->log_lanes, tile_slots = GROUP_SIZE >> log_lanes;
    own->at = (uint32_t)group / (uint32_t)op->slices * (int64_t)run * tile_slots + (thread >> log_lanes);
    own->column = ((int64_t)((uint32_t)group % (uint32_t)op->slices) << log_lanes) + (thread & ((1 << log_lanes) - 1));
    own->next_slot = op->slots[own->at];
    own->next_weights = load_weights(op->weights, own->at);
    own->later_slot = op->slots[own->at + (run > 1 ? tile_slots : 0)];
    own->distant_row = -1;
}

FUNCTION void begin_tile(const solve_tiles_view *op, int tiles_left, tile_thread *own)
{
    int tile_slots = GROUP_SIZE >> op->log_lanes;
    own->slot = own->next_slot;
    own->next_slot = own->later_slot;
    own->weights = own->next_weights;
    own->sum = weighted_sum(&own->weights, &own->operands);
    own->at += tile_slots;
    if (tiles_left > 1) {
        own->operands = gather_operands(&own->next_slot, op->b, op->x, own->column, op->columns);
        own->next_weights = load_weights(op->weights, own->at);
    }
    if (tiles_left > 2)
        own->later_slot = op->slots[own->at + tile_slots];
    if (tiles_left > 2 * HINTED_TILES + 1) {
        if (own->distant_row >= 0 && own->column < op->columns)
            FETCH_SOON(op->b + own->distant_row * op->columns + own->column);
        int64_t distant = own->at + (int64_t)HINTED_TILES * tile_slots, beyond = 2 * distant - own->at;
        own->distant_row = op->slots[distant].row;
        FETCH_SOON(op->slots + beyond);
        FETCH_SOON(op->weights + beyond * SLOT_WEIGHTS);
    }
}

FUNCTION real finish_slot(const tile_thread *own, int log_lanes, LOCAL const real *ring)
{
    slot_operands recent;
    UNROLLED
    for (int k = 0; k < SLOT_TERMS; k++)
        recent.of[k] = own->slot.source[k] < NO_SOURCE ? ring[RING_SOURCE(own->slot.source[k]) << log_lanes] : 0;
    return add_terms(own->sum, &own->weights, &recent);
}

FUNCTION void walk_tiles(const solve_tiles_view *op, int run, int64_t group, LOCAL real *ring)
{
    int log_lanes = (int)op->log_lanes;
    tile_thread threads[THREAD_COPIES];
    EACH_THREAD (thread, GROUP_SIZE) {
        tile_thread *own = OWN(threads, thread);
        begin_run(op, run, group, thread, own);
        AWAIT_PREVIOUS_KERNEL();
        own->operands = gather_operands(&own->next_slot, op->b, op->x, own->column, op->columns);
    }
    for (int tile = 0; tile < run; tile++) {
        EACH_THREAD (thread, GROUP_SIZE)
            begin_tile(op, run - tile, OWN(threads, thread));
        for (int depth = 0, deepest = threads[0].slot.tile_depth; depth <= deepest; depth++) {
            EACH_THREAD (thread, GROUP_SIZE) {
                const tile_thread *own = OWN(threads, thread);
                if (own->slot.depth != depth)
                    continue;
                real result = finish_slot(own, log_lanes, ring + (thread & ((1 << log_lanes) - 1)));
                ring[(tile & (RING_TILES - 1)) * GROUP_SIZE + thread] = result;
                if (own->slot.row >= 0 && own->column < op->columns)
                    op->x[own->slot.row * op->columns + own->column] = result;
            }
            END_PHASE();
        }
    }
}

FUNCTION void solve_tiles_run(const solve_tiles_view *op, int64_t group, LOCAL real *ring)
{
    walk_tiles(op, (int)op->run, group, ring);
}

FUNCTION void solve_tile_run(const solve_tile_view *op, int64_t group, LOCAL real *ring)
{
    walk_tiles(op, 1, group, ring);
}

/* `count` is a constant. */
FUNCTION void substitute(const solve_rows_view *op, int64_t first, int64_t diagonal, int64_t column, int count)
{
    real sums[ROW_COLUMNS];
    int64_t own = op->index[diagonal] * op->columns + column;
    for (int c = 0; c < count; c++)
        sums[c] = op->weights[diagonal] * op->b[own + c];
    for (int64_t k = first; k < diagonal; k++) {
        GLOBAL const real *source = op->x + op->index[k] * op->columns + column;
        for (int c = 0; c < count; c++)
            sums[c] += op->weights[k] * source[c];
    }
    for (int c = 0; c < count; c++)
        op->x[own + c] = sums[c];
}

FUNCTION void solve_rows_run(const solve_rows_view *op, int64_t group, LOCAL real *shared)
{
    int64_t begin = group * op->width, end = begin + op->width < op->columns ? begin + op->width : op->columns;
    AWAIT_PREVIOUS_KERNEL();
    EACH_THREAD (thread, 1) {
        for (int64_t done = 0; done < op->rows; done++) {
            int64_t row = op->backward ? op->rows - 1 - done : done;
            int64_t first = op->start[row], diagonal = op->start[row + 1] - 1, column = begin;
            for (; column + ROW_COLUMNS <= end; column += ROW_COLUMNS)
                substitute(op, first, diagonal, column, ROW_COLUMNS);
            for (; column + 4 <= end; column += 4)
                substitute(op, first, diagonal, column, 4);
            for (; column < end; column++)
                substitute(op, first, diagonal, column, 1);
        }
    }
}

#endif
#endif
