/* Rows that the columns' bounds alone decide. */
#include "solver/presolve/activity.h"
#include "solver/presolve/magnification.h"
#include "solver/presolve/reductions.h"
#include "solver/presolve/screen.h"
#include "solver/presolve/steps.h"

/* Rounding in terms of up to so many times the costs' norm is under 1e-10 of it. */
#define MODERATE_TERMS 1e6
/* A sum that has a term so many times larger keeps no trace of the moderate ones. */
#define SWAMPING 0x1p64

enum { STEEP_BITS = 16 };

/* A row that holds only with every column at a bound. */
typedef struct {
    int32_t row;
    bool harmless; /* see magnification.h */
    double sign;   /* of its multiplier */
} forcing_row;

/* A ranged row that lost a bound which it could not cross. */
typedef struct {
    int32_t row;
    interval bounds;
} opened_row;

enum {
    UNSETTLED,
    LOWER_IS_IDLE = 1,
    UPPER_IS_IDLE = 2,
    REDUNDANT = LOWER_IS_IDLE | UPPER_IS_IDLE,
    FORCED_TO_LOWER,
    FORCED_TO_UPPER,
    UNSATISFIABLE
};

/* By how much a reduced cost must clear zero for rounding not to change its sign. */
static double margin_for(const recovery *to, int32_t col)
{
    line entries = line_of(&to->w->cols, col);
    double terms = 0;
    for (int32_t k = 0; k < entries.length; k++)
        terms += fabs(entries.value[k] * to->y[entries.index[k]]);
    return terms > MODERATE_TERMS * to->cost_scale ? ROUNDING * terms : 0;
}

/* Whoever checks the answer sums c - A'y in an order of their own, and the last bit of a huge sum is far above any
 * tolerance. So a multiplier that is not moderate swamps those that are, and has so few bits that its like add up
 * exactly wherever the entries have few too. */
static double steep_size(const recovery *to, line entries, double size)
{
    double moderate = MODERATE_TERMS * to->cost_scale, smallest = INFINITY, largest = 0;
    for (int32_t k = 0; k < entries.length; k++) {
        smallest = lesser(smallest, fabs(entries.value[k]));
        largest = greater(largest, fabs(entries.value[k]));
    }
    if (size * largest <= moderate)
        return size;
    int exponent = 0;
    double fraction = frexp(greater(size, SWAMPING * moderate / smallest), &exponent);
    return ldexp(ceil(ldexp(fraction, STEEP_BITS)), exponent - STEEP_BITS);
}

/* The least multiplier that gives every reduced cost the sign of its column's bound, or more in a steep chain. */
static void price_forcing_row(const void *step, const recovery *to)
{
    const forcing_row *s = step;
    line entries = line_of(&to->w->rows, s->row);
    bool steep = s->harmless && to->w->has_steep_chain && !to->ray;
    double size = 0;
    for (int32_t k = 0; k < entries.length; k++) {
        double margin = steep ? margin_for(to, entries.index[k]) / fabs(entries.value[k]) : 0;
        size = greater(s->sign * to->r[entries.index[k]] / entries.value[k] + margin, size); /* passes over NaN */
    }
    to->y[s->row] = s->sign * (steep ? steep_size(to, entries, size) : size);
    for (int32_t k = 0; k < entries.length; k++)
        to->r[entries.index[k]] -= entries.value[k] * to->y[s->row];
}

static void drop_idle_multiplier(const void *step, const workspace *w, const lp_point *point)
{
    (void)w;
    const opened_row *s = step;
    point->y[s->row] = nearest_in(allowed_signs(s->bounds), point->y[s->row]);
}

static const step_type FORCING_ROW = {sizeof(forcing_row), .undo_dual = price_forcing_row};
static const step_type OPENED_ROW = {sizeof(opened_row), .carry = drop_idle_multiplier};

static int judge_row(const workspace *w, int32_t row)
{
    line entries = line_of(&w->rows, row);
    interval bounds = bounds_of(&w->rows, row), range = {0, 0}, noise = {0, 0};
    for (int32_t k = 0; k < entries.length && !contains(range, WHOLE_LINE); k++) {
        interval term = term_range(w, entries, k);
        range = (interval){range.lower + term.lower, range.upper + term.upper};
        noise = (interval){noise.lower + fabs(term.lower), noise.upper + fabs(term.upper)};
    }
    /* An infinite end gives NaN here, which fails every test below. */
    double least = range.lower + ROUNDING * noise.lower, most = range.upper - ROUNDING * noise.upper;
    int idle = (bounds.lower == -INFINITY || least >= bounds.lower ? LOWER_IS_IDLE : 0) |
               (bounds.upper == INFINITY || most <= bounds.upper ? UPPER_IS_IDLE : 0);
    if (idle == REDUNDANT)
        return REDUNDANT;
    if (least >= bounds.upper)
        return exceeds(range.lower, bounds.upper, noise.lower + shift_of(w, row)) ? UNSATISFIABLE : FORCED_TO_UPPER;
    if (most <= bounds.lower)
        return exceeds(-range.upper, -bounds.lower, noise.upper + shift_of(w, row)) ? UNSATISFIABLE : FORCED_TO_LOWER;
    return isfinite(bounds.lower) && isfinite(bounds.upper) ? idle : UNSETTLED;
}

void force_row(workspace *w, int32_t row, double sign)
{
    permission given = may_bound_columns(w, row, sign);
    if (given == MAY_NOT_BOUND)
        return;
    record_step(w, &FORCING_ROW, &(forcing_row){row, given == MAY_BOUND_HARMLESSLY, sign});
    remove_row(w, row);
    line entries = line_of(&w->rows, row);
    FOR_LIVE (k, entries, &w->cols) {
        interval bounds = bounds_of(&w->cols, entries.index[k]);
        fix_column(w, entries.index[k], sign * entries.value[k] > 0 ? bounds.upper : bounds.lower);
    }
}

static void open_row(workspace *w, int32_t row, int idle)
{
    interval bounds = bounds_of(&w->rows, row);
    bounds = idle == LOWER_IS_IDLE ? (interval){-INFINITY, bounds.upper} : (interval){bounds.lower, INFINITY};
    record_step(w, &OPENED_ROW, &(opened_row){row, bounds});
    set_row_bounds(w, row, bounds);
}

void remove_settled_rows(workspace *w)
{
    screen(w, &w->rows, PASS_BOUNDS, judge_row);
    DRAIN (row, w->rows.found) {
        /* Only redundancy is sure to outlast the fixing of columns by earlier rows. */
        int verdict = w->rows.verdict[row] == REDUNDANT ? REDUNDANT : judge_row(w, row);
        if (verdict == REDUNDANT)
            remove_row(w, row);
        else if (verdict == FORCED_TO_LOWER || verdict == FORCED_TO_UPPER)
            force_row(w, row, verdict == FORCED_TO_LOWER ? 1 : -1);
        else if (verdict == UNSATISFIABLE)
            declare_no_solution(w);
        else if (verdict != UNSETTLED)
            open_row(w, row, verdict);
    }
}
