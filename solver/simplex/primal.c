/* The primal simplex method, with steepest-edge pricing. It starts feasible, by shifted bounds if need be. */
#include "solver/simplex/accuracy/accuracy.h"
#include "solver/simplex/phases.h"
#include "solver/simplex/pivoting.h"

/* A variable is chosen again if its weight proves to have been under this share of the truth. */
#define TRUSTED_WEIGHT 0.25

static inline void rank_variable(const simplex *s, int32_t j)
{
    double violation = dual_violation(s, j);
    ranking_set(&s->candidates, j, (violation > s->dual_tolerance[j]) * violation * violation / s->primal_weight[j]);
}

static void rank_variables(simplex *s)
{
    ranking_reset(&s->candidates, s->variables);
    for (int32_t j = 0; j < s->variables; j++)
        rank_variable(s, j);
    s->meter.work += 3 * (int64_t)s->variables;
}

static void refresh(simplex *s)
{
    int64_t work = s->meter.work;
    refresh_values(s);
    shift_to_primal_feasibility(s);
    refresh_reduced_costs(s);
    rank_variables(s);
    s->phase.postponed = 0;
    s->is_fresh = true;
    s->rebuild_work += s->lu.updates ? 0 : s->meter.work - work;
}

void begin_primal_phase(simplex *s)
{
    if (s->control.is_cold)
        perturb_bounds(s);
    s->control.is_cold = false;
    enter_stage(s, IN_PRIMAL_PHASE);
}

/* Leaves its column in s->column. False if its weight was too low to trust the choice. */
static bool confirm_entering(simplex *s, int32_t entering)
{
    compute_column(s, entering);
    double assumed = s->primal_weight[entering];
    s->primal_weight[entering] = smaller(1 + packed_squares(&s->column), 1e100);
    if (!(assumed < TRUSTED_WEIGHT * s->primal_weight[entering]))
        return true;
    rank_variable(s, entering);
    s->phase.steps++;
    return false;
}

static double direction_of(const simplex *s, int32_t entering)
{
    return s->reduced[entering] < 0 ? 1 : -1;
}

static primal_step find_step(simplex *s, int32_t j, double least_rate)
{
    double sign = direction_of(s, j);
    return primal_ratio_test(s, sign, least_rate,
                             sign > 0 ? s->now.upper[j] - s->value[j] : s->value[j] - s->now.lower[j]);
}

static void flip(simplex *s, int32_t j, double step)
{
    double sign = direction_of(s, j);
    move_basic_values(s, &s->column, sign * step);
    rest_on_bound(s, j, sign > 0);
    rank_variable(s, j);
    s->phase.steps++;
}

/* Moves the reduced costs so that the entering one is 0, and their weights by Goldfarb and Reid's recurrence. */
static void update_nonbasics(simplex *s, int32_t entering, double pivot)
{
    lu_btran(&s->lu, &s->column, TABLEAU_DROP, &s->spare);
    packed_scatter(&s->spare, s->zeros);
    double reduced = s->reduced[entering], weight = s->primal_weight[entering], inverse = 1 / pivot;
    for (int32_t k = 0; k < s->row.count; k++) {
        int32_t j = s->row.index[k];
        double ratio = s->row.value[k] * inverse, product = csr_row_product(&s->by_col, j, s->zeros);
        s->reduced[j] -= reduced * ratio;
        s->primal_weight[j] = larger(s->primal_weight[j] + ratio * (ratio * weight - 2 * product), 1 + ratio * ratio);
        rank_variable(s, j);
        s->meter.work += csr_length(&s->by_col, j) + 12;
    }
    packed_erase(&s->spare, s->zeros);
    s->meter.work += 2 * (int64_t)s->spare.count;
}

static void pivot_quickly(simplex *s, int32_t entering, const primal_step *step, double pivot_in_row)
{
    int32_t leaving = s->basic[step->slot];
    double move = direction_of(s, entering) * step->step;
    if (step->step > 0)
        move_basic_values(s, &s->column, move);
    else
        shift_bound(s, step->slot);
    s->reduced[leaving] = -s->reduced[entering] / step->pivot;
    s->primal_weight[leaving] = larger(s->primal_weight[entering] / (step->pivot * step->pivot), 1);
    update_nonbasics(s, entering, step->pivot);
    swap_in(s, step->slot, entering, s->value[entering] + move, step->to_upper);
    rank_variable(s, entering);
    rank_variable(s, leaving);
    s->knows_dual_weights = false;
    if (has_stalled(s, step->step, s->rows))
        perturb_bounds(s);
    update_factors(s, step->slot, pivot_in_row);
}

/* Follows the column if nothing blocks it but entries that `noise` explains. Otherwise `step` is the one to take. */
static bool is_settled_by_ray(simplex *s, int32_t entering, double noise, primal_step *step)
{
    *step = (primal_step){.slot = -1, .step = INFINITY};
    if (!compute_precise_column(s, entering, noise))
        return false;
    *step = find_step(s, entering, 0);
    return step->slot < 0 && step->step == INFINITY &&
           (follow_primal_ray(s, direction_of(s, entering), fabs(s->reduced[entering])) || s->meter.halt);
}

/* Takes any pivot that is not rounding error, however small, and leaves the rest to the next refresh. */
static void pivot_carefully(simplex *s, int32_t entering)
{
    primal_step step;
    s->phase.steps++;
    if (!prepare_careful_step(s))
        return;
    for (int level = 0; level < NOISE_LEVEL_COUNT; level++)
        if (is_settled_by_ray(s, entering, NOISE_LEVELS[level], &step))
            return;
    if (step.slot < 0) {
        if (step.step < INFINITY)
            flip(s, entering, step.step);
        else
            give_up_refining(s);
        s->is_fresh = false;
        return;
    }
    if (step.step == 0)
        shift_bound(s, step.slot);
    if (has_stalled(s, step.step, 0))
        perturb_bounds(s);
    s->primal_weight[s->basic[step.slot]] = 1;
    swap_in(s, step.slot, entering, s->value[entering], step.to_upper);
    end_careful_step(s);
}

static void pivot_on_variable(simplex *s, int32_t entering)
{
    primal_step step = find_step(s, entering, LEAST_RATE);
    if (step.slot < 0 && step.step < FAR_BOUND) {
        flip(s, entering, step.step);
        return;
    }
    if (step.slot >= 0 && fabs(step.pivot) >= SAFE_PIVOT) {
        compute_inverse_row(s, step.slot);
        compute_row(s, TABLEAU_DROP);
        double pivot = packed_entry(&s->row, entering);
        if (pivots_agree(pivot, step.pivot)) {
            pivot_quickly(s, entering, &step, pivot);
            return;
        }
    } else if (step.slot >= 0 && postpone(s, entering)) {
        return;
    }
    pivot_carefully(s, entering);
}

void take_primal_step(simplex *s)
{
    if (!s->is_fresh) {
        refresh(s);
        return;
    }
    if (!s->knows_primal_weights && weights_are_worth_estimating(s)) {
        estimate_primal_weights(s);
        rank_variables(s);
        return;
    }
    int32_t entering = ranking_best(&s->candidates, &s->meter.work);
    if (entering < 0) {
        if (!turn_to_postponed(s))
            enter_stage(s, CHOOSING);
    } else if (s->control.rigour == CAREFUL) {
        pivot_carefully(s, entering);
    } else if (confirm_entering(s, entering)) {
        pivot_on_variable(s, entering);
    }
}
