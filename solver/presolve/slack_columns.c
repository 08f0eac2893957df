/* A singleton column is its row's slack: its range widens the row's bounds and its cost moves to the row's other
 * columns. If the row implies its bounds, the row is then free and goes too. */
#include "solver/presolve/activity.h"
#include "solver/presolve/reductions.h"
#include "solver/presolve/screen.h"
#include "solver/presolve/steps.h"

/* A cost moves only through an entry that is at least this share of its row's largest. */
#define SMALLEST_PIVOT 1e-3

typedef struct {
    int32_t row, col, row_version;
    double coefficient;
    interval row_bounds; /* before the step; a point if the column has a cost */
    interval term;       /* the range of coefficient times x, without the ends that the row implies */
} slack_column;

static interval widened_bounds(const slack_column *s)
{
    return interval_plus(s->row_bounds, interval_times(s->term, -1));
}

static void undo_primal(const void *step, const recovery *to)
{
    const slack_column *s = step;
    double others = line_dot(line_version(&to->w->rows, s->row, s->row_version), to->x);
    interval term = bounds_for(to, s->term), needed = interval_shifted(bounds_for(to, s->row_bounds), -others);
    to->x[s->col] = nearest_in(term, nearest_in(needed, nearest_in(term, 0))) / s->coefficient;
}

static void undo_dual(const void *step, const recovery *to)
{
    const slack_column *s = step;
    to->r[s->col] = -s->coefficient * to->y[s->row];
    to->y[s->row] += constant_for(to, to->w->cost[s->col]) / s->coefficient;
}

static void carry(const void *step, const workspace *w, const lp_point *point)
{
    const slack_column *s = step;
    double shifted = point->y[s->row] - w->cost[s->col] / s->coefficient;
    point->y[s->row] = nearest_in(allowed_signs(widened_bounds(s)), shifted);
}

static const step_type SLACK_COLUMN = {sizeof(slack_column), undo_primal, undo_dual, .carry = carry};

/* Completes `s` for a singleton column. False if it cannot go. */
static bool plan_slack(const workspace *w, activity a, slack_column *s)
{
    double price = w->cost[s->col] / s->coefficient;
    interval own = s->term, room = room_for_term(a, s->row_bounds, own);
    bool lower_implied = own.lower == -INFINITY || room.lower >= own.lower;
    bool upper_implied = own.upper == INFINITY || room.upper <= own.upper;
    if (price == 0)
        return true;
    if (!is_point(s->row_bounds)) {
        /* The cost presses the row against a bound, unless the column's own bound can stop it first. */
        double pressed = price > 0 ? s->row_bounds.lower : s->row_bounds.upper;
        if (isinf(pressed) || !(price > 0 ? lower_implied : upper_implied))
            return false;
        s->row_bounds = (interval){pressed, pressed};
    }
    s->term = (interval){lower_implied ? -INFINITY : own.lower, upper_implied ? INFINITY : own.upper};
    return true;
}

/* Prefers a column that frees the row, then one without cost, then a large entry. One a pass keeps postsolve linear. */
static bool choose_slack(const workspace *w, int32_t row, slack_column *best)
{
    line entries = line_of(&w->rows, row);
    activity a = activity_of(w, entries);
    double largest = 0;
    FOR_LIVE (k, entries, &w->cols)
        largest = greater(largest, fabs(entries.value[k]));
    double best_merit = 0;
    for (int32_t k = 0; k < entries.length; k++) {
        int32_t col = entries.index[k];
        if (w->cols.state[col].count != 1)
            continue;
        const line_state *state = &w->rows.state[row];
        slack_column s = {row, col, state->version, entries.value[k], state->bounds, term_range(w, entries, k)};
        double pivot = fabs(s.coefficient) / largest;
        if ((w->cost[col] != 0 && pivot < SMALLEST_PIVOT) || !plan_slack(w, a, &s))
            continue;
        interval widened = widened_bounds(&s);
        double merit = 4 * (isinf(widened.lower) && isinf(widened.upper)) + 2 * (w->cost[col] == 0) + pivot;
        if (merit > best_merit) {
            best_merit = merit;
            *best = s;
        }
    }
    return best_merit > 0;
}

static int judge_host(const workspace *w, int32_t row)
{
    slack_column unused;
    return bitset_has(w->hosts, row) && choose_slack(w, row, &unused);
}

static void remove_slack(workspace *w, const slack_column *s)
{
    record_step(w, &SLACK_COLUMN, s);
    remove_column(w, s->col, 0);
    double price = w->cost[s->col] / s->coefficient;
    if (price != 0) {
        line entries = line_of(&w->rows, s->row);
        FOR_LIVE (k, entries, &w->cols) {
            w->cost[entries.index[k]] = clean_sum(w->cost[entries.index[k]], -price * entries.value[k]);
            bitset_add(w->cols.changed, entries.index[k]);
        }
        w->offset += price * s->row_bounds.lower;
    }
    set_row_bounds(w, s->row, widened_bounds(s));
}

void remove_slack_columns(workspace *w)
{
    screen(w, &w->rows, PASS_SLACKS, judge_host);
    DRAIN (row, w->rows.found) {
        slack_column s;
        if (choose_slack(w, row, &s))
            remove_slack(w, &s);
    }
}
