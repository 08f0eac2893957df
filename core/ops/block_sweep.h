/* Products with block rows, which in the order of levels are triangular solves. For each row, with s the sum of its
 * blocks times x, and D its block of `inverses` or else the identity:
 *
 *     y = outside y + D (inside y + alpha s)
 *
 * y is not read where both of its factors are 0. */
#ifndef CANTLE_CORE_OPS_BLOCK_SWEEP_H
#define CANTLE_CORE_OPS_BLOCK_SWEEP_H

#include "core/ops/blocks.h"

#define sweep_teams_FIELDS(ARRAY, INTEGER, REAL) \
    STEP_FIELDS(ARRAY, INTEGER, REAL) \
    ARRAY(const real, values) \
    ARRAY(const uint8_t, codes) /* instead of the values, unless null */ \
    ARRAY(const real, inverses) \
    ARRAY(const real, x) \
    ARRAY(real, y) \
    REAL(alpha) \
    REAL(inside) \
    REAL(outside)
DECLARE_FIELDS(sweep_teams);
#define sweep_teams_SHARED (2 * GROUP_SIZE)
#define HELD_BLOCKS 8 /* a thread loads its element of so many blocks before x is ready */

/* The same for a run of one step, which needs fewer registers. */
#define sweep_level_FIELDS sweep_teams_FIELDS
SHARE_FIELDS(sweep_level, sweep_teams);
#define sweep_level_SHARED sweep_teams_SHARED

/* The same with a thread a row, which suits a CPU. */
#define sweep_rows_FIELDS sweep_teams_FIELDS
SHARE_FIELDS(sweep_rows, sweep_teams);
#define sweep_rows_SHARED 1

#ifdef REAL_BITS

FUNCTION real block_element(GLOBAL const real *values, GLOBAL const uint8_t *codes, int size, int64_t block, int line,
                            int column)
{
    if (codes)
        return decoded(codes + (block * size + line) * (size + 1), column);
    return values[block * (size * size) + (line * size + column)];
}

/* Steps, rows and blocks are loaded three, two and one step ahead, so that only x is waited for. */
typedef struct {
    int team, line, column;
    block_step step, next_step, later_step;
    block_row row, next_row;
    int32_t index[HELD_BLOCKS];
    real element[HELD_BLOCKS], next_inverse, inverse, old;
} sweep_thread;

FUNCTION int lane_in(block_step step, int team)
{
    return team & ((1 << step.log_lanes) - 1);
}

/* Row -1 for a team with nothing to do. */
FUNCTION block_row row_in(GLOBAL const block_row *rows, block_step step, int team)
{
    block_row row = {-1, 0, 0, 0};
    if (team >> step.log_lanes < step.rows)
        row = rows[step.first + (team >> step.log_lanes)];
    return row;
}

FUNCTION void hold_blocks(int size, const sweep_teams_view *op, block_step step, block_row row, sweep_thread *own)
{
    int lane = lane_in(step, own->team);
    UNROLLED
    for (int k = 0; k < HELD_BLOCKS; k++) {
        int block = lane + (k << step.log_lanes);
        own->index[k] = block < row.count ? op->index[row.first + block] : -1;
        own->element[k] = 0;
        if (block < row.count)
            own->element[k] = block_element(op->values, op->codes, size, row.first + block, own->line, own->column);
    }
    if (row.row >= 0 && own->column == 0 && op->inside + op->outside != 0)
        FETCH_SOON(op->y + (int64_t)row.row * size + own->line);
    own->next_inverse = 0;
    if (op->inverses && row.row >= 0)
        own->next_inverse = block_element(op->inverses, 0, size, row.row, own->line, own->column);
}

/* This thread's share of a line of inside y + alpha s. */
FUNCTION real share_of_sum(int size, const sweep_teams_view *op, sweep_thread *own)
{
    int lane = lane_in(own->step, own->team), lanes = 1 << own->step.log_lanes;
    real operand[HELD_BLOCKS], sum = 0;
    UNROLLED
    for (int k = 0; k < HELD_BLOCKS; k++)
        operand[k] = own->index[k] >= 0 ? op->x[(int64_t)own->index[k] * size + own->column] : 0;
    bool reads = own->row.row >= 0 && lane == 0 && own->column == 0 && (op->inside != 0 || op->outside != 0);
    own->old = reads ? op->y[(int64_t)own->row.row * size + own->line] : 0;
    UNROLLED
    for (int k = 0; k < HELD_BLOCKS; k++)
        sum += own->element[k] * operand[k];
    for (int column = own->column; column < size; column += TEAM_COLUMNS(size))
        for (int k = column == own->column ? lane + HELD_BLOCKS * lanes : lane; k < own->row.count; k += lanes)
            sum += block_element(op->values, op->codes, size, own->row.first + k, own->line, column) *
                   op->x[(int64_t)op->index[own->row.first + k] * size + column];
    return op->alpha * sum + op->inside * own->old;
}

/* `shares` begins at a row's first team. */
FUNCTION real join_line(int size, LOCAL const real *shares, int line, int lanes)
{
    int columns = TEAM_COLUMNS(size);
    real sum = 0;
    for (int lane = 0; lane < lanes; lane++)
        for (int column = 0; column < columns; column++)
            sum += shares[(lane * size + line) * columns + column];
    return sum;
}

FUNCTION void share_of_inverse(int size, const sweep_teams_view *op, const sweep_thread *own, LOCAL const real *shares,
                               LOCAL real *out)
{
    int lanes = 1 << own->step.log_lanes;
    real sum = own->inverse * join_line(size, shares, own->column, lanes);
    for (int column = own->column + TEAM_COLUMNS(size); column < size; column += TEAM_COLUMNS(size))
        sum += block_element(op->inverses, 0, size, own->row.row, own->line, column) *
               join_line(size, shares, column, lanes);
    *out = sum;
}

FUNCTION void store_line(int size, const sweep_teams_view *op, const sweep_thread *own, LOCAL const real *shares)
{
    real sum = join_line(size, shares, own->line, op->inverses ? 1 : 1 << own->step.log_lanes);
    op->y[(int64_t)own->row.row * size + own->line] = op->outside * own->old + sum;
}

FUNCTION void begin_sweep(int size, const sweep_teams_view *op, GLOBAL const block_step *steps, int run, int thread,
                          sweep_thread *own)
{
    int columns = TEAM_COLUMNS(size);
    own->team = thread / (size * columns);
    own->line = thread / columns - own->team * size;
    own->column = thread % columns;
    own->step = steps[0];
    own->next_step = steps[run > 1 ? 1 : 0];
    own->later_step = steps[run > 2 ? 2 : 0];
    own->row = row_in(op->rows, own->step, own->team);
    own->next_row = row_in(op->rows, own->next_step, own->team);
    hold_blocks(size, op, own->step, own->row, own);
}

FUNCTION void advance_sweep(const sweep_teams_view *op, GLOBAL const block_step *steps, int steps_left,
                            sweep_thread *own)
{
    own->step = own->next_step;
    own->row = own->next_row;
    own->next_step = own->later_step;
    if (steps_left > 2)
        own->next_row = row_in(op->rows, own->next_step, own->team);
    if (steps_left > 3)
        own->later_step = steps[3];
}

FUNCTION void sweep_by_teams(int size, const sweep_teams_view *op, int run, int64_t group, LOCAL real *shared)
{
    int team_size = size * TEAM_COLUMNS(size);
    GLOBAL const block_step *steps = op->steps + group * run;
    LOCAL real *last_shares = shared + (op->inverses ? GROUP_SIZE : 0);
    sweep_thread threads[THREAD_COPIES];
    EACH_THREAD (thread, GROUP_SIZE)
        begin_sweep(size, op, steps, run, thread, OWN(threads, thread));
    AWAIT_PREVIOUS_KERNEL();
    for (int steps_left = run; steps_left > 0; steps_left--, steps++) {
        EACH_THREAD (thread, GROUP_SIZE) {
            sweep_thread *own = OWN(threads, thread);
            shared[thread] = share_of_sum(size, op, own);
            own->inverse = own->next_inverse;
            if (steps_left > 1)
                hold_blocks(size, op, own->next_step, own->next_row, own);
        }
        END_PHASE();
        EACH_THREAD (thread, GROUP_SIZE) {
            const sweep_thread *own = OWN(threads, thread);
            if (op->inverses && own->row.row >= 0 && lane_in(own->step, own->team) == 0)
                share_of_inverse(size, op, own, &shared[own->team * team_size], last_shares + thread);
        }
        END_PHASE();
        EACH_THREAD (thread, GROUP_SIZE) {
            sweep_thread *own = OWN(threads, thread);
            if (own->row.row >= 0 && lane_in(own->step, own->team) == 0 && own->column == 0)
                store_line(size, op, own, &last_shares[own->team * team_size]);
            advance_sweep(op, steps, steps_left, own);
        }
        END_PHASE();
    }
}

FUNCTION void sweep_teams_run(const sweep_teams_view *op, int64_t group, LOCAL real *shared)
{
    BY_SIZE(THREADS_ARE_REAL, (int)op->size, sweep_by_teams, op, (int)op->run, group, shared)
}

FUNCTION void sweep_level_run(const sweep_level_view *op, int64_t group, LOCAL real *shared)
{
    BY_SIZE(THREADS_ARE_REAL, (int)op->size, sweep_by_teams, op, 1, group, shared)
}

FUNCTION void sweep_row(int size, const sweep_rows_view *op, block_row row, bool quantized)
{
    real sums[MAX_BLOCK_SIZE];
    GLOBAL real *y = op->y + (int64_t)row.row * size;
    for (int line = 0; line < size; line++)
        sums[line] = 0;
    for (int32_t block = row.first; block < row.first + row.count; block++) {
        GLOBAL const real *x = op->x + (int64_t)op->index[block] * size;
        for (int line = 0; line < size; line++) {
            real sum = 0;
            for (int column = 0; column < size; column++)
                sum += block_element(op->values, quantized ? op->codes : 0, size, block, line, column) * x[column];
            sums[line] += sum;
        }
    }
    for (int line = 0; line < size; line++)
        sums[line] = op->alpha * sums[line] + (op->inside == 0 ? 0 : op->inside * y[line]);
    for (int line = 0; line < size; line++) {
        real sum = op->inverses ? 0 : sums[line];
        for (int column = 0; op->inverses && column < size; column++)
            sum += block_element(op->inverses, 0, size, row.row, line, column) * sums[column];
        y[line] = op->outside == 0 ? sum : sum + op->outside * y[line];
    }
}

FUNCTION void sweep_step(int size, const sweep_rows_view *op, block_step step)
{
    EACH_THREAD (thread, step.rows) {
        if (op->codes)
            sweep_row(size, op, op->rows[step.first + thread], true);
        else
            sweep_row(size, op, op->rows[step.first + thread], false);
    }
}

FUNCTION void sweep_by_rows(int size, const sweep_rows_view *op, int64_t group, LOCAL real *shared)
{
    AWAIT_PREVIOUS_KERNEL();
    for (int64_t step = group * op->run; step < (group + 1) * op->run; step++) {
        sweep_step(size, op, op->steps[step]);
        END_PHASE();
    }
}

FUNCTION void sweep_rows_run(const sweep_rows_view *op, int64_t group, LOCAL real *shared)
{
    BY_SIZE(!THREADS_ARE_REAL, (int)op->size, sweep_by_rows, op, group, shared)
}

#endif
#endif
