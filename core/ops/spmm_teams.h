/* The product of spmm.h for a GPU. A small one takes as long as its longest chain of loads, so rows are cut short. The
 * segments of a row are a team, which adds up its sums in its group's memory. */
#ifndef CANTLE_CORE_OPS_SPMM_TEAMS_H
#define CANTLE_CORE_OPS_SPMM_TEAMS_H

#include "core/ops/phases.h"
#include "core/ops/spmm.h"

/* A group takes one tile of `width` << log_lanes columns for a run of units, which are all segments or all rows. Later
 * passes have `index` and `value` too. */
#define spmm_teams_FIELDS spmm_FIELDS
SHARE_FIELDS(spmm_teams, spmm);
#define spmm_teams_SHARED (GROUP_SIZE * PACK_REALS)

#ifdef REAL_BITS

typedef struct {
    row_segment segment;
    int column;
    real sum[WIDEST_RUN];
} team_member;

/* The next entries' indices are loaded while the rows of X for those before are on their way. */
typedef struct {
    GLOBAL const int32_t *indices;
    GLOBAL const real *values;
    int left;
    uint32_t index[ENTRIES_AHEAD];
} entry_cursor;

FUNCTION void load_indices(entry_cursor *at)
{
    UNROLLED
    for (int k = 0; k < ENTRIES_AHEAD; k++)
        at->index[k] = k < at->left ? at->indices[k] : 0;
}

/* `width` and `last` are constants at each call. The kernel is bound by its count of instructions, so an address is one
 * multiplication of 32-bit numbers. */
FUNCTION void add_next_entries(const spmm_view *op, team_member *own, entry_cursor *at, int width, bool last)
{
    GLOBAL const uint8_t *x = (GLOBAL const uint8_t *)(op->x + own->column);
    real runs[ENTRIES_AHEAD][PACK_REALS] = {{0}}, value[ENTRIES_AHEAD];
    UNROLLED
    for (int k = 0; k < ENTRIES_AHEAD; k++) {
        bool stored = !last || k < at->left;
        GLOBAL const real *from = (GLOBAL const real *)(x + (uint64_t)at->index[k] * (uint32_t)op->row_bytes);
        value[k] = stored ? at->values[k] : 0;
        if (stored)
            load_run(runs[k], from, width);
    }
    if (!last) {
        at->indices += ENTRIES_AHEAD, at->values += ENTRIES_AHEAD, at->left -= ENTRIES_AHEAD;
        load_indices(at);
    }
    UNROLLED
    for (int k = 0; k < ENTRIES_AHEAD; k++) {
        UNROLLED
        for (int c = 0; c < width; c++)
            own->sum[c] += value[k] * runs[k][c];
    }
}

FUNCTION void add_all_entries(const spmm_view *op, team_member *own, entry_cursor *at, int width)
{
    NOT_UNROLLED
    while (at->left > ENTRIES_AHEAD)
        add_next_entries(op, own, at, width, false);
    add_next_entries(op, own, at, width, true);
}

FUNCTION void sum_own_segment(const spmm_view *op, team_member *own)
{
    entry_cursor at = {op->index + own->segment.first, op->value + own->segment.first, own->segment.count, {0}};
    load_indices(&at);
    AWAIT_PREVIOUS_KERNEL();
    UNROLLED
    for (int c = 0; c < PACK_REALS; c++)
        own->sum[c] = 0;
    if (op->width > 1)
        add_all_entries(op, own, &at, PACK_REALS);
    else
        add_all_entries(op, own, &at, 1);
}

/* For a team's first member. `sums` begins with its own. */
FUNCTION void finish_team(const spmm_view *op, team_member *own, LOCAL const real *sums)
{
#ifdef THREAD_ID
#pragma unroll 4
#endif
    for (int k = 1; k < own->segment.team; k++) {
        UNROLLED
        for (int c = 0; c < PACK_REALS; c++)
            own->sum[c] += sums[c * GROUP_SIZE + (k << (int)op->log_lanes)];
    }
    if (op->width > 1)
        finish_run(op, own->segment, own->column, PACK_REALS, own->sum);
    else
        finish_run(op, own->segment, own->column, 1, own->sum);
}

FUNCTION void spmm_teams_run(const spmm_view *op, int64_t group, LOCAL real *sums)
{
    int log_lanes = (int)op->log_lanes, tile = (int)group & ((1 << (int)op->log_tiles) - 1);
    int64_t first_unit = (int64_t)((uint32_t)group >> (int)op->log_tiles) << (GROUP_LOG_LANES - log_lanes);
    bool has_teams = first_unit < op->segment_count;
    team_member members[THREAD_COPIES];
    if (op->borrowed) {
        AWAIT_PREVIOUS_KERNEL();
    }
    EACH_THREAD (thread, GROUP_SIZE) {
        team_member *own = OWN(members, thread);
        int64_t unit = first_unit + (thread >> log_lanes);
        own->column = ((tile << log_lanes) + (thread & ((1 << log_lanes) - 1))) * (int)op->width;
        if (unit >= op->units || own->column >= (int)op->columns || !find_segment(op, unit, &own->segment))
            own->segment.first = own->segment.count = own->segment.team = 0;
        sum_own_segment(op, own);
        UNROLLED
        for (int c = 0; has_teams && c < PACK_REALS; c++)
            sums[c * GROUP_SIZE + thread] = own->sum[c];
    }
    if (has_teams) {
        END_PHASE();
    }
    EACH_THREAD (thread, GROUP_SIZE) {
        if (OWN(members, thread)->segment.team)
            finish_team(op, OWN(members, thread), sums + thread);
    }
}

#endif
#endif
