/* An equation gives one column in terms of the others, which take over its cost and entries. The column's bounds must
 * follow from theirs: either they already do, or there is only one other, which inherits them. So however rough a point
 * is, the recovered column is within its bounds and the equation holds. */
#include "core/base/parallel.h"
#include "solver/presolve/activity.h"
#include "solver/presolve/reductions.h"
#include "solver/presolve/rewrite.h"
#include "solver/presolve/screen.h"
#include "solver/presolve/steps.h"

/* The removed column's entry is at least this share of the equation's largest. */
#define SMALLEST_PIVOT 1e-2

/* Chains of substitutions would otherwise grow dense rows, and rewrite them many times. */
enum { LONGEST_EQUATION = 16 };

typedef struct {
    int32_t row;
    entry pivot;
    double right_side;
} substitution;

static void undo_primal(const void *step, const recovery *to)
{
    const substitution *s = step;
    double others = line_dot(line_of(&to->w->rows, s->row), to->x);
    to->x[s->pivot.index] = (constant_for(to, s->right_side) - others) / s->pivot.value;
}

static void undo_dual(const void *step, const recovery *to)
{
    const substitution *s = step;
    price_column(to, s->pivot.index);
    to->y[s->row] = to->r[s->pivot.index] / s->pivot.value;
    to->r[s->pivot.index] = 0;
}

static const step_type SUBSTITUTION = {sizeof(substitution), undo_primal, undo_dual, .independent = true};

static void substitute(workspace *w, int32_t row, entry pivot)
{
    substitution s = {row, pivot, bounds_of(&w->rows, row).lower};
    line equation = line_of(&w->rows, row), column = line_of(&w->cols, pivot.index);
    substitution *queued = buffer_extend(w, &w->scratch, sizeof s);
    if (queued)
        *queued = s;
    remove_row(w, row);
    remove_column(w, pivot.index, s.right_side / pivot.value);
    FOR_LIVE (j, equation, &w->cols) {
        int32_t col = equation.index[j];
        double slope = -equation.value[j] / pivot.value;
        add_to_cost(w, col, slope * w->cost[pivot.index]);
        bitset_add(w->cols.held, col); /* even if it gains no entry: it may have gained bounds */
        FOR_LIVE (k, column, &w->rows)
            add_to_entry(w, column.index[k], col, slope * column.value[k]);
    }
}

static void pass_bounds_on(workspace *w, int32_t row, int32_t position)
{
    line entries = line_of(&w->rows, row);
    interval rest = interval_plus(bounds_of(&w->rows, row), interval_times(term_range(w, entries, position), -1));
    FOR_LIVE (k, entries, &w->cols)
        if (k != position)
            imply_bounds(w, row, (entry){entries.index[k], entries.value[k]}, interval_over(rest, entries.value[k]));
}

static bool adds_no_entries(int32_t column_count, int64_t others)
{
    return (column_count - 1) * others <= column_count + others;
}

static bool has_short_column(const workspace *w, line entries, int64_t others)
{
    FOR_LIVE (k, entries, &w->cols)
        if (adds_no_entries(w->cols.count[entries.index[k]], others))
            return true;
    return false;
}

/* Finds the shortest column that can go without adding entries. The verdict is its rank among the live entries. A
 * singleton row that is still there is one that may not bound its column. */
static int choose_pivot(const workspace *w, int32_t row)
{
    int64_t others = w->rows.count[row] - 1;
    interval bounds = bounds_of(&w->rows, row);
    if (!is_point(bounds) || others < 1 || others >= LONGEST_EQUATION)
        return 0;
    line entries = line_of(&w->rows, row);
    if (!has_short_column(w, entries, others))
        return 0;
    activity a = activity_of(w, entries);
    double smallest = SMALLEST_PIVOT * largest_entry(entries, &w->cols);
    int32_t rank = 0, best = 0, shortest = INT32_MAX;
    FOR_LIVE (k, entries, &w->cols) {
        int32_t count = w->cols.count[entries.index[k]];
        interval term = term_range(w, entries, k);
        rank++;
        if (count < shortest && adds_no_entries(count, others) && fabs(entries.value[k]) >= smallest &&
            is_linear(w, entries.index[k]) && (others == 1 || contains(term, room_for_term(a, bounds, term)))) {
            best = rank;
            shortest = count;
        }
    }
    return best;
}

/* The position of the pivot that the screening chose, in a row that is not held. */
static int32_t pivot_position(const workspace *w, int32_t row, line entries)
{
    int32_t k = -1;
    for (int rank = w->rows.verdict[row]; rank > 0; rank--)
        k = next_live(entries, &w->cols, k + 1);
    return k;
}

/* False if the substitutions made since the screening are in the way. */
static bool try_substitution(workspace *w, int32_t row)
{
    if (bitset_has(w->rows.held, row))
        return false;
    line entries = line_of(&w->rows, row);
    int32_t k = pivot_position(w, row, entries);
    entry pivot = {entries.index[k], entries.value[k]};
    if (bitset_has(w->cols.held, pivot.index))
        return false;
    if (w->rows.count[row] == 2)
        pass_bounds_on(w, row, k);
    substitute(w, row, pivot);
    return true;
}

PREFETCHER void prefetch_substitutions(const workspace *w, const int32_t *rows, int count)
{
    int32_t pivots[BATCH], pivot_count = 0;
    prefetch_lines(&w->rows, rows, count);
    for (int b = 0; b < count; b++) {
        if (bitset_has(w->rows.held, rows[b]))
            continue;
        line entries = line_of(&w->rows, rows[b]);
        pivots[pivot_count++] = entries.index[pivot_position(w, rows[b], entries)];
        for (int32_t k = 0; k < min_int(entries.length, LONGEST_EQUATION); k++) {
            prefetch_state(&w->cols, entries.index[k]);
            __builtin_prefetch(&w->cost[entries.index[k]]);
        }
    }
    prefetch_lines(&w->cols, pivots, pivot_count);
    for (int b = 0; b < pivot_count; b++) {
        line entries = line_of(&w->cols, pivots[b]);
        for (int32_t k = 0; k < min_int(entries.length, LONGEST_EQUATION); k++)
            prefetch_state(&w->rows, entries.index[k]);
    }
}

/* No pivot of a pass lies in another's equation. So its substitutions can follow all the bounds that it passed on, in
 * one run. */
static void record_substitutions(workspace *w)
{
    const substitution *queued = w->scratch.data;
    for (int64_t k = 0; k < w->scratch.bytes / (int64_t)sizeof *queued; k++)
        record_step(w, &SUBSTITUTION, &queued[k]);
    end_run_of_steps(w);
}

void substitute_columns(workspace *w)
{
    if (rewriting_is_spent(w) || screen(w, &w->rows, PASS_SUBSTITUTION, choose_pivot) == 0)
        return;
    w->scratch.bytes = 0;
    int32_t rows[BATCH], last = 0;
    for (int count; (count = bitset_take_many(w->rows.found, last, BATCH, rows)) > 0; last = rows[count - 1]) {
        prefetch_substitutions(w, rows, count);
        for (int b = 0; b < count; b++)
            if (!try_substitution(w, rows[b]))
                bitset_add(w->rows.pending[PASS_SUBSTITUTION], rows[b]);
    }
    record_substitutions(w);
    apply_additions(w);
    bitset_clear(w->cols.held);
}
