/* The dual simplex method, with steepest-edge pricing and bound flipping. */
#include "solver/simplex/accuracy/accuracy.h"
#include "solver/simplex/phases.h"
#include "solver/simplex/pivoting.h"

/* A slot is chosen again if its weight proves to have been under this share of the truth. */
#define TRUSTED_WEIGHT 0.25
#define LEAST_WEIGHT 1e-4

static inline void rank_slot(const simplex *s, int32_t slot)
{
    const basic_slot *b = &s->slots[slot];
    double violation = slot_violation(b);
    ranking_set(&s->candidates, slot, (violation > b->tolerance) * violation * violation / b->weight);
}

static void rank_slots(simplex *s)
{
    ranking_reset(&s->candidates, s->rows);
    for (int32_t slot = 0; slot < s->rows; slot++)
        rank_slot(s, slot);
    s->meter.work += 3 * (int64_t)s->rows;
}

static void refresh(simplex *s)
{
    int64_t work = s->meter.work;
    refresh_reduced_costs(s);
    if (flip_to_dual_feasibility(s) > 0)
        shift_to_dual_feasibility(s);
    refresh_values(s);
    rank_slots(s);
    s->phase.postponed = 0;
    s->is_fresh = true;
    s->rebuild_work += s->lu.updates ? 0 : s->meter.work - work;
}

void begin_dual_phase(simplex *s)
{
    bool needs_phase_one = flip_to_dual_feasibility(s) > 0 && s->control.is_cold;
    if (needs_phase_one)
        set_phase_one_bounds(s);
    else
        shift_to_dual_feasibility(s);
    if (s->control.is_cold)
        perturb_costs(s);
    s->control.is_cold = false;
    enter_stage(s, needs_phase_one ? IN_DUAL_PHASE_ONE : IN_DUAL_PHASE);
}

/* Whatever dual infeasibility the first phase leaves is shifted away, so that the second decides feasibility. */
static void end_phase(simplex *s)
{
    if (s->control.stage == IN_DUAL_PHASE) {
        enter_stage(s, CHOOSING);
        return;
    }
    restore_costs(s);
    compute_reduced_costs(s);
    restore_bounds(s);
    flip_to_dual_feasibility(s);
    shift_to_dual_feasibility(s);
    perturb_costs(s);
    enter_stage(s, IN_DUAL_PHASE);
}

/* Leaves the slot's row of the inverse in s->inverse_row. False if its weight was too low to trust the choice. */
static bool confirm_leaving(simplex *s, int32_t slot)
{
    compute_inverse_row(s, slot);
    double assumed = s->slots[slot].weight;
    s->slots[slot].weight = clamp_to(packed_squares(&s->inverse_row), 1e-100, 1e100);
    if (!(assumed < TRUSTED_WEIGHT * s->slots[slot].weight))
        return true;
    rank_slot(s, slot);
    s->phase.steps++;
    return false;
}

static dual_search search_from(const basic_slot *leaving, double least_rate)
{
    double slope = slot_violation(leaving) - leaving->tolerance;
    return (dual_search){leaving->value < leaving->lower ? 1 : -1, slope, least_rate, INFINITY};
}

/* Leaves the change of the rows' sums in s->spare. */
static void flip_variables(simplex *s, const dual_step *step)
{
    const csr *m = &s->by_col;
    packed *change = &s->spare;
    change->count = 0;
    for (const breakpoint *flip = step->flips; flip < step->flips + step->flip_count; flip++) {
        double before = s->value[flip->index];
        rest_on_bound(s, flip->index, flip->rising);
        for (int64_t k = m->start[flip->index]; k < m->start[flip->index + 1]; k++) {
            double *sum = &s->zeros[m->index[k]];
            change->index[change->count] = m->index[k];
            change->count += *sum == 0;
            *sum += (s->value[flip->index] - before) * m->value[k];
            *sum = *sum == 0 ? NO_DROP : *sum;
        }
        s->meter.work += 3 * csr_length(m, flip->index) + 20;
    }
    for (int32_t k = 0; k < change->count; k++)
        change->value[k] = s->zeros[change->index[k]];
    packed_erase(change, s->zeros);
}

static void apply_flips(simplex *s, const dual_step *step)
{
    flip_variables(s, step);
    lu_ftran(&s->lu, &s->spare, s->control.rigour == QUICK ? TABLEAU_DROP : NO_DROP, &s->spare);
    move_basic_values(s, &s->spare, 1);
    for (int32_t k = 0; k < s->spare.count; k++)
        rank_slot(s, s->spare.index[k]);
    s->meter.work += 3 * (int64_t)s->spare.count;
}

/* Moves the values by `step` of the entering variable, and their weights by Forrest and Goldfarb's recurrence. */
static void update_slots(simplex *s, double step, double pivot, double leaving_weight)
{
    lu_ftran(&s->lu, &s->inverse_row, TABLEAU_DROP, &s->spare);
    packed_scatter(&s->spare, s->zeros);
    const packed column = s->column;
    const double *products = s->zeros;
    double per_square = leaving_weight / (pivot * pivot), per_product = -2 / pivot;
    for (int32_t k = 0; k < column.count; k++) {
        basic_slot *b = &s->slots[column.index[k]];
        double entry = column.value[k];
        b->value -= step * entry;
        b->weight =
            larger(b->weight + entry * (per_square * entry + per_product * products[column.index[k]]), LEAST_WEIGHT);
        rank_slot(s, column.index[k]);
    }
    packed_erase(&s->spare, s->zeros);
    s->meter.work += 5 * (int64_t)column.count + 2 * (int64_t)s->spare.count;
}

static void pivot_quickly(simplex *s, int32_t slot, double sign, const dual_step *step, double pivot)
{
    const basic_slot *leaving = &s->slots[slot];
    int32_t entering = step->entering;
    if (step->step > 0)
        move_reduced_costs(s, sign * step->step);
    else
        shift_cost(s, entering);
    s->reduced[s->basic[slot]] = sign * step->step;
    if (step->flip_count > 0)
        apply_flips(s, step);
    double move = (leaving->value - (sign > 0 ? leaving->lower : leaving->upper)) / pivot;
    s->dual_weight[entering] = larger(leaving->weight / (pivot * pivot), LEAST_WEIGHT);
    update_slots(s, move, pivot, leaving->weight);
    swap_in(s, slot, entering, s->value[entering] + move, sign < 0);
    rank_slot(s, slot);
    s->knows_primal_weights = false;
    if (has_stalled(s, step->step, s->variables))
        perturb_costs(s);
    update_factors(s, slot, step->pivot);
}

/* Follows the row if nothing blocks it but entries that `noise` explains. Otherwise `step` is the pivot to take. */
static bool is_settled_by_ray(simplex *s, int32_t slot, double noise, dual_step *step)
{
    dual_search search = search_from(&s->slots[slot], 0);
    step->entering = -1;
    if (!compute_precise_row(s, slot, noise))
        return false;
    *step = dual_ratio_test(s, search);
    if (step->entering >= 0)
        return false;
    if (s->control.stage == IN_DUAL_PHASE)
        return follow_dual_ray(s, search.sign, step->slope + s->slots[slot].tolerance) || s->meter.halt;
    end_phase(s);
    return true;
}

/* Takes any pivot that is not rounding error, however small, and leaves the rest to the next refresh. */
static void pivot_carefully(simplex *s, int32_t slot)
{
    dual_step step;
    s->phase.steps++;
    if (!prepare_careful_step(s))
        return;
    for (int level = 0; level < NOISE_LEVEL_COUNT; level++)
        if (is_settled_by_ray(s, slot, NOISE_LEVELS[level], &step))
            return;
    if (step.entering < 0) {
        give_up_refining(s);
        return;
    }
    if (step.step == 0)
        shift_cost(s, step.entering);
    if (has_stalled(s, step.step, 0))
        perturb_costs(s);
    flip_variables(s, &step);
    s->dual_weight[step.entering] = 1;
    swap_in(s, slot, step.entering, s->value[step.entering], s->slots[slot].value > s->slots[slot].upper);
    end_careful_step(s);
}

static void pivot_on_slot(simplex *s, int32_t slot)
{
    compute_row(s, TABLEAU_DROP);
    dual_search search = search_from(&s->slots[slot], LEAST_RATE);
    dual_step step = dual_ratio_test(s, search);
    if (step.entering >= 0 && fabs(step.pivot) >= SAFE_PIVOT) {
        compute_column(s, step.entering);
        double pivot = packed_entry(&s->column, slot);
        if (pivots_agree(step.pivot, pivot)) {
            pivot_quickly(s, slot, search.sign, &step, pivot);
            return;
        }
    } else if (step.entering >= 0 && postpone(s, slot)) {
        return;
    }
    pivot_carefully(s, slot);
}

void take_dual_step(simplex *s)
{
    if (!s->is_fresh) {
        refresh(s);
        return;
    }
    if (!s->knows_dual_weights && weights_are_worth_estimating(s)) {
        estimate_dual_weights(s);
        rank_slots(s);
        return;
    }
    int32_t slot = ranking_best(&s->candidates, &s->meter.work);
    if (slot < 0) {
        if (!turn_to_postponed(s))
            end_phase(s);
    } else if (s->control.rigour == CAREFUL) {
        pivot_carefully(s, slot);
    } else if (confirm_leaving(s, slot)) {
        pivot_on_slot(s, slot);
    }
}
