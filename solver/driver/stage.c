/* The loop of a single solve. Besides the checks that batches share, it saves checkpoints, polishes, and moves to a GPU
 * or to more digits. */
#include "solver/driver/run.h"

#include "solver/driver/result.h"

static const finisher *const finishers[] = {&polishing, &interior_takeover, &takeover, &submatrix, NULL};

cantle_status read_stage(stage *s, point_kind kind, cantle_error *error)
{
    return s->loop.method->ops->read(s->loop.method, kind, &(int32_t){0}, 1, &s->point, error);
}

static bool any_member(const check_loop *loop, int32_t place)
{
    return true;
}

cantle_status offer_stage_point(stage *s, point_kind kind, cantle_error *error)
{
    return offer_members(&s->loop, any_member, kind, error);
}

cantle_status offer_stage(stage *s, cantle_error *error)
{
    TRY(offer_stage_point(s, BEST_POINT, error));
    return offer_stage_point(s, LATEST_POINT, error);
}

cantle_status report_checkpoint(run *r, cantle_error *error)
{
    seal_state(r);
    cantle_result *result = NULL;
    TRY(make_result(&r->limits, &r->answer, r->device, run_precision(r), &result, error));
    if (r->options->checkpoint && group_status(r->group, NULL) == CANTLE_OK)
        r->options->checkpoint(r->options->checkpoint_user, result);
    cantle_result_destroy(result);
    r->limits.next_checkpoint = solve_seconds(&r->limits) + r->options->checkpoint_interval;
    return CANTLE_OK;
}

cantle_status save_checkpoint(run *r, stage *s, cantle_error *error)
{
    TRY(offer_stage(s, error));
    TRY(save_state(r, s, error));
    return report_checkpoint(r, error);
}

/* Goes on from the latest point and steps, on the run's device and with its settings. */
static cantle_status reload(run *r, stage *s, cantle_error *error)
{
    step_state steps = pdhg_steps(r->solver->engine);
    TRY(offer_stage(s, error));
    return r->answer.ended ? CANTLE_OK : load_stage(r, s, &steps, error);
}

static cantle_status follow_placement(run *r, stage *s, cantle_error *error)
{
    TRY(choose_device(r, chain_inner(&s->chain), error));
    return r->device == s->loop.method->device ? CANTLE_OK : reload(r, s, error);
}

/* Refinement gives a point more digits than fp32 has, but not a ray, nor the matrix. Iterates that wander for
 * want of those gain now and then by chance, and so might never count as stalled. */
static cantle_status leave_fp32(run *r, stage *s, cantle_error *error)
{
    TRY(offer_stage(s, error));
    if (r->answer.ended)
        return CANTLE_OK;
    log_line(r->options, CANTLE_LOG_INFO, "Iterations in fp32 have stalled; going on in fp64");
    TRY(read_stage(s, BEST_POINT, error));
    r->left_fp32 = true;
    TRY(choose_settings(r, error));
    return load_stage(r, s, NULL, error);
}

/* Halpern's iteration does not damp rounding, so the residuals float at hundreds of times that of one product. Around
 * an origin they fall to the last. */
static cantle_status refine_fp64(run *r, stage *s, cantle_error *error)
{
    log_line(r->options, CANTLE_LOG_INFO, "The steps are down to rounding; going on with a correction to this point");
    r->refines_fp64 = true;
    TRY(choose_settings(r, error));
    return reload(r, s, error);
}

static bool goes_on(const run *r, const stage *s)
{
    return !r->answer.ended && !(s->presolved && s->watched.misleads) &&
           !(s->patience && r->answer.iterations >= s->patience);
}

static cantle_status act_on_check(run *r, stage *s, cantle_error *error)
{
    method_state state = member_state(&s->loop, 0);
    log_progress(&r->log, &state.errors);
    TRY(try_proofs(&s->loop, error));
    if (!r->answer.ended && checkpoint_is_due(&r->limits))
        TRY(save_checkpoint(r, s, error));
    if (!goes_on(r, s))
        return CANTLE_OK;
    if ((state.stalled || state.slow) && can_leave_fp32(r))
        return leave_fp32(r, s, error);
    if (state.stalled)
        return CANTLE_OK;
    if (state.floats)
        return refine_fp64(r, s, error);
    for (const finisher *const *each = finishers; *each; each++)
        if ((*each)->is_due(r, s))
            return (*each)->finish(r, s, error);
    return follow_placement(r, s, error);
}

static cantle_status iterate(run *r, stage *s, cantle_error *error)
{
    const cantle_solver *solver = r->solver;
    double weight = solver->engine && solver->engine_is_presolved == s->presolved ? solver->start_weight : 0;
    step_state steps = fresh_step_state(weight);
    TRY(load_stage(r, s, weight > 0 ? &steps : NULL, error));
    TRY(restore_state(r, s, error));
    while (goes_on(r, s)) {
        TRY(advance_members(&s->loop, INT64_MAX, error));
        TRY(act_on_check(r, s, error));
        if (goes_on(r, s))
            end_at_limits(&s->loop);
    }
    const lp_answer *a = &r->answer;
    if (!a->ended || a->outcome != CANTLE_OPTIMAL)
        TRY(offer_stage(s, error));
    return a->ended && is_limit(a->outcome) ? save_state(r, s, error) : CANTLE_OK;
}

static void find_start(lp_answer *a, stage *s)
{
    const lp_problem *lp = chain_inner(&s->chain);
    s->point = chain_room(&s->chain, a->trial.point);
    if (a->has_best) {
        point_copy(a->lp, &a->best.point, &a->trial.point);
        chain_forward(&s->chain, a->trial.point);
    } else {
        point_clear(lp, &s->point);
    }
    prepare_start(lp, &s->point, a->threads);
}

static cantle_status try_stage(run *r, transform_chain chain, bool presolved, int64_t patience, cantle_error *error)
{
    lp_answer *a = &r->answer;
    stage s = {chain, presolved, .patience = patience, .watched = watch_lp(a), .polish = {0, 1}};
    s.loop = (check_loop){
        NULL, &s.chain,   &r->limits, should_stop, &r->limits, a->iterations, a->iterations + FIRST_RAY_SEARCH,
        1,    &s.watched, &s.place,   &s.point,    &s.found};
    lp_counts counts = count_lp(r->group, chain_inner(&chain));
    a->profile.rows = counts.rows, a->profile.cols = counts.cols, a->profile.nnz = counts.nnz;
    r->last_chain = chain;
    pivot_first(r, &chain);
    interior_first(r, &chain);
    if (a->ended)
        return CANTLE_OK;
    find_start(a, &s);
    end_at_limits(&s.loop);
    if (a->ended || !counts.nnz) {
        offer_point(a, &s.chain, &s.point);
        if (a->ended)
            return CANTLE_OK;
        find_start(a, &s); /* the offer has used its room */
    }
    TRY(spread_stage(r, &s, error));
    cantle_status status = iterate(r, &s, error);
    active_set_release(&s.active);
    return status;
}

/* A limit that cuts the set-up short, and a GPU that fails, send the stage back to the best point so far. In the first
 * case it ends there. */
cantle_status solve_stage(run *r, transform_chain chain, bool presolved, int64_t patience, cantle_error *error)
{
    cantle_error failure = {0};
    while (try_stage(r, chain, presolved, patience, &failure) != CANTLE_OK) {
        solver_drop_engine(r->solver);
        if (failure.status == CANTLE_CANCELLED)
            continue;
        if (r->answer.memory.failed || !placement_gives_up(&r->solver->devices, r->options, r->device, &failure))
            return FAIL(error, failure.status, "%s", failure.message);
        r->device = NULL;
        if (r->answer.ended) {
            evaluate_best(&r->answer);
            break;
        }
    }
    return CANTLE_OK;
}
