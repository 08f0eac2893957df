/* A singleton column is its row's slack. Without a cost, its range widens the row's bounds. With one, it goes only if
 * the row implies its bounds: the row goes too, and the cost moves to the row's other columns. (A costly slack that
 * kept a bound would turn the row's violation into an error in the objective.) */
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
    interval term;       /* the range of coefficient times x; everything if the column has a cost */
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

/* Completes `s` for a column with a cost, which presses the row against one bound. False if it cannot go. */
static bool plan_free_slack(activity a, double price, slack_column *s)
{
    double pressed = price > 0 ? s->row_bounds.lower : s->row_bounds.upper;
    s->row_bounds = (interval){pressed, pressed};
    if (isinf(pressed) || !contains(s->term, room_for_term(a, s->row_bounds, s->term)))
        return false;
    s->term = WHOLE_LINE;
    return true;
}

/* Prefers a column that frees the row, then a large entry. One a pass keeps postsolve linear. */
static bool choose_slack(const workspace *w, int32_t row, slack_column *best)
{
    line entries = line_of(&w->rows, row);
    activity a = activity_of(w, entries);
    double largest = largest_entry(entries, &w->cols), best_merit = -1;
    for (int32_t k = 0; k < entries.length; k++) {
        int32_t col = entries.index[k];
        if (w->cols.count[col] != 1 || !is_linear(w, col))
            continue;
        slack_column s = {
            row, col, version_of(&w->rows, row), entries.value[k], bounds_of(&w->rows, row), term_range(w, entries, k)};
        double pivot = fabs(s.coefficient) / largest;
        if (w->cost[col] != 0 && (pivot < SMALLEST_PIVOT || !plan_free_slack(a, w->cost[col] / s.coefficient, &s)))
            continue;
        double merit = contains(widened_bounds(&s), WHOLE_LINE) + pivot;
        if (merit > best_merit) {
            best_merit = merit;
            *best = s;
        }
    }
    return best_merit >= 0;
}

static int judge_host(const workspace *w, int32_t row)
{
    slack_column unused;
    return choose_slack(w, row, &unused);
}

static void remove_slack(workspace *w, const slack_column *s)
{
    record_step(w, &SLACK_COLUMN, s);
    remove_column(w, s->col, 0);
    bitset_add(w->rows.altered, s->row);
    double price = w->cost[s->col] / s->coefficient;
    if (price != 0) {
        line entries = line_of(&w->rows, s->row);
        FOR_LIVE (k, entries, &w->cols) {
            add_to_cost(w, entries.index[k], -price * entries.value[k]);
            bitset_add(w->cols.changed, entries.index[k]);
        }
        w->offset += price * s->row_bounds.lower;
    }
    if (contains(widened_bounds(s), WHOLE_LINE))
        remove_row(w, s->row);
    else
        set_row_bounds(w, s->row, widened_bounds(s));
}

void remove_slack_columns(workspace *w)
{
    screen(w, &w->rows, PASS_SLACKS, judge_host);
    DRAIN (row, w->rows.found) {
        slack_column s = {0};
        if (choose_slack(w, row, &s))
            remove_slack(w, &s);
    }
}
