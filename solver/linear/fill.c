#include "solver/linear/host_setup.h"

#include "core/base/error.h"
#include "solver/linear/heap.h"

typedef struct {
    int fill;
    pool *owner, *scratch;
    csr *out;
    int64_t capacity;
    int16_t *levels; /* of the entries so far */
    int64_t *upper;  /* where each finished row's upper part begins */
    /* The open row: one more than each column's level, or 0, and the columns that are not yet stored. */
    int16_t *marks;
    heap waiting;
} filler;

static void add_column(filler *f, int32_t column, int level)
{
    bool is_new = !f->marks[column];
    if (is_new || f->marks[column] > level + 1)
        f->marks[column] = (int16_t)(level + 1);
    if (is_new)
        heap_push(&f->waiting, column);
}

/* Makes room for a full row after `used` entries. */
static bool reserve(filler *f, int64_t used)
{
    if (used + f->out->rows <= f->capacity)
        return true;
    f->capacity = 2 * used + f->out->rows;
    f->out->index = pool_resize(f->owner, f->out->index, f->capacity, sizeof *f->out->index);
    f->levels = pool_resize(f->scratch, f->levels, f->capacity, sizeof *f->levels);
    return f->out->index && f->levels;
}

/* Returns the entries that it visited. */
static int64_t fill_row(filler *f, const csr *a, int32_t row)
{
    csr *out = f->out;
    int64_t end = out->start[row], work = 0;
    for (int64_t k = a->start[row]; k < a->start[row + 1]; k++)
        add_column(f, a->index[k], 0);
    add_column(f, row, 0);
    while (f->waiting.count) {
        int32_t column = out->index[end] = (int32_t)heap_pop(&f->waiting);
        int level = f->levels[end++] = (int16_t)(f->marks[column] - 1);
        f->marks[column] = 0;
        if (column == row)
            f->upper[row] = end;
        if (column >= row || level >= f->fill)
            continue;
        work += out->start[column + 1] - f->upper[column];
        for (int64_t k = f->upper[column]; k < out->start[column + 1]; k++)
            if (level + f->levels[k] < f->fill)
                add_column(f, out->index[k], level + f->levels[k] + 1);
    }
    out->start[row + 1] = end;
    return work + csr_length(out, row);
}

cantle_status fill_pattern(const csr *a, int fill, setup_limits *limits, pool *owner, csr *out, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    filler f = {.fill = fill, .owner = owner, .scratch = &scratch, .out = out};
    f.capacity = csr_nnz(a) + 2 * (int64_t)a->rows;
    f.levels = POOL_ARRAY(&scratch, int16_t, f.capacity);
    f.upper = POOL_ARRAY(&scratch, int64_t, a->rows);
    f.marks = POOL_ZEROS(&scratch, int16_t, a->rows);
    f.waiting.keys = POOL_ARRAY(&scratch, int64_t, a->rows);
    if (scratch.failed || !csr_allocate_as(owner, a->rows, a->rows, f.capacity, false, out))
        return OUT_OF_MEMORY(error, "the pattern of the factors");
    for (int32_t row = 0; row < a->rows; row++) {
        if (!reserve(&f, out->start[row]))
            return OUT_OF_MEMORY(error, "the pattern of the factors");
        TRY(spend_work(limits, fill_row(&f, a, row), error));
        if (out->start[row + 1] > INT32_MAX)
            return FAIL(error, CANTLE_BAD_INPUT, "the factors would have 2^31 blocks or more; lower the fill");
    }
    return CANTLE_OK;
}
