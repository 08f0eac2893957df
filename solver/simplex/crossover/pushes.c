/* Megiddo's pushes. A dual push takes a basic variable's reduced cost to 0, and a primal push takes a nonbasic variable
 * to a bound; where another variable blocks, the two change places. Neither disturbs what the other has done. */
#include "solver/simplex/crossover/crossover.h"

#include "solver/simplex/phases.h"
#include "solver/simplex/pivoting.h"

static double basic_reduced_cost(const simplex *s, int32_t j)
{
    return s->slot_of[j] >= 0 ? fabs(s->reduced[j]) : 0;
}

static void push_reduced_cost(simplex *s, int32_t j)
{
    int32_t slot = s->slot_of[j];
    double sign = s->reduced[j] > 0 ? -1 : 1;
    compute_inverse_row(s, slot);
    compute_row(s, TABLEAU_DROP);
    dual_step step = dual_ratio_test(s, (dual_search){sign, 0, CROSSOVER_PIVOT, fabs(s->reduced[j])});
    if (step.step > 0)
        move_reduced_costs(s, sign * step.step);
    s->reduced[j] += sign * step.step;
    if (step.entering < 0)
        return;
    lu_ftran_entering(&s->lu, step.entering, TABLEAU_DROP, NULL);
    swap_in(s, slot, step.entering, s->value[step.entering], sign > 0);
    update_factors(s, slot, step.pivot);
}

void push_dual(simplex *s)
{
    if (s->phase.steps++ == 0) {
        s->phase.end = order_variables(s, basic_reduced_cost);
    } else if (s->phase.next < s->phase.end) {
        int32_t j = s->order[s->phase.next++];
        if (s->slot_of[j] >= 0)
            push_reduced_cost(s, j);
    } else if (!begin_primal_pushes(s)) {
        enter_stage(s, CHOOSING);
    }
}

/* The nearer bound, or 0 for a free variable. */
static double push_target(const simplex *s, int32_t j)
{
    double lower = s->now.lower[j], upper = s->now.upper[j];
    return isinf(lower) && isinf(upper) ? 0 : upper - s->value[j] < s->value[j] - lower ? upper : lower;
}

static double push_distance(const simplex *s, int32_t j)
{
    return s->moves[j] == MAY_DO_BOTH ? fabs(push_target(s, j) - s->value[j]) : 0;
}

bool begin_primal_pushes(simplex *s)
{
    int32_t count = order_variables(s, push_distance);
    if (count == 0)
        return false;
    enter_stage(s, PUSHING_PRIMALS);
    s->phase.end = count;
    return true;
}

static void push_value(simplex *s, int32_t j)
{
    double target = push_target(s, j), sign = target > s->value[j] ? 1 : -1;
    compute_column(s, j);
    primal_step step = primal_ratio_test(s, sign, CROSSOVER_PIVOT, fabs(target - s->value[j]));
    if (step.step >= FAR_BOUND) {
        primal_step back = primal_ratio_test(
            s, -sign, CROSSOVER_PIVOT,
            smaller(step.step, sign > 0 ? s->value[j] - s->now.lower[j] : s->now.upper[j] - s->value[j]));
        if (back.slot >= 0) {
            step = back;
            sign = -sign;
        }
    }
    move_basic_values(s, &s->column, sign * step.step);
    if (step.slot < 0) {
        rest_at(s, j, target);
        return;
    }
    lu_btran_leaving(&s->lu, step.slot, TABLEAU_DROP, NULL);
    swap_in(s, step.slot, j, s->value[j] + sign * step.step, step.to_upper);
    update_factors(s, step.slot, step.pivot);
}

void push_primal(simplex *s)
{
    if (s->phase.next == s->phase.end) {
        enter_stage(s, CHOOSING);
        return;
    }
    int32_t j = s->order[s->phase.next++];
    if (push_distance(s, j) > 0)
        push_value(s, j);
}
