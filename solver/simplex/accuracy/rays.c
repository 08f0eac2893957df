#include "solver/simplex/accuracy/accuracy.h"

#include "solver/simplex/phases.h"
#include "solver/simplex/pivoting.h"

#include <float.h>

enum { FREE_CONCESSIONS = 100, VARIABLES_PER_CONCESSION = 10 };

/* A line gives way only if it can take this share of what the roomiest one can. */
#define LEAST_PART 0.01

typedef struct {
    double gain, terms;
} ray_gain;

static void add_term(ray_gain *sum, double term)
{
    sum->gain += term;
    sum->terms += fabs(term);
}

static void orient(simplex *s, double sign)
{
    for (int32_t j = 0; j < s->variables; j++)
        s->direction[j] *= sign;
    s->meter.work += 4 * (int64_t)s->variables;
}

static bool is_proof(simplex *s, ray_gain sum)
{
    if (!(sum.gain > LEAST_GAIN * sum.terms))
        return false;
    memcpy(s->ray, s->direction, (size_t)s->variables * sizeof *s->ray);
    return true;
}

/* Only refined values can tell what a ray without gain means. */
static bool needs_precise_values(simplex *s)
{
    if (s->control.rigour != QUICK)
        return false;
    s->control.rigour = PRECISE;
    enter_stage(s, CHOOSING);
    return true;
}

static void note_concession(simplex *s)
{
    s->is_fresh = false;
    if (++s->control.concessions > FREE_CONCESSIONS + s->variables / VARIABLES_PER_CONCESSION)
        finish(s, SIMPLEX_FAILED);
}

/* `change` is at least a few units in the last place, so that it is not lost. */
static double moved(double number, double change)
{
    return number + copysign(larger(fabs(change), 2 * DBL_EPSILON * fabs(number)), change);
}

static ray_gain gain_of_dual_ray(const simplex *s)
{
    ray_gain sum = {0};
    for (int32_t j = 0; j < s->variables; j++)
        if (s->direction[j] != 0)
            add_term(&sum, s->direction[j] * (s->direction[j] > 0 ? s->given.lower[j] : s->given.upper[j]));
    return sum;
}

/* Turns what each of the variables from `first` to before `end` may be off by, in s->ceiling, into its part of the
 * shortfall. Those that could take little take none, since a later basis may leave their lines no terms at all. */
static void share_out(simplex *s, int32_t first, int32_t end, double shortfall)
{
    double largest = 0, room = 0, *part = s->ceiling;
    for (int32_t j = first; j < end; j++)
        largest = larger(fabs(s->direction[j]) * part[j], largest);
    for (int32_t j = first; j < end; j++) {
        part[j] = fabs(s->direction[j]) * part[j] > LEAST_PART * largest ? part[j] : 0;
        room += fabs(s->direction[j]) * part[j];
    }
    for (int32_t j = first; room > 0 && j < end; j++)
        part[j] *= shortfall / room;
}

static void loosen_rows(simplex *s, double shortfall)
{
    for (int32_t row = 0; row < s->rows; row++)
        s->ceiling[s->cols + row] = row_allowance(s, row, s->row_errors.terms[row]);
    share_out(s, s->cols, s->variables, shortfall);
    for (int32_t j = s->cols; j < s->variables; j++) {
        if (s->ceiling[j] == 0)
            continue;
        bool upper = s->direction[j] < 0;
        if (upper)
            s->now.upper[j] = s->given.upper[j] = moved(s->given.upper[j], s->ceiling[j]);
        else
            s->now.lower[j] = s->given.lower[j] = moved(s->given.lower[j], -s->ceiling[j]);
        if (s->slot_of[j] < 0)
            rest_on_bound(s, j, upper);
    }
}

bool follow_dual_ray(simplex *s, double sign, double shortfall)
{
    csr columns = s->by_col;
    columns.rows = s->cols;
    if (!fit_ray(s, columns, -1, s->direction, s->direction + s->cols))
        return false;
    orient(s, sign);
    if (is_proof(s, gain_of_dual_ray(s))) {
        finish(s, SIMPLEX_INFEASIBLE);
    } else if (!needs_precise_values(s)) {
        loosen_rows(s, shortfall);
        note_concession(s);
    }
    return true;
}

static ray_gain gain_of_primal_ray(const simplex *s)
{
    ray_gain sum = {0};
    for (int32_t j = 0; j < s->cols; j++)
        add_term(&sum, -s->given.cost[j] * s->direction[j]);
    return sum;
}

static void raise_costs(simplex *s, double shortfall)
{
    refresh_reduced_costs(s);
    for (int32_t j = 0; j < s->cols; j++)
        s->ceiling[j] = column_allowance(s, j, s->column_errors.terms[j]);
    share_out(s, 0, s->cols, shortfall);
    for (int32_t j = 0; j < s->cols; j++)
        if (s->ceiling[j] > 0)
            s->now.cost[j] = s->given.cost[j] = moved(s->given.cost[j], copysign(s->ceiling[j], s->direction[j]));
}

static bool meets_far_bound(const simplex *s)
{
    for (int32_t j = 0; j < s->variables; j++)
        if (s->direction[j] != 0 && !isinf(s->direction[j] > 0 ? s->given.upper[j] : s->given.lower[j]))
            return true;
    return false;
}

/* The LP is unbounded only if it is feasible, which is all that is then left to find out. */
bool follow_primal_ray(simplex *s, double sign, double shortfall)
{
    if (!fit_ray(s, s->by_row, 1, s->direction + s->cols, s->direction))
        return false;
    orient(s, sign);
    if (meets_far_bound(s)) {
        if (!needs_precise_values(s)) /* of feasibility, while the values are still small enough to show it */
            heed_far_bounds(s);
    } else if (is_proof(s, gain_of_primal_ray(s))) {
        s->control.has_primal_ray = true;
        enter_stage(s, CHOOSING);
    } else if (!needs_precise_values(s)) {
        raise_costs(s, shortfall);
        note_concession(s);
    }
    return true;
}
