/* An equation with two entries gives one column in terms of the other, which inherits its bounds, cost and entries. */
#include "solver/presolve/reductions.h"
#include "solver/presolve/rewrite.h"
#include "solver/presolve/screen.h"
#include "solver/presolve/steps.h"

/* The removed column's entry is at least this share of the kept one's, */
#define SMALLEST_PIVOT 1e-2
/* and at most this multiple of it. */
#define LARGEST_PIVOT 1e6

typedef struct {
    int32_t row;
    entry removed, kept;
    double right_side;
    interval inherited; /* the bounds that the kept column got */
} doubleton;

static void undo_primal(const void *step, const recovery *to)
{
    const doubleton *s = step;
    double rest = constant_for(to, s->right_side) - s->kept.value * to->x[s->kept.index];
    to->x[s->removed.index] = rest / s->removed.value;
}

/* The reduced cost stays with the column whose bound it points at. */
static void undo_dual(const void *step, const recovery *to)
{
    const doubleton *s = step;
    double *removed = &to->r[s->removed.index], *kept = &to->r[s->kept.index];
    double moved = rests_on(to, s->kept.index, s->inherited) ? *kept / s->kept.value : 0;
    price_column(to, s->removed.index);
    to->y[s->row] = *removed / s->removed.value + moved;
    *removed = -moved * s->removed.value;
    *kept = moved == 0 ? *kept : 0;
}

static const step_type DOUBLETON = {sizeof(doubleton), undo_primal, undo_dual, NULL, NULL};

static bool can_remove(const workspace *w, entry removed, entry kept)
{
    double pivot = fabs(removed.value / kept.value);
    return pivot >= SMALLEST_PIVOT && pivot <= LARGEST_PIVOT && !bitset_has(w->cols.held, removed.index);
}

/* Removing the shorter column rewrites fewer rows. */
static bool plan_doubleton(const workspace *w, int32_t row, doubleton *s)
{
    line entries = line_of(&w->rows, row);
    int32_t first = next_live(entries, &w->cols, 0), second = next_live(entries, &w->cols, first + 1);
    entry pair[2] = {{entries.index[first], entries.value[first]}, {entries.index[second], entries.value[second]}};
    int removed = w->cols.state[pair[1].index].count < w->cols.state[pair[0].index].count;
    if (!can_remove(w, pair[removed], pair[!removed]))
        removed = !removed;
    *s = (doubleton){row, pair[removed], pair[!removed], w->rows.state[row].bounds.lower, WHOLE_LINE};
    return can_remove(w, s->removed, s->kept);
}

static void substitute(workspace *w, doubleton *s)
{
    int32_t col = s->removed.index, kept = s->kept.index;
    interval rest = interval_shifted(interval_times(w->cols.state[col].bounds, -s->removed.value), s->right_side);
    s->inherited = narrow_column(w, kept, interval_over(rest, s->kept.value));
    record_step(w, &DOUBLETON, s);
    remove_row(w, s->row);

    double slope = -s->kept.value / s->removed.value;
    w->cost[kept] = clean_sum(w->cost[kept], slope * w->cost[col]);
    line entries = line_of(&w->cols, col);
    FOR_LIVE (k, entries, &w->rows)
        add_to_entry(w, entries.index[k], kept, slope * entries.value[k]);
    remove_column(w, col, s->right_side / s->removed.value);
}

static int judge_equation(const workspace *w, int32_t row)
{
    return w->rows.state[row].count == 2 && is_point(w->rows.state[row].bounds);
}

void substitute_doubletons(workspace *w)
{
    if (rewriting_is_spent(w))
        return;
    screen(w, &w->rows, PASS_SUBSTITUTION, judge_equation);
    DRAIN (row, w->rows.found) {
        doubleton s;
        if (bitset_has(w->rows.held, row))
            continue;
        if (plan_doubleton(w, row, &s))
            substitute(w, &s);
        else if (bitset_has(w->cols.held, s.removed.index) || bitset_has(w->cols.held, s.kept.index))
            bitset_add(w->rows.pending[PASS_SUBSTITUTION], row);
    }
    apply_additions(w);
}
