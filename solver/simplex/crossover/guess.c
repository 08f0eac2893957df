/* Makes the caller's point complementary, and offers the basis the variables that are off their bounds. */
#include "solver/simplex/crossover/crossover.h"

#include "solver/simplex/accuracy/accuracy.h"
#include "solver/simplex/exponents.h"
#include "solver/simplex/phases.h"
#include "solver/simplex/pivoting.h"

#include <float.h>

/* An exact point's noise: in scaled units, and as a share of a line's terms. */
#define POINT_NOISE 1e-13
#define POINT_ROUNDING 1e-11

int32_t order_variables(simplex *s, double (*key)(const simplex *s, int32_t j))
{
    int32_t next[EXPONENT_CLASSES + 1] = {0};
    double *keys = s->direction;
    for (int32_t j = 0; j < s->variables; j++) {
        keys[j] = key(s, j);
        next[exponent_class(keys[j]) + 1] += keys[j] > 0;
    }
    for (int k = 0; k < EXPONENT_CLASSES; k++)
        next[k + 1] += next[k];
    for (int32_t j = 0; j < s->variables; j++)
        if (keys[j] > 0)
            s->order[next[exponent_class(keys[j])]++] = j;
    s->meter.work += 8 * (int64_t)s->variables;
    return next[EXPONENT_CLASSES];
}

static double finite_or_zero(double value)
{
    return fabs(value) < 1e100 ? value : 0;
}

static double snapped_to_bound(const simplex *s, int32_t j, double value, double terms)
{
    double noise = POINT_NOISE + POINT_ROUNDING * terms;
    return value <= s->given.lower[j] + noise   ? s->given.lower[j]
           : value >= s->given.upper[j] - noise ? s->given.upper[j]
                                                : value;
}

static void load_values(simplex *s, const double *x)
{
    for (int32_t j = 0; j < s->cols; j++) {
        double value = finite_or_zero(x[j] / (s->scale[j] * s->value_unit));
        s->value[j] = snapped_to_bound(s, j, value, fabs(value));
    }
    for (int32_t row = 0, j = s->cols; row < s->rows; row++, j++) {
        s->value[j] = 0; /* which leaves the row's logical out of the sum */
        double terms = 0, activity = csr_product_and_terms(&s->by_row, row, s->value, &terms);
        s->value[j] = snapped_to_bound(s, j, activity, terms);
    }
}

static void load_reduced_costs(simplex *s, const double *y)
{
    for (int32_t row = 0; row < s->rows; row++)
        s->y[row] = finite_or_zero(y[row] * (s->scale[s->cols + row] / s->cost_unit));
    for (int32_t j = 0; j < s->variables; j++) {
        double terms = fabs(s->given.cost[j]),
               reduced = s->given.cost[j] - csr_product_and_terms(&s->by_col, j, s->y, &terms);
        s->reduced[j] = fabs(reduced) > POINT_NOISE + POINT_ROUNDING * terms ? reduced : 0;
    }
}

/* Of the distance to the bound that the reduced cost points at, and the reduced cost, the smaller becomes 0. */
static void make_complementary(simplex *s, int32_t j)
{
    double bound = s->reduced[j] > 0 ? s->given.lower[j] : s->given.upper[j];
    if (fabs(s->value[j] - bound) < fabs(s->reduced[j]))
        s->value[j] = bound;
    else
        s->reduced[j] = 0;
    s->moves[j] = s->value[j] == s->given.lower[j] ? MAY_RISE : s->value[j] == s->given.upper[j] ? MAY_FALL : 0;
}

/* Free variables come first, and then those farthest from a bound. */
static double nearness_to_bound(const simplex *s, int32_t j)
{
    double distance = smaller(s->value[j] - s->now.lower[j], s->now.upper[j] - s->value[j]);
    return distance > 0 ? larger(1 / distance, DBL_MIN) : 0;
}

void simplex_start_from_point(simplex *s, const lp_point *point)
{
    begin_solve(s, COMPLETING_GUESS);
    load_values(s, point->x);
    load_reduced_costs(s, point->y);
    for (int32_t j = 0; j < s->variables; j++)
        make_complementary(s, j);
    heed_far_bounds_in_use(s);
    for (int32_t j = 0; j < s->variables; j++) {
        rest_at(s, j, s->value[j]);
        s->reduced[j] = s->moves[j] == MAY_DO_BOTH ? 0 : s->reduced[j];
        s->primal_tolerance[j] = s->dual_tolerance[j] = QUICK_TOLERANCE;
    }
    int32_t count = order_variables(s, nearness_to_bound);
    offer_basis(s, s->order, count, CROSSOVER_RULE);
    s->meter.work += 4 * csr_nnz(&s->by_col) + 30 * (int64_t)s->variables;
}
