/* Columns whose best value is plain. */
#include "solver/presolve/reductions.h"
#include "solver/presolve/screen.h"
#include "solver/presolve/steps.h"

/* A column without cost may go to its bound in any units. One past this is likely to stand for none, and would make an
 * answer that nobody expects, so the column stays. */
#define FARTHEST_FREE_MOVE 1e9

typedef struct {
    int32_t col;
    double value;
} fixed_column;

/* A row that a column without cost can always satisfy, by moving towards an infinite bound. */
typedef struct {
    int32_t row, col;
    double coefficient;
    interval bounds;
} relieved_row;

enum { UNSETTLED, FIXED, WANTS_LOWER, WANTS_UPPER, SINGLETON };

static void restore_value(const void *step, const recovery *to)
{
    const fixed_column *s = step;
    to->x[s->col] = constant_for(to, s->value);
}

static void restore_price(const void *step, const recovery *to)
{
    const fixed_column *s = step;
    price_column(to, s->col);
    if (to->ray || is_linear(to->w, s->col))
        return;
    to->x[s->col] = s->value;
    to->r[s->col] += csr_row_product(&to->w->quadratic, s->col, to->x);
}

static void fix_at_best_value(workspace *w, int32_t col)
{
    interval bounds = bounds_of(&w->cols, col);
    double best = w->cost[col] == 0 ? 0 : copysign(INFINITY, -w->cost[col]);
    double value =
        nearest_in(bounds, is_linear(w, col) ? best : -w->cost[col] / quadratic_entry(&w->quadratic, col, col));
    if (isinf(value))
        declare_no_solution(w);
    fix_column(w, col, isinf(value) ? 0 : value);
}

static void redo_fix(const void *step, workspace *w)
{
    fix_at_best_value(w, ((const fixed_column *)step)->col);
}

static void satisfy_row(const void *step, const recovery *to)
{
    const relieved_row *s = step;
    double activity = line_dot(line_of(&to->w->rows, s->row), to->x);
    to->x[s->col] += (nearest_in(bounds_for(to, s->bounds), activity) - activity) / s->coefficient;
}

static const step_type FIXED_COLUMN = {sizeof(fixed_column), restore_value, restore_price, .redo = redo_fix,
                                       .independent = true};
static const step_type RELIEVED_ROW = {sizeof(relieved_row), .undo_primal = satisfy_row};

void fix_column(workspace *w, int32_t col, double value)
{
    record_step(w, &FIXED_COLUMN, &(fixed_column){col, value});
    remove_column(w, col, value);
}

static void remove_with_its_rows(workspace *w, int32_t col)
{
    line entries = line_of(&w->cols, col);
    FOR_LIVE (k, entries, &w->rows) {
        int32_t row = entries.index[k];
        record_step(w, &RELIEVED_ROW, &(relieved_row){row, col, entries.value[k], bounds_of(&w->rows, row)});
        remove_row(w, row);
    }
    fix_at_best_value(w, col);
}

static void push_to(workspace *w, int32_t col, double bound)
{
    if (w->cost[col] != 0)
        fix_at_best_value(w, col);
    else if (isinf(bound))
        remove_with_its_rows(w, col);
    else if (fabs(bound) <= FARTHEST_FREE_MOVE)
        fix_column(w, col, bound);
}

static bool is_coupled(const workspace *w, int32_t col)
{
    const csr *q = &w->quadratic;
    for (int64_t k = q->start[col]; k < q->start[col + 1]; k++)
        if (q->index[k] != col && is_live(&w->cols, q->index[k]))
            return true;
    return false;
}

static int judge_column(const workspace *w, int32_t col)
{
    int32_t count = w->cols.count[col];
    bool fixed = is_point(bounds_of(&w->cols, col));
    if (!is_linear(w, col))
        return (!w->reusable && fixed) || (count == 0 && !is_coupled(w, col)) ? FIXED : UNSETTLED;
    if (count == 0)
        return FIXED;
    if (w->reusable)
        return UNSETTLED;
    if (fixed)
        return FIXED;
    bool may_fall = w->cost[col] >= 0, may_rise = w->cost[col] <= 0;
    line entries = line_of(&w->cols, col);
    for (int32_t k = 0; k < entries.length && (may_fall || may_rise); k++) {
        if (count < entries.length && !is_live(&w->rows, entries.index[k]))
            continue;
        interval room = interval_times(bounds_of(&w->rows, entries.index[k]), entries.value[k]);
        may_fall &= room.lower == -INFINITY;
        may_rise &= room.upper == INFINITY;
    }
    if (may_fall || may_rise)
        return may_fall ? WANTS_LOWER : WANTS_UPPER;
    return count == 1 ? SINGLETON : UNSETTLED;
}

/* Leaves the column to remove_slack_columns. */
static void announce_singleton(workspace *w, int32_t col)
{
    if (w->cols.count[col] != 1)
        return;
    int32_t row = first_entry(line_of(&w->cols, col), &w->rows).index;
    bitset_add(w->hosts, row);
    bitset_add(w->rows.pending[PASS_SLACKS], row);
}

void remove_settled_columns(workspace *w)
{
    screen(w, &w->cols, PASS_BOUNDS, judge_column);
    DRAIN (col, w->cols.found) {
        int verdict = w->cols.verdict[col];
        if (verdict == SINGLETON)
            announce_singleton(w, col);
        else if (verdict == FIXED || w->cols.count[col] == 0)
            fix_at_best_value(w, col);
        else
            push_to(w, col, verdict == WANTS_LOWER ? bounds_of(&w->cols, col).lower : bounds_of(&w->cols, col).upper);
    }
}
