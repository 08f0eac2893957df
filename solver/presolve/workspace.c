#include "solver/presolve/workspace.h"

#include "core/base/parallel.h"

/* Arrays share a few large blocks, since those get huge pages and what is never touched costs nothing. */
enum { BLOCK_BYTES_PER_ITEM = 48, LARGEST_BLOCK_BYTES = 64 << 20, CACHE_LINE_BYTES = 64 };

static void *out_of_memory(workspace *w)
{
    w->outcome = MEMORY_RAN_OUT;
    return NULL;
}

static void *take_from(span *s, int64_t bytes)
{
    *s = (span){s->first + bytes, s->bytes - bytes};
    return s->first - bytes;
}

void *workspace_take(workspace *w, int64_t count, size_t size)
{
    int64_t bytes = max_int(divide_up(count * (int64_t)size, CACHE_LINE_BYTES), 1) * CACHE_LINE_BYTES;
    span *snuggest = NULL;
    for (span *s = w->spares; s < w->spares + w->spare_count; s++)
        if (s->bytes >= bytes && (!snuggest || s->bytes < snuggest->bytes))
            snuggest = s;
    if (snuggest)
        return take_from(snuggest, bytes);
    if (bytes > w->fresh.bytes) {
        char *block = POOL_ARRAY(&w->memory, char, max_int(bytes, w->block_bytes));
        if (!block)
            return out_of_memory(w);
        if (bytes >= w->block_bytes)
            return block;
        w->fresh = (span){block, w->block_bytes};
    }
    return take_from(&w->fresh, bytes);
}

void *buffer_grow(workspace *w, buffer *b, int64_t bytes)
{
    int64_t capacity = max_int(pool_growth(bytes), w->block_bytes / 16);
    void *data = pool_resize(&w->memory, b->data, capacity, 1);
    if (!data)
        return out_of_memory(w);
    b->capacity = capacity;
    return b->data = data;
}

void *take_scratch(workspace *w, int64_t bytes)
{
    w->scratch.bytes = 0;
    return buffer_extend(w, &w->scratch, bytes);
}

static void recycle(workspace *w, void *array, int64_t bytes)
{
    if (array && w->spare_count < MOST_SPARES)
        w->spares[w->spare_count++] = (span){array, bytes};
}

/* For an array from workspace_take, with the padding that it got. */
#define RECYCLE(w, array, count) \
    recycle(w, array, divide_up((count) * (int64_t)sizeof *(array), CACHE_LINE_BYTES) * CACHE_LINE_BYTES)

void recycle_scratch(workspace *w)
{
    recycle(w, w->scratch.data, w->scratch.capacity);
    recycle(w, w->additions.data, w->additions.capacity);
    recycle(w, w->sorted_additions.data, w->sorted_additions.capacity);
    RECYCLE(w, w->rows.hash, w->rows.size);
    RECYCLE(w, w->cols.hash, w->cols.size);
    if (w->owns_vectors && !w->reusable) {
        RECYCLE(w, w->shifts, w->rows.size);
        RECYCLE(w, w->magnification, w->cols.size);
    }
}

void recycle_bounds(workspace *w)
{
    if (!w->owns_vectors || w->reusable)
        return;
    RECYCLE(w, w->rows.own_lower, w->rows.size);
    RECYCLE(w, w->rows.own_upper, w->rows.size);
    RECYCLE(w, w->cols.own_lower, w->cols.size);
    RECYCLE(w, w->cols.own_upper, w->cols.size);
}

static bitset take_bitset(workspace *w, int32_t size)
{
    int32_t word_count = (int32_t)divide_up(size, WORD_BITS);
    bitset set = {TAKE(w, uint64_t, word_count), word_count};
    if (set.words)
        bitset_clear(set);
    return set;
}

static void take_axis(workspace *w, axis *a, int32_t size)
{
    a->size = size;
    a->count = TAKE(w, int32_t, size);
    a->verdict = TAKE(w, uint8_t, size);
    a->alive = take_bitset(w, size);
    a->changed = take_bitset(w, size);
    a->found = take_bitset(w, size);
    a->altered = take_bitset(w, size);
    a->held = take_bitset(w, size);
    for (int p = 0; p < PASS_COUNT; p++)
        a->pending[p] = take_bitset(w, size);
}

bool workspace_init(workspace *w, const lp_problem *lp, int threads)
{
    int64_t items = csr_nnz(&lp->by_row) + lp->rows + lp->cols;
    *w = (workspace){.threads = threads, .block_bytes = min_int(BLOCK_BYTES_PER_ITEM * items, LARGEST_BLOCK_BYTES)};
    take_axis(w, &w->rows, lp->rows);
    take_axis(w, &w->cols, lp->cols);
    w->stacked = take_bitset(w, lp->rows);
    w->hosts = take_bitset(w, lp->rows);
    w->narrowed = take_bitset(w, lp->cols);
    /* These come last, since they may never be touched. */
    w->short_rows = TAKE(w, int32_t, lp->rows);
    w->rows.own_lower = TAKE(w, double, lp->rows), w->rows.own_upper = TAKE(w, double, lp->rows);
    w->cols.own_lower = TAKE(w, double, lp->cols), w->cols.own_upper = TAKE(w, double, lp->cols);
    w->own_cost = TAKE(w, double, lp->cols);
    w->magnification = workspace_take(w, lp->cols, sizeof *w->magnification);
    w->shifts = TAKE(w, double, lp->rows);
    return w->outcome == STILL_OPEN;
}

static void load_axis(axis *a, lp_side lines)
{
    a->original = lines.lines;
    a->live = a->size;
    a->lower = lines.lower, a->upper = lines.upper;
    bitset_fill(a->alive, a->size);
    bitset_fill(a->changed, a->size);
}

/* Called by a whole team. */
static void count_entries(const axis *a)
{
#pragma omp for nowait
    for (int32_t i = 0; i < a->size; i++)
        a->count[i] = (int32_t)csr_length(a->original, i);
}

void workspace_load(workspace *w, const lp_problem *lp)
{
    load_axis(&w->rows, side_of_lp(lp, ROWS));
    load_axis(&w->cols, side_of_lp(lp, COLUMNS));
#pragma omp parallel num_threads(threads_for((int64_t)lp->rows + lp->cols, w->threads))
    {
        count_entries(&w->rows);
        count_entries(&w->cols);
    }
    w->cost = lp->cost;
    w->owns_vectors = false;
    w->offset = lp->offset;
    w->quadratic = lp->quadratic;
    w->nnz = csr_nnz(&lp->by_row);
    w->outcome = STILL_OPEN;
    w->step_tags.bytes = w->step_data.bytes = 0;
}

void copy_original_vectors(workspace *w)
{
    axis *rows = &w->rows, *cols = &w->cols;
#pragma omp parallel num_threads(threads_for((int64_t)rows->size + cols->size, w->threads))
    {
#pragma omp for nowait
        for (int32_t row = 0; row < rows->size; row++) {
            rows->own_lower[row] = rows->lower[row], rows->own_upper[row] = rows->upper[row];
            w->shifts[row] = shift_of(w, row);
        }
#pragma omp for nowait
        for (int32_t col = 0; col < cols->size; col++) {
            cols->own_lower[col] = cols->lower[col], cols->own_upper[col] = cols->upper[col];
            w->own_cost[col] = w->cost[col];
            w->magnification[col][0] = w->magnification[col][1] = 0;
        }
    }
    rows->lower = rows->own_lower, rows->upper = rows->own_upper;
    cols->lower = cols->own_lower, cols->upper = cols->own_upper;
    w->cost = w->own_cost;
    w->owns_vectors = true;
}

static void retire(workspace *w, axis *a, int32_t i)
{
    w->nnz -= a->count[i];
    a->count[i] = REMOVED;
    bitset_remove(a->alive, i);
    a->live--;
}

void remove_row(workspace *w, int32_t row)
{
    line entries = line_of(&w->rows, row);
    FOR_LIVE (k, entries, &w->cols) {
        w->cols.count[entries.index[k]]--;
        bitset_add(w->cols.changed, entries.index[k]);
    }
    retire(w, &w->rows, row);
}

static void pass_curvature_on(workspace *w, int32_t col, double value)
{
    const csr *q = &w->quadratic;
    for (int64_t k = q->start[col]; k < q->start[col + 1]; k++) {
        int32_t other = q->index[k];
        if (other == col) {
            w->offset += q->value[k] * value / 2 * value;
        } else if (is_live(&w->cols, other)) {
            add_to_cost(w, other, q->value[k] * value);
            bitset_add(w->cols.changed, other);
        }
    }
}

void remove_column(workspace *w, int32_t col, double value)
{
    line entries = line_of(&w->cols, col);
    FOR_LIVE (k, entries, &w->rows) {
        int32_t row = entries.index[k];
        if (value != 0) {
            set_bounds(w, &w->rows, row, interval_shifted(bounds_of(&w->rows, row), -entries.value[k] * value));
            note_shift(w, row, entries.value[k] * value);
        }
        w->rows.count[row]--;
        touch_row(w, row);
    }
    w->offset += w->cost[col] * value;
    if (value != 0)
        bitset_add(w->cols.altered, col);
    if (!is_linear(w, col))
        pass_curvature_on(w, col, value);
    set_bounds(w, &w->cols, col, (interval){0, 0});
    retire(w, &w->cols, col);
}

interval narrow(workspace *w, axis *a, int32_t i, interval limits, double terms)
{
    interval bounds = bounds_of(a, i);
    if (conflicts(bounds, limits, terms)) {
        declare_no_solution(w);
        return WHOLE_LINE;
    }
    interval moved = intersect(&bounds, limits);
    set_bounds(w, a, i, bounds);
    return moved;
}

interval narrow_column(workspace *w, int32_t row, entry column, interval limits)
{
    int32_t col = column.index;
    interval moved = narrow(w, &w->cols, col, limits, shift_of(w, row) / fabs(column.value));
    if (moved.lower > -INFINITY || moved.upper < INFINITY) {
        bitset_add(w->cols.changed, col);
        bitset_add(w->narrowed, col);
    }
    return moved;
}

void set_row_bounds(workspace *w, int32_t row, interval bounds)
{
    interval old = bounds_of(&w->rows, row);
    set_bounds(w, &w->rows, row, bounds);
    touch_row(w, row);
    if (isinf(old.lower) == isinf(bounds.lower) && isinf(old.upper) == isinf(bounds.upper))
        return;
    line entries = line_of(&w->rows, row);
    for (int32_t k = 0; k < entries.length; k++)
        bitset_add(w->cols.changed, entries.index[k]);
}
