/* Closed intervals whose ends may be infinite. */
#ifndef CANTLE_SOLVER_PRESOLVE_INTERVAL_H
#define CANTLE_SOLVER_PRESOLVE_INTERVAL_H

#include <math.h>
#include <stdbool.h>

/* The share of a sum's terms that rounding can explain. Reductions allow no more, so they hold at any tolerance. */
#define ROUNDING 1e-12
/* A violation past this share of the numbers that it came from makes the LP infeasible. A smaller one is left in the
 * answer. */
#define INFEASIBLE 1e-9

typedef struct {
    double lower, upper;
} interval;

#define WHOLE_LINE ((interval){-INFINITY, INFINITY})

/* Unlike fmin and fmax, these are one instruction. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

/* A sum that is exactly zero where its terms cancel. */
static inline double clean_sum(double a, double b)
{
    return fabs(a + b) < ROUNDING * fabs(a) ? 0 : a + b;
}

/* `terms` is the size of what has been added into either. */
static inline bool exceeds(double value, double limit, double terms)
{
    return value - limit > INFEASIBLE * (terms + fabs(limit));
}

static inline bool is_point(interval v)
{
    return v.lower == v.upper;
}

static inline bool contains(interval outer, interval inner)
{
    return outer.lower <= inner.lower && inner.upper <= outer.upper;
}

static inline double nearest_in(interval v, double value)
{
    return lesser(greater(value, v.lower), v.upper);
}

static inline interval interval_times(interval v, double factor)
{
    double a = v.lower * factor, b = v.upper * factor;
    return (interval){lesser(a, b), greater(a, b)};
}

static inline interval interval_over(interval v, double divisor)
{
    double a = v.lower / divisor, b = v.upper / divisor;
    return (interval){lesser(a, b), greater(a, b)};
}

static inline interval interval_plus(interval a, interval b)
{
    return (interval){clean_sum(a.lower, b.lower), clean_sum(a.upper, b.upper)};
}

static inline interval interval_shifted(interval v, double shift)
{
    return interval_plus(v, (interval){shift, shift});
}

/* Whether limits leave no room within the bounds, or have overflowed. `terms` is as for exceeds. */
static inline bool conflicts(interval bounds, interval limits, double terms)
{
    return !(limits.lower < INFINITY && limits.upper > -INFINITY) || exceeds(limits.lower, bounds.upper, terms) ||
           exceeds(-limits.upper, -bounds.lower, terms);
}

/* For limits that do not conflict. Returns the ends that moved, and infinity for the others. */
static inline interval intersect(interval *bounds, interval limits)
{
    interval old = *bounds, moved = WHOLE_LINE;
    if (clean_sum(limits.lower, -old.lower) > 0)
        moved.lower = bounds->lower = lesser(limits.lower, old.upper);
    if (clean_sum(limits.upper, -old.upper) < 0)
        moved.upper = bounds->upper = greater(limits.upper, bounds->lower);
    if (clean_sum(bounds->upper, -bounds->lower) == 0)
        bounds->lower = bounds->upper = moved.lower > -INFINITY ? bounds->upper : bounds->lower;
    return moved;
}

/* The values that a multiplier of these bounds may take. */
static inline interval allowed_signs(interval bounds)
{
    return (interval){bounds.upper < INFINITY ? -INFINITY : 0, bounds.lower > -INFINITY ? INFINITY : 0};
}

#endif
