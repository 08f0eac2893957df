/* Rows with no entry or one. */
#include "core/base/parallel.h"
#include "solver/presolve/magnification.h"
#include "solver/presolve/reductions.h"
#include "solver/presolve/steps.h"

enum { GAVE_LOWER = 1, GAVE_UPPER = 2 };

/* Some modelling tools write every bound as a row, so this is kept small. */
typedef struct {
    uint64_t row : 31;
    uint64_t position : 31; /* of its one entry, if it gave that column a bound */
    uint64_t gave : 2;
} short_row;

/* Returns the reduced cost that the row has taken, or NULL. */
static double *take_price(const short_row *s, const recovery *to)
{
    if (!s->gave)
        return NULL;
    line entries = line_of(&to->w->rows, (int32_t)s->row);
    double *r = &to->r[entries.index[s->position]];
    if (*r == 0 || !(s->gave & (*r > 0 ? GAVE_LOWER : GAVE_UPPER)))
        return NULL;
    to->y[s->row] = *r / entries.value[s->position];
    return r;
}

static void undo_dual(const void *step, const recovery *to)
{
    double *taken = take_price(step, to);
    if (taken)
        *taken = 0;
}

/* These are undone last, and only one of them gave each bound, so nothing else will look for that reduced cost. */
static void undo_original(const void *step, const recovery *to)
{
    take_price(step, to);
}

static void redo(const void *step, workspace *w);

static const step_type SHORT_ROW = {sizeof(short_row), .undo_dual = undo_dual, .redo = redo};
static const step_type ORIGINAL_SHORT_ROW = {sizeof(short_row), .undo_dual = undo_original, .redo = redo,
                                             .independent = true};

static uint8_t ends_of(interval inherited)
{
    return (isfinite(inherited.lower) ? GAVE_LOWER : 0) | (isfinite(inherited.upper) ? GAVE_UPPER : 0);
}

static void record_short_row(workspace *w, const step_type *type, int32_t row, int32_t position, uint8_t gave)
{
    if (w->reusable || gave)
        record_step(w, type, &(short_row){row & 0x7fffffffU, position & 0x7fffffffU, gave & 3U});
}

static void remove_empty_row(workspace *w, int32_t row)
{
    interval bounds = bounds_of(&w->rows, row);
    if (exceeds(bounds.lower, 0, shift_of(w, row)) || exceeds(-bounds.upper, 0, shift_of(w, row)))
        declare_no_solution(w);
    record_short_row(w, &SHORT_ROW, row, 0, 0);
    remove_row(w, row);
}

static void remove_singleton_row(workspace *w, int32_t row)
{
    line entries = line_of(&w->rows, row);
    int32_t k = next_live(entries, &w->cols, 0);
    entry only = {entries.index[k], entries.value[k]};
    interval inherited = narrow_column(w, row, only, interval_over(bounds_of(&w->rows, row), only.value));
    record_short_row(w, &SHORT_ROW, row, k, ends_of(inherited));
    remove_row(w, row);
    if (!w->reusable && is_point(bounds_of(&w->cols, only.index)))
        fix_column(w, only.index, w->cols.lower[only.index]);
}

static void remove_short_row(workspace *w, int32_t row)
{
    (w->rows.count[row] ? remove_singleton_row : remove_empty_row)(w, row);
}

static void redo(const void *step, workspace *w)
{
    remove_short_row(w, (int32_t)((const short_row *)step)->row);
}

/* Of the multiplier with which the row pins its column to zero, or 0. */
static double pinning_sign(const workspace *w, int32_t row)
{
    return pins_to_zero(w, row, 1) ? 1 : pins_to_zero(w, row, -1) ? -1 : 0;
}

/* Only an end of the row that is tighter than the column's can get a multiplier. */
static bool may_bound_column(workspace *w, int32_t row)
{
    entry only = first_entry(line_of(&w->rows, row), &w->cols);
    interval term = interval_times(bounds_of(&w->cols, only.index), only.value);
    return (w->rows.lower[row] <= term.lower || may_bound_columns(w, row, 1) != MAY_NOT_BOUND) &&
           (w->rows.upper[row] >= term.upper || may_bound_columns(w, row, -1) != MAY_NOT_BOUND);
}

void remove_short_rows(workspace *w)
{
    while (w->short_row_count > 0) {
        int32_t row = w->short_rows[--w->short_row_count];
        bitset_remove(w->stacked, row);
        if (!is_live(&w->rows, row) || w->rows.count[row] > 1)
            continue;
        double sign = w->rows.count[row] ? pinning_sign(w, row) : 0;
        if (sign != 0)
            force_row(w, row, sign);
        else if (w->rows.count[row] == 0 || may_bound_column(w, row))
            remove_short_row(w, row);
    }
}

/* Leaves them in rows.found, and their columns in cols.found. Stacks the rows that are empty or pin to zero. */
static int32_t find_singleton_rows(workspace *w)
{
    const csr *a = w->rows.original;
    int32_t singletons = 0;
    for (int32_t row = 0; row < w->rows.size; row++) {
        if (w->rows.count[row] == 0 || (w->rows.count[row] == 1 && pinning_sign(w, row) != 0)) {
            touch_row(w, row);
        } else if (w->rows.count[row] == 1) {
            bitset_add(w->rows.found, row);
            bitset_add(w->cols.found, a->index[a->start[row]]);
            singletons++;
        }
    }
    return singletons;
}

/* Takes the bounds of the column's rows that were found, in their order. Their verdict is the ends that they gave last.
 * False after a conflict. */
static bool absorb_rows(workspace *w, int32_t col)
{
    line entries = line_of(&w->cols, col);
    interval bounds = bounds_of(&w->cols, col);
    int32_t giver[2] = {-1, -1};
    bool agree = true;
    for (int32_t k = 0; k < entries.length; k++) {
        int32_t row = entries.index[k];
        if (!bitset_has(w->rows.found, row))
            continue;
        interval limits = interval_over(bounds_of(&w->rows, row), entries.value[k]);
        agree = agree && !conflicts(bounds, limits, shift_of(w, row) / fabs(entries.value[k]));
        interval inherited = agree ? intersect(&bounds, limits) : WHOLE_LINE;
        giver[0] = isfinite(inherited.lower) ? row : giver[0];
        giver[1] = isfinite(inherited.upper) ? row : giver[1];
        w->rows.verdict[row] = 0;
        w->rows.count[row] = REMOVED;
        w->cols.count[col]--;
    }
    for (int upper = 0; upper < 2; upper++)
        if (giver[upper] >= 0) {
            w->rows.verdict[giver[upper]] |= upper ? GAVE_UPPER : GAVE_LOWER;
            w->magnification[col][upper] = 1;
        }
    set_bounds(w, &w->cols, col, bounds);
    return agree;
}

/* Each such row concerns one column alone, so here the threads can act as well as screen. */
void remove_original_short_rows(workspace *w)
{
    int32_t singletons = find_singleton_rows(w);
    if (singletons == 0)
        return;
    own_vectors(w);
    bool agree = true;
#pragma omp parallel for num_threads(threads_for(w->nnz, w->threads)) schedule(dynamic, 16) reduction(&& : agree)
    for (int32_t word = 0; word < w->cols.found.word_count; word++)
        for (uint64_t bits = w->cols.found.words[word]; bits; bits &= bits - 1)
            agree = absorb_rows(w, lowest_member(word, bits)) && agree;
    if (!agree)
        declare_no_solution(w);
    bitset_clear(w->cols.found);
    DRAIN (row, w->rows.found) {
        record_short_row(w, &ORIGINAL_SHORT_ROW, row, 0, w->rows.verdict[row]);
        bitset_remove(w->rows.alive, row);
    }
    w->rows.live -= singletons;
    w->nnz -= singletons;
}
