#include "solver/linear/fill.h"

#include "core/error.h"
#include "core/ordering/graph.h"

enum { ROWS_BETWEEN_POLLS = 256 };

typedef struct {
    int fill;
    pool *owner, scratch;
    csr *out;
    int64_t capacity;
    int16_t *levels; /* of the entries so far */
    int64_t *upper;  /* where each finished row's upper part begins */
    /* The open row: one more than each column's level, or 0, and the columns that are not yet stored, as a heap. */
    int16_t *marks;
    int32_t *heap;
    int64_t waiting;
} filler;

static void add_column(filler *f, int32_t column, int level)
{
    bool is_new = !f->marks[column];
    if (is_new || f->marks[column] > level + 1)
        f->marks[column] = (int16_t)(level + 1);
    if (!is_new)
        return;
    int64_t at = f->waiting++;
    for (; at > 0 && f->heap[(at - 1) / 2] > column; at = (at - 1) / 2)
        f->heap[at] = f->heap[(at - 1) / 2];
    f->heap[at] = column;
}

static int32_t take_lowest(filler *f)
{
    int32_t lowest = f->heap[0], moved = f->heap[--f->waiting];
    int64_t at = 0;
    for (int64_t child = 1; child < f->waiting; at = child, child = 2 * at + 1) {
        child += child + 1 < f->waiting && f->heap[child + 1] < f->heap[child];
        if (f->heap[child] > moved)
            break;
        f->heap[at] = f->heap[child];
    }
    f->heap[at] = moved;
    return lowest;
}

/* Makes room for a full row after `used` entries. */
static bool reserve(filler *f, int64_t used)
{
    if (used + f->out->rows <= f->capacity)
        return true;
    f->capacity = 2 * used + f->out->rows;
    f->out->index = pool_resize(f->owner, f->out->index, f->capacity, sizeof *f->out->index);
    f->levels = pool_resize(&f->scratch, f->levels, f->capacity, sizeof *f->levels);
    return f->out->index && f->levels;
}

static void fill_row(filler *f, const csr *a, int32_t row)
{
    csr *out = f->out;
    int64_t end = out->start[row];
    for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
        add_column(f, a->index[k], 0);
    add_column(f, row, 0);
    while (f->waiting) {
        int32_t column = out->index[end] = take_lowest(f);
        int level = f->levels[end++] = (int16_t)(f->marks[column] - 1);
        f->marks[column] = 0;
        if (column == row)
            f->upper[row] = end;
        if (column >= row || level >= f->fill)
            continue;
        for (int64_t k = f->upper[column]; k < out->start[column + 1]; k++)
            if (level + f->levels[k] < f->fill)
                add_column(f, out->index[k], level + f->levels[k] + 1);
    }
    out->start[row + 1] = end;
}

static cantle_status fill_rows(filler *f, const csr *a, const cantle_options *options, cantle_error *error)
{
    f->capacity = csr_nnz(a) + 2 * (int64_t)a->rows;
    f->levels = POOL_ARRAY(&f->scratch, int16_t, f->capacity);
    f->upper = POOL_ARRAY(&f->scratch, int64_t, a->rows);
    f->marks = POOL_ZEROS(&f->scratch, int16_t, a->rows);
    f->heap = POOL_ARRAY(&f->scratch, int32_t, a->rows);
    if (f->scratch.failed || !pattern_allocate(f->owner, a->rows, f->capacity, f->out))
        return OUT_OF_MEMORY(error, "the pattern of the factors");
    for (int32_t row = 0; row < a->rows; row++) {
        if (row % ROWS_BETWEEN_POLLS == 0 && options_interrupted(options))
            return FAIL(error, CANTLE_CANCELLED, "the analysis was interrupted");
        if (!reserve(f, f->out->start[row]))
            return OUT_OF_MEMORY(error, "the pattern of the factors");
        fill_row(f, a, row);
        if (f->out->start[row + 1] > INT32_MAX)
            return FAIL(error, CANTLE_BAD_INPUT, "the factors would have 2^31 blocks or more; lower the fill");
    }
    return CANTLE_OK;
}

cantle_status fill_pattern(const csr *a, int fill, const cantle_options *options, pool *owner, csr *out,
                           cantle_error *error)
{
    filler f = {.fill = fill, .owner = owner, .out = out};
    cantle_status status = fill_rows(&f, a, options, error);
    pool_release(&f.scratch);
    return status;
}
