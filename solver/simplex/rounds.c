/* Each round takes the true costs and bounds, finds what the basis violates, and gives it to the method that mends
 * that. The rigour rises when a round finds nothing, and when the rounds do not end. */
#include "solver/simplex/phases.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "solver/simplex/accuracy/accuracy.h"
#include "solver/simplex/crossover/crossover.h"
#include "solver/simplex/pivoting.h"

enum { QUICK_ROUNDS = 6, PRECISE_ROUNDS = 20, MOST_ROUNDS = 60 };
/* A phase that takes more steps is going round in rounding error. */
enum { STEPS_PER_VARIABLE = 50, FREE_STEPS = 1000 };

#define PIVOT_THRESHOLD 0.1
#define LEAST_PIVOT 1e-11
/* A precise round's floor under the tolerances, as a share of the last one and of the largest violation. */
#define FLOOR_DECAY 1e-2
#define FLOOR_SHARE 1e-4

void begin_solve(simplex *s, simplex_stage stage)
{
    abandon_completion(s);
    s->random = 0;
    s->control = (simplex_control){.far_bound = FAR_BOUND,
                                   .relative_tolerance = RELATIVE_TOLERANCE,
                                   .primal_floor = QUICK_TOLERANCE,
                                   .dual_floor = QUICK_TOLERANCE,
                                   .rule = {.threshold = PIVOT_THRESHOLD, .least = LEAST_PIVOT}};
    enter_stage(s, stage);
    restore_costs(s);
    copy_given_bounds(s);
    if (s->crossed >= 0)
        finish(s, SIMPLEX_INFEASIBLE);
}

void heed_far_bounds(simplex *s)
{
    simplex_control *control = &s->control;
    control->far_bound = INFINITY;
    control->rigour = QUICK;
    control->rounds = 0;
    control->primal_floor = control->dual_floor = QUICK_TOLERANCE;
    enter_stage(s, CHOOSING);
}

typedef struct {
    double primal, dual; /* the largest that are over their tolerances */
    int32_t primal_count, dual_count;
    int32_t boxed_count; /* of the dual ones */
} violations;

static violations find_violations(simplex *s)
{
    violations found = {0};
    for (const basic_slot *slot = s->slots; slot < s->slots + s->rows; slot++)
        if (!(slot_violation(slot) <= slot->tolerance)) {
            found.primal = larger(slot_violation(slot), found.primal);
            found.primal_count++;
        }
    for (int32_t j = 0; j < s->variables; j++)
        if (!(dual_violation(s, j) <= s->dual_tolerance[j])) {
            found.dual = larger(dual_violation(s, j), found.dual);
            found.dual_count++;
            found.boxed_count += s->now.upper[j] - s->now.lower[j] < INFINITY;
        }
    s->meter.work += 2 * ((int64_t)s->rows + s->variables);
    return found;
}

static double lowered_floor(double floor, double violation)
{
    return smaller(FLOOR_DECAY * floor, violation > 0 ? FLOOR_SHARE * violation : INFINITY);
}

static void raise_rigour(simplex *s, rigour_level rigour)
{
    if (s->control.rigour >= rigour)
        return;
    s->control.rigour = rigour;
    if (s->lu.updates > 0)
        request_factoring(s);
}

static void keep_inner_optimum(simplex *s)
{
    if (s->control.has_primal_ray || s->control.has_inner_optimum)
        return;
    s->control.has_inner_optimum = true;
    memcpy(s->inner_optimum, s->value, (size_t)s->cols * sizeof *s->value);
}

/* Nothing is violated by the measures in force. */
static void conclude(simplex *s)
{
    simplex_control *control = &s->control;
    if (control->rigour == QUICK) {
        raise_rigour(s, PRECISE);
        return;
    }
    if (control->far_bound < INFINITY) {
        control->far_bound = INFINITY;
        restore_bounds(s);
        load_slots(s);
        if (find_violations(s).primal_count > 0) {
            heed_far_bounds(s);
            return;
        }
    }
    if (begin_primal_pushes(s)) {
        control->rounds++;
        keep_inner_optimum(s);
    } else if (control->relative_tolerance > ROUNDING && !control->has_primal_ray && !objective_is_accurate(s)) {
        control->relative_tolerance = ROUNDING;
    } else {
        finish(s, control->has_primal_ray ? SIMPLEX_UNBOUNDED : SIMPLEX_OPTIMAL);
    }
}

/* With no floor under the tolerances. False if refinement failed. */
static bool refresh_true_solution(simplex *s)
{
    simplex_control before = s->control;
    s->control.primal_floor = s->control.dual_floor = 0;
    restore_costs(s);
    bool solved = refresh_reduced_costs(s);
    restore_bounds(s);
    solved &= refresh_values(s);
    s->control = before;
    return solved;
}

/* The primal method moves columns across their boxes one at a time, and the dual method many at once. */
static bool flips_are_faster(const simplex *s, violations found)
{
    return s->control.is_cold && found.boxed_count > s->rows;
}

static void begin_round(simplex *s, violations found)
{
    simplex_control *control = &s->control;
    if (control->rigour != QUICK) {
        control->primal_floor = lowered_floor(control->primal_floor, found.primal);
        control->dual_floor = lowered_floor(control->dual_floor, found.dual);
    }
    control->rounds++;
    if (found.primal_count > 0 || flips_are_faster(s, found))
        begin_dual_phase(s);
    else
        begin_primal_phase(s);
}

static void choose_method(simplex *s)
{
    int rounds = s->control.rounds;
    raise_rigour(s, rounds >= PRECISE_ROUNDS ? CAREFUL : rounds >= QUICK_ROUNDS ? PRECISE : QUICK);
    if (rounds >= MOST_ROUNDS)
        finish(s, SIMPLEX_FAILED);
    if (!s->is_factored || s->control.stage == FINISHED)
        return;
    bool solved = refresh_true_solution(s);
    violations found = find_violations(s);
    if (found.primal_count > 0 || found.dual_count > 0)
        begin_round(s, found);
    else if (solved)
        conclude(s);
    else
        give_up_refining(s);
}

static void take_step(simplex *s)
{
    static void (*const steps[])(simplex *) = {
        [COMPLETING_GUESS] = complete_guess,  [PUSHING_DUALS] = push_dual,          [PUSHING_PRIMALS] = push_primal,
        [CHOOSING] = choose_method,           [IN_DUAL_PHASE_ONE] = take_dual_step, [IN_DUAL_PHASE] = take_dual_step,
        [IN_PRIMAL_PHASE] = take_primal_step,
    };
    if (!s->is_factored) {
        factor_basis(s);
    } else if (s->phase.steps > FREE_STEPS + STEPS_PER_VARIABLE * (int64_t)s->variables) {
        s->control.rounds = (int)max_int(s->control.rounds + QUICK_ROUNDS, QUICK_ROUNDS);
        enter_stage(s, CHOOSING);
    } else {
        steps[s->control.stage](s);
    }
}

cantle_status simplex_run(simplex *s, const simplex_limits *limits, simplex_outcome *outcome, cantle_error *error)
{
    work_meter *meter = &s->meter;
    meter->work_limit = meter->work + min_int(limits->work, INT64_MAX - meter->work);
    meter->factor_limit = limits->factor_bytes;
    meter->should_stop = limits->should_stop;
    meter->user = limits->user;
    meter->next_poll = meter->work;
    meter->halt = NOT_HALTED;
    for (int64_t first = s->pivots; s->control.stage != FINISHED && may_work(meter);) {
        if (s->pivots - first < limits->pivots)
            take_step(s);
        else
            halt_for(meter, HALTED_BY_WORK);
    }
    if (s->control.stage == FINISHED)
        *outcome = s->control.outcome;
    else if (meter->halt == HALTED_BY_MEMORY)
        return OUT_OF_MEMORY(error, "the factors of a basis");
    else
        *outcome = meter->halt == HALTED_BY_WORK     ? SIMPLEX_OUT_OF_WORK
                   : meter->halt == HALTED_BY_CALLER ? SIMPLEX_STOPPED
                                                     : SIMPLEX_TOO_MUCH_FILL;
    return CANTLE_OK;
}
