/* The range of a row's value over its columns' bounds. */
#ifndef CANTLE_SOLVER_PRESOLVE_ACTIVITY_H
#define CANTLE_SOLVER_PRESOLVE_ACTIVITY_H

#include "solver/presolve/workspace.h"

/* One end of the range. Its largest term is kept apart: taking that out of a sum would leave little of the others. */
typedef struct {
    double largest, others; /* of the finite terms */
    int32_t infinite_terms;
} extreme;

typedef struct {
    extreme least, most;
} activity;

static inline void extreme_add(extreme *e, double term)
{
    if (isinf(term)) {
        e->infinite_terms++;
        return;
    }
    bool leads = fabs(term) > fabs(e->largest);
    e->others += leads ? e->largest : term;
    e->largest = leads ? term : e->largest;
}

static inline interval term_range(const workspace *w, line entries, int32_t k)
{
    return interval_times(bounds_of(&w->cols, entries.index[k]), entries.value[k]);
}

static inline activity activity_of(const workspace *w, line entries)
{
    activity a = {{0, 0, 0}, {0, 0, 0}};
    for (int32_t k = 0; k < entries.length; k++) {
        interval term = term_range(w, entries, k);
        extreme_add(&a.least, term.lower);
        extreme_add(&a.most, term.upper);
    }
    return a;
}

/* The end without one of its terms; `infinity` where another term is infinite. */
static inline double extreme_without(extreme e, double term, double infinity)
{
    if (e.infinite_terms > (isinf(term) ? 1 : 0))
        return infinity;
    return term == e.largest ? e.others : e.others - (isinf(term) ? 0 : term) + e.largest;
}

/* The range that a row's bounds and its other terms leave to one term. */
static inline interval room_for_term(activity a, interval row_bounds, interval term)
{
    return (interval){row_bounds.lower - extreme_without(a.most, term.upper, INFINITY),
                      row_bounds.upper - extreme_without(a.least, term.lower, -INFINITY)};
}

static inline double largest_entry(line entries, const axis *across)
{
    double largest = 0;
    FOR_LIVE (k, entries, across)
        largest = greater(largest, fabs(entries.value[k]));
    return largest;
}

#endif
