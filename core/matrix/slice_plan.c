#include "core/matrix/slice_plan.h"

#include <stdlib.h>

enum { FETCHED_AHEAD = 16 * SLICE_LANES }; /* rows; each slice would otherwise wait for two cache misses */

static void add_slice(packer *p, int32_t row, uint32_t shape)
{
    if (p->slices)
        p->slices[p->slice_count] = (row_slice){.row = row, .shape = shape};
    p->slice_count++;
}

static void pad_slices(packer *p, int multiple)
{
    while (p->slice_count % multiple)
        add_slice(p, 0, SLICE_SHAPE(0, 0, p->broad ? SLICE_LOG_LANES + 1 : 0));
}

/* Adds one slice, or all those of a broad row or piece. */
static void add_slices(packer *p, int32_t row, uint32_t shape)
{
    int count = slices_for(SLICE_ROW_LOG_LANES(shape));
    if (count > 1 || p->broad)
        pad_slices(p, p->broad == (count > 1) ? count : GROUP_SLICES);
    p->broad = count > 1;
    for (int k = 0; k < count; k++)
        add_slice(p, row, shape);
}

static void add_pieces(packer *p, int32_t row, row_shape shape)
{
    row_piece piece = {row, p->piece_count, shape.pieces, 0};
    for (int32_t k = 0; k < piece.count; k++) {
        if (p->pieces)
            p->pieces[p->piece_count] = piece;
        add_slices(p, p->piece_count++, SLICE_SHAPE(shape.steps, 1, shape.log_lanes) | SLICE_IS_PIECE);
    }
}

/* Which rows a CPU has moved side by side depends on its threads. So that no sum does, a row takes only the lanes that
 * its own length asks for. A row that is clearly longer than the last begins a window, and perhaps a thread's share. */
static bool begins_a_slice(const packer *p, int32_t row, row_shape so_far)
{
    if (!p->for_cpu || !p->moved)
        return false;
    int64_t length = stored_length(p, row), last = stored_length(p, row - 1);
    return length > last + last / 16 || shape_row(length, p->depth).log_lanes != so_far.log_lanes;
}

/* Takes rows while the longest of them leaves lanes for all. */
static int32_t fit_unsorted_rows(const packer *p, int32_t first, int32_t most, row_shape *shape)
{
    int32_t rows = 1;
    for (; rows < most && rows < SLICE_LANES >> shape->log_lanes; rows++) {
        int64_t length = stored_length(p, first + rows);
        row_shape next = length > shape->steps << shape->log_lanes ? shape_row(length, p->depth) : *shape;
        if (rows >= SLICE_LANES >> next.log_lanes || begins_a_slice(p, first + rows, *shape))
            break;
        *shape = next;
    }
    return rows;
}

/* Where rows come sorted, a slice's first is its longest. A shorter one just takes more lanes than it needs. */
void plan_slices(packer *p)
{
    for (int32_t row = 0, rows = 0; row < p->a->rows; row += rows) {
        if (row < p->a->rows - 2 * FETCHED_AHEAD) {
            __builtin_prefetch(&p->order[row + 2 * FETCHED_AHEAD]);
            __builtin_prefetch(p->a->start + p->order[row + FETCHED_AHEAD]);
        }
        row_shape shape = shape_row(stored_length(p, row), p->depth);
        rows = (int32_t)min_int(max_int(SLICE_LANES >> shape.log_lanes, 1), p->a->rows - row);
        if (!p->sorted)
            rows = fit_unsorted_rows(p, row, rows, &shape);
        if (shape.pieces)
            add_pieces(p, row, shape);
        else
            add_slices(p, row, SLICE_SHAPE(shape.steps, rows, shape.log_lanes));
    }
    pad_slices(p, GROUP_SLICES);
}

static int32_t first_column(const packer *p, const row_slice *slice)
{
    entry_range entries = entries_of(p, slice, 0);
    return entries.count > 0 ? column_of(p, entries.first) : 0;
}

static int compare_pieces(const void *first, const void *second)
{
    const row_slice *a = first, *b = second;
    return a->base != b->base ? a->base - b->base : a->row - b->row;
}

void sort_pieces_by_column(const packer *p)
{
    int64_t count = 0;
    for (; count < p->piece_count && p->slices[count].shape & SLICE_IS_PIECE; count++) {
        if (SLICE_ROW_LOG_LANES(p->slices[count].shape) > SLICE_LOG_LANES)
            return;
        p->slices[count].base = first_column(p, &p->slices[count]);
    }
    qsort(p->slices, (size_t)count, sizeof *p->slices, compare_pieces);
}
