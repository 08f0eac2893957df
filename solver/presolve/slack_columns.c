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

static const step_type SLACK_COLUMN = {sizeof(slack_column), undo_primal, undo_dual, .carry = carry,
                                       .independent = true};

/* A column with a cost presses its row against one bound. */
static slack_column plan_slack(const workspace *w, int32_t row, line entries, int32_t k)
{
    int32_t col = entries.index[k];
    slack_column s = {
        row, col, version_of(&w->rows, row), entries.value[k], bounds_of(&w->rows, row), term_range(w, entries, k)};
    if (w->cost[col] != 0) {
        double pressed = w->cost[col] / s.coefficient > 0 ? s.row_bounds.lower : s.row_bounds.upper;
        s.row_bounds = (interval){pressed, pressed};
        s.term = WHOLE_LINE;
    }
    return s;
}

/* The position in each row of the slack that the screening chose. */
static int32_t *choices(const workspace *w)
{
    return w->scratch.data;
}

/* Prefers a column that frees the row, then a large entry. One a pass keeps postsolve linear. */
static int choose_slack(const workspace *w, int32_t row)
{
    line entries = line_of(&w->rows, row);
    activity a = {{0, 0, 0}, {0, 0, 0}};
    bool has_activity = false;
    double largest = largest_entry(entries, &w->cols), best_merit = -1;
    for (int32_t k = 0; k < entries.length; k++) {
        int32_t col = entries.index[k];
        if (w->cols.count[col] != 1 || !is_linear(w, col))
            continue;
        slack_column s = plan_slack(w, row, entries, k);
        double pivot = fabs(s.coefficient) / largest, merit = contains(widened_bounds(&s), WHOLE_LINE) + pivot;
        if (w->cost[col] != 0) {
            if (pivot < SMALLEST_PIVOT || isinf(s.row_bounds.lower))
                continue;
            a = has_activity ? a : activity_of(w, entries);
            has_activity = true;
            interval term = term_range(w, entries, k);
            if (!contains(term, room_for_term(a, s.row_bounds, term)))
                continue;
        }
        if (merit > best_merit) {
            best_merit = merit;
            choices(w)[row] = k;
        }
    }
    return best_merit >= 0;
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

/* A slack lies in no other row, so no removal of one bears on the choice of another. */
void remove_slack_columns(workspace *w)
{
    if (!take_scratch(w, ((int64_t)w->rows.size + 1) * (int64_t)sizeof(int32_t)) ||
        screen(w, &w->rows, PASS_SLACKS, choose_slack) == 0)
        return;
    int32_t rows[BATCH], cols[BATCH], last = 0;
    for (int count; (count = bitset_take_many(w->rows.found, last, BATCH, rows)) > 0; last = rows[count - 1]) {
        slack_column planned[BATCH];
        prefetch_lines(&w->rows, rows, count);
        for (int b = 0; b < count; b++) {
            planned[b] = plan_slack(w, rows[b], line_of(&w->rows, rows[b]), choices(w)[rows[b]]);
            cols[b] = planned[b].col;
        }
        prefetch_lines(&w->cols, cols, count);
        for (int b = 0; b < count; b++)
            remove_slack(w, &planned[b]);
    }
    end_run_of_steps(w);
}
