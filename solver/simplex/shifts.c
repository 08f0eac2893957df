#include "solver/simplex/phases.h"

#include "core/base/random.h"
#include "solver/simplex/pivoting.h"

/* In the first rounds. A perturbation no larger than the tolerance would vanish in the ratio test, and break no tie. */
#define PERTURBATION_IN_TOLERANCES 20
#define PERTURBATION_SHARE 5e-7
/* In the first phase, so that free variables soon become basic. */
#define FREE_RANGE 1000

void restore_costs(simplex *s)
{
    for (int32_t j = 0; j < s->variables; j++)
        s->now.cost[j] = s->control.has_primal_ray ? 0 : s->given.cost[j];
    s->meter.work += s->variables;
}

void copy_given_bounds(simplex *s)
{
    double far = s->control.far_bound;
    for (int32_t j = 0; j < s->variables; j++) {
        double lower = s->given.lower[j], upper = s->given.upper[j];
        s->now.lower[j] = lower < -far && upper > lower / 2 ? -INFINITY : lower;
        s->now.upper[j] = upper > far && lower < upper / 2 ? INFINITY : upper;
    }
    s->meter.work += 2 * (int64_t)s->variables;
}

void restore_bounds(simplex *s)
{
    copy_given_bounds(s);
    for (int32_t j = 0; j < s->variables; j++) {
        if (s->moves[j] == MAY_DO_BOTH)
            rest_at(s, j, s->value[j]);
        else if (s->slot_of[j] < 0)
            rest_on_bound(s, j, s->moves[j] ? s->moves[j] == MAY_FALL : s->reduced[j] < 0);
    }
    s->meter.work += 5 * (int64_t)s->variables;
}

void set_phase_one_bounds(simplex *s)
{
    for (int32_t j = 0; j < s->variables; j++) {
        bool may_fall = isinf(s->now.lower[j]), may_rise = isinf(s->now.upper[j]);
        double range = may_fall && may_rise ? FREE_RANGE : 1;
        s->now.lower[j] = may_fall ? -range : 0;
        s->now.upper[j] = may_rise ? range : 0;
        if (s->slot_of[j] < 0)
            rest_on_bound(s, j, s->reduced[j] < 0);
    }
    s->meter.work += 6 * (int64_t)s->variables;
}

int32_t flip_to_dual_feasibility(simplex *s)
{
    int32_t others = 0;
    for (int32_t j = 0; j < s->variables; j++) {
        if (dual_violation(s, j) <= s->dual_tolerance[j])
            continue;
        if (fabs((s->reduced[j] < 0 ? s->now.upper[j] : s->now.lower[j]) - s->value[j]) < FAR_BOUND)
            rest_on_bound(s, j, s->reduced[j] < 0);
        else
            others++;
    }
    s->meter.work += 2 * (int64_t)s->variables;
    return others;
}

static double perturbation(simplex *s, double tolerance, double size)
{
    double quick = PERTURBATION_IN_TOLERANCES * tolerance + PERTURBATION_SHARE * fabs(size);
    return (s->control.rigour == QUICK ? quick : tolerance) * random_between(&s->random, 1, 2);
}

static void perturb_cost(simplex *s, int32_t j)
{
    if (s->moves[j] != MAY_RISE && s->moves[j] != MAY_FALL)
        return;
    double change = perturbation(s, s->dual_tolerance[j], s->given.cost[j]) * (s->moves[j] == MAY_RISE ? 1 : -1);
    s->now.cost[j] += change;
    s->reduced[j] += change;
}

void shift_cost(simplex *s, int32_t j)
{
    s->now.cost[j] -= s->reduced[j];
    s->reduced[j] = 0;
}

void shift_to_dual_feasibility(simplex *s)
{
    for (int32_t j = 0; j < s->variables; j++)
        if (dual_violation(s, j) > s->dual_tolerance[j]) {
            shift_cost(s, j);
            perturb_cost(s, j);
        }
    s->meter.work += 2 * (int64_t)s->variables;
}

void perturb_costs(simplex *s)
{
    for (int32_t j = 0; j < s->variables; j++)
        perturb_cost(s, j);
    s->meter.work += 5 * (int64_t)s->variables;
}

/* Leaves at least `margin` between a basic value and each bound. */
static void widen_bounds(simplex *s, int32_t slot, double margin)
{
    basic_slot *b = &s->slots[slot];
    s->now.lower[s->basic[slot]] = b->lower = smaller(b->value - margin, b->lower);
    s->now.upper[s->basic[slot]] = b->upper = larger(b->value + margin, b->upper);
}

void shift_bound(simplex *s, int32_t slot)
{
    widen_bounds(s, slot, 0);
}

static void perturb_slot(simplex *s, int32_t slot)
{
    widen_bounds(s, slot, perturbation(s, s->slots[slot].tolerance, s->slots[slot].value));
}

void shift_to_primal_feasibility(simplex *s)
{
    for (int32_t slot = 0; slot < s->rows; slot++)
        if (slot_violation(&s->slots[slot]) > s->slots[slot].tolerance)
            perturb_slot(s, slot);
    s->meter.work += 2 * (int64_t)s->rows;
}

void perturb_bounds(simplex *s)
{
    for (int32_t slot = 0; slot < s->rows; slot++)
        perturb_slot(s, slot);
    s->meter.work += 8 * (int64_t)s->rows;
}
