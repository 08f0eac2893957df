/* The loop over checks: limits, proofs, checkpoints and the move to a GPU. */
#include "solver/driver/run.h"

#include "core/parallel.h"

enum { RAY_SEARCH_SPACING = 400, MAX_FALSE_RAYS = 6, FIRST_POLISH = 400, PROOF_SPACING = 1000 };

/* A presolved LP that is this far inside the tolerance, or this long past it, will not mend the caller's. */
#define HOPELESS_EXCESS 1e-3
#define HOPELESS_FACTOR 4
enum { HOPELESS_ITERATIONS = 10000 };

static const pdhg_state *engine_state(const run *r)
{
    return pdhg_status(r->solver->engine);
}

/* What the engine and its device have counted so far is added with sign +1, or taken away with -1. */
static void count_work(run *r, int sign)
{
    const pdhg_state *state = engine_state(r);
    r->iterations += sign * state->pace.iterations;
    r->profile.fp32_iterations += r->settings.precision == CANTLE_FP32 ? sign * state->pace.iterations : 0;
    r->profile.restarts += sign * state->pace.restarts;
    r->profile.checks += sign * state->checks;
    r->profile.launches += sign * r->device->launches;
    r->profile.readbacks += sign * r->device->readbacks;
    r->profile.iterate += sign * (clock_seconds() - r->began);
}

cantle_status advance(run *r, int64_t most, cantle_error *error)
{
    pdhg_limits limits = {min_int(most, r->options->iteration_limit - r->iterations), run_should_stop, r};
    count_work(r, -1);
    cantle_status status = pdhg_advance(r->solver->engine, &limits, error);
    count_work(r, +1);
    return status;
}

static bool is_hopeless(const run *r, const schedule *plan, const lp_figures *estimate, const lp_figures *truth)
{
    lp_goal norms = r->goal;
    norms.each = false;
    if (largest_excess(truth, &norms) <= 1) { /* single lines fail: only their absolute errors can tell */
        norms.tolerance[PRIMAL_ERROR] /= norms.bound_scale;
        norms.tolerance[DUAL_ERROR] /= norms.cost_scale;
        norms.tolerance[GAP_ERROR] = INFINITY;
    } else if (r->iterations > HOPELESS_FACTOR * plan->first_failed_proof + HOPELESS_ITERATIONS) {
        return true;
    }
    return largest_excess(estimate, &norms) < HOPELESS_EXCESS;
}

void lower_bar(const run *r, schedule *plan, const lp_figures *estimate, const lp_figures *truth)
{
    for (error_id which = 0; which < ERROR_COUNT; which++) {
        double excess = error_excess(truth, &r->goal, which);
        if (excess > 1)
            plan->bar.tolerance[which] = estimate->error[which] * fmax(0.9 / excess, 0.03) + 1e-300;
    }
    plan->earliest_proof = r->iterations + r->iterations / 32;
    plan->next_proof = r->iterations + r->iterations / 4 + PROOF_SPACING;
    if (!plan->first_failed_proof)
        plan->first_failed_proof = r->iterations;
}

bool proof_is_due(const run *r, const schedule *plan, const lp_figures *estimate)
{
    bool overdue = r->iterations >= plan->next_proof && largest_excess(estimate, &r->goal) <= 1;
    return overdue || (r->iterations >= plan->earliest_proof && largest_excess(estimate, &plan->bar) <= 1);
}

static cantle_status try_proof(run *r, const stage *s, schedule *plan, cantle_error *error)
{
    const lp_figures *estimate = &engine_state(r)->figures;
    if (!proof_is_due(r, plan, estimate))
        return CANTLE_OK;
    TRY(pdhg_latest_point(r->solver->engine, &s->point, error));
    lp_figures truth = offer_point(r, s);
    lower_bar(r, plan, estimate, &truth);
    plan->given_up = s->presolve && is_hopeless(r, plan, estimate, &truth);
    return CANTLE_OK;
}

int64_t next_ray_search(int64_t iterations)
{
    return iterations + iterations / 16 + min_int(iterations, RAY_SEARCH_SPACING);
}

static cantle_status try_rays(run *r, const stage *s, schedule *plan, cantle_error *error)
{
    plan->next_ray_search = next_ray_search(r->iterations);
    bool found[SIDE_COUNT];
    count_work(r, -1);
    cantle_status status = pdhg_seek_rays(r->solver->engine, &s->point, found, error);
    count_work(r, +1);
    TRY(status);
    /* An infeasible LP may have an infeasible dual too, and the first is the more useful news. */
    for (int side = ROWS; side >= COLUMNS && !r->ended; side--)
        if (found[side]) {
            offer_ray(r, s, (side_id)side);
            plan->given_up = s->presolve && ++plan->false_rays > MAX_FALSE_RAYS;
        }
    return CANTLE_OK;
}

static cantle_status offer_engine_points(run *r, const stage *s, cantle_error *error)
{
    TRY(pdhg_best_point(r->solver->engine, &s->point, error));
    offer_point(r, s);
    TRY(pdhg_latest_point(r->solver->engine, &s->point, error));
    offer_point(r, s);
    return CANTLE_OK;
}

static cantle_status save_checkpoint(run *r, const stage *s, cantle_error *error)
{
    TRY(offer_engine_points(r, s, error));
    cantle_result *result = NULL;
    TRY(make_result(r, r->ended ? r->outcome : CANTLE_INTERRUPTED, &result, error));
    if (r->options->checkpoint && group_status(r->group, NULL) == CANTLE_OK)
        r->options->checkpoint(r->options->checkpoint_user, result);
    cantle_result_destroy(result);
    r->next_checkpoint = run_seconds(r) + r->options->checkpoint_interval;
    return CANTLE_OK;
}

static cantle_status follow_placement(run *r, const stage *s, cantle_error *error)
{
    cantle_device *device = NULL;
    TRY(placement_choose(&r->solver->devices, r->options, lp_size(s->lp), r->iterations, &device, error));
    if (device == r->device)
        return CANTLE_OK;
    pdhg_pace pace = engine_state(r)->pace;
    TRY(offer_engine_points(r, s, error));
    return r->ended ? CANTLE_OK : load_stage(r, s, &pace, error);
}

/* Refinement gives a point more digits than fp32 has, but not a ray. */
static cantle_status act_on_stall(run *r, const stage *s, cantle_error *error)
{
    if (!r->settings.refined || group_any(r->group, !r->device->traits.has_fp64)) {
        end_run(r, CANTLE_NUMERICAL_ERROR);
        return CANTLE_OK;
    }
    TRY(offer_engine_points(r, s, error));
    if (r->ended)
        return CANTLE_OK;
    log_line(r->options, CANTLE_LOG_INFO, "Iterations in fp32 have stalled; going on in fp64");
    TRY(pdhg_best_point(r->solver->engine, &s->point, error));
    solver_drop_engine(r->solver);
    r->settings.precision = CANTLE_FP64;
    r->settings.refined = false;
    r->left_fp32 = true;
    return load_stage(r, s, NULL, error);
}

static bool polish_is_due(const run *r, const schedule *plan)
{
    return r->options->polish == SWITCH_ON && r->iterations >= plan->next_polish &&
           error_excess(&engine_state(r)->figures, &r->goal, GAP_ERROR) <= 1;
}

static cantle_status act_on_check(run *r, const stage *s, schedule *plan, cantle_error *error)
{
    report_progress(r, &engine_state(r)->figures);
    TRY(try_proof(r, s, plan, error));
    if (!r->ended && !plan->given_up && r->iterations >= plan->next_ray_search)
        TRY(try_rays(r, s, plan, error));
    if (!r->ended && checkpoint_is_due(r))
        TRY(save_checkpoint(r, s, error));
    if (r->ended || plan->given_up)
        return CANTLE_OK;
    if (engine_state(r)->stalled)
        return act_on_stall(r, s, error);
    if (polish_is_due(r, plan)) {
        plan->next_polish = 2 * r->iterations;
        return polish(r, s, error);
    }
    return follow_placement(r, s, error);
}

static bool end_at_limit(run *r)
{
    if (r->iterations >= r->options->iteration_limit)
        end_run(r, CANTLE_ITERATION_LIMIT);
    else if (run_should_stop(r))
        end_run(r, r->interrupted ? CANTLE_INTERRUPTED : CANTLE_TIME_LIMIT);
    return r->ended;
}

cantle_status iterate_stage(run *r, const stage *s, cantle_error *error)
{
    if (end_at_limit(r)) {
        offer_point(r, s);
        return CANTLE_OK;
    }
    double weight =
        r->solver->engine && r->solver->engine_is_presolved == (s->presolve != NULL) ? r->solver->start_weight : 0;
    pdhg_pace pace = pdhg_fresh_pace(weight);
    TRY(load_stage(r, s, weight > 0 ? &pace : NULL, error));
    schedule plan = {.bar = r->goal,
                     .next_ray_search = r->iterations + FIRST_RAY_SEARCH,
                     .next_polish = r->iterations + FIRST_POLISH};
    do {
        TRY(advance(r, INT64_MAX, error));
        TRY(act_on_check(r, s, &plan, error));
        plan.given_up |= s->patience && r->iterations >= s->patience;
    } while (!r->ended && !plan.given_up && !end_at_limit(r));
    return r->ended && r->outcome == CANTLE_OPTIMAL ? CANTLE_OK : offer_engine_points(r, s, error);
}
