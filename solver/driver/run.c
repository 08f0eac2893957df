/* The order of a solve: what is plain, the start, the presolved LP, and the caller's own if that is not enough. */
#include "solver/driver/run.h"

#include "core/base/clock.h"
#include "solver/driver/result.h"

/* On a GPU, presolve takes as long as it saves in about this many iterations, and a near start often needs fewer. */
enum { DEFERRED_ITERATIONS = 4000 };

static cantle_status solve_as_given(run *r, int64_t patience, cantle_error *error)
{
    return solve_stage(r, (transform_chain){.outer = r->answer.lp}, false, patience, error);
}

static cantle_status refresh_presolve(run *r, cantle_error *error)
{
    cantle_solver *solver = r->solver;
    bool stale = solver->presolve_is_stale, reusable = r->options->reusable == SWITCH_ON;
    solver->presolve_is_stale = false;
    lp_problem own = *r->answer.lp;
    own.share = NULL; /* rank 0 has it all, and the other ranks presolve an empty LP */
    if (solver->presolve && !solver->presolve_was_cut && (!stale || reusable))
        return stale ? presolve_update(solver->presolve, &own, error) : CANTLE_OK;
    solver_drop_setup(solver);
    solver->start_weight = 0; /* it belongs to the old scaling */
    presolve_settings settings = {r->answer.threads,
                                  reusable,
                                  wants_to_stop,
                                  &r->limits,
                                  r->answer.tolerances.scaling.factor[ROWS],
                                  r->answer.tolerances.scale.bounds.typical};
    TRY(presolve_create(&own, &settings, &solver->presolve, error));
    solver->presolve_was_cut = wants_to_stop(&r->limits);
    return CANTLE_OK;
}

static cantle_status try_without_presolve(run *r, cantle_error *error)
{
    cantle_solver *solver = r->solver;
    if (!solver->defers_presolve || r->resumes || !r->answer.has_best || r->group)
        return CANTLE_OK;
    cantle_device *device = NULL;
    TRY(placement_choose(&solver->devices, r->options, lp_size(r->answer.lp), 0, &device, error));
    if (!device_is_host(device))
        TRY(solve_as_given(r, DEFERRED_ITERATIONS, error));
    solver->defers_presolve = r->answer.ended;
    return CANTLE_OK;
}

static cantle_status solve_presolved(run *r, cantle_error *error)
{
    TRY(try_without_presolve(r, error));
    if (r->answer.ended)
        return CANTLE_OK;
    double began = clock_seconds();
    TRY(refresh_presolve(r, error));
    r->answer.profile.presolve += clock_seconds() - began;
    if (group_any(r->group, presolve_finds_no_solution(r->solver->presolve))) {
        log_line(r->options, CANTLE_LOG_INFO, "Presolve finds no solution; looking for the proof without it");
        return CANTLE_OK;
    }
    transform_chain chain = presolve_chain(r->solver->presolve);
    log_lp(&r->log, "Presolved", chain_inner(&chain));
    TRY(solve_stage(r, chain, true, 0, error));
    if (!r->answer.ended)
        log_line(r->options, CANTLE_LOG_INFO, "The answer does not hold after postsolve; going on without presolve");
    return CANTLE_OK;
}

static cantle_status solve_in_stages(run *r, cantle_error *error)
{
    lp_answer *a = &r->answer;
    if (a->ended)
        return CANTLE_OK;
    begin_pivots(r);
    pivot_from_basis(r);
    if (!a->ended && r->solver->start.x && !offer_start(a, &r->solver->start))
        log_line(r->options, CANTLE_LOG_WARNING,
                 "the start is so large that its residuals overflow or drown in rounding; it is not used");
    if (!a->ended && r->options->presolve == SWITCH_ON && !r->solver->in_blocks && !r->outlasted_presolve)
        TRY(solve_presolved(r, error));
    if (!a->ended)
        TRY(solve_as_given(r, 0, error));
    cross_over(r);
    interior_last(r);
    end_pivots(r);
    return CANTLE_OK;
}

/* A primal ray says only that the LP has no optimum. That its rows have no solution would be the more useful news, so
 * they are solved with no costs. */
static cantle_status settle_feasibility(run *r, cantle_error *error)
{
    lp_answer *a = &r->answer;
    const lp_problem *own = a->lp;
    const lp_tolerances tolerances = a->tolerances;
    const double *ray = a->ray;
    lp_problem costless = *own;
    costless.quadratic = (csr){0};
    if (!(costless.cost = POOL_ZEROS(&a->memory, double, own->cols)))
        return OUT_OF_MEMORY(error, "the costs");
    log_line(r->options, CANTLE_LOG_INFO, "The objective has no bound; looking for a feasible point");
    solver_drop_setup(r->solver);
    a->lp = &costless, a->ray = NULL, a->ended = a->has_best = false;
    tolerances_set_scales(a->lp, &r->solver->scaling, a->threads, &a->tolerances);
    r->limits.next_checkpoint = INFINITY;
    cantle_status status = solve_in_stages(r, error);
    a->lp = own, a->tolerances = tolerances;
    solver_drop_setup(r->solver);
    r->solver->start_weight = 0;
    TRY(status);
    evaluate_best(a);
    if (a->outcome != CANTLE_PRIMAL_INFEASIBLE) {
        a->ray = ray;
        end_answer(a, CANTLE_DUAL_INFEASIBLE);
    }
    a->at_vertex = false;
    return CANTLE_OK;
}

static cantle_status prepare(run *r, cantle_error *error)
{
    cantle_solver *solver = r->solver;
    const lp_problem *lp = &solver->lp;
    placement_start(&solver->devices, r->options, lp_size(lp));
    log_lp(&r->log, "Model", lp);
    TRY(admit_quadratic(r, error));
    placement_settle(&solver->devices, lp_size(lp));
    TRY(solver_analyse_matrix(solver, error));
    r->answer = begin_answer(r->options, lp, &solver->scaling, solver_threads(solver));
    r->answer.profile.presolve = solve_seconds(&r->limits);
    return answer_has_room(&r->answer) ? CANTLE_OK : OUT_OF_MEMORY(error, "a solution");
}

/* The next run starts from this one's point. */
static cantle_status remember_point(run *r, cantle_error *error)
{
    cantle_solver *solver = r->solver;
    lp_point start = solver->start;
    if (!start.x)
        start = (lp_point){POOL_ARRAY(&solver->memory, double, solver->lp.cols),
                           POOL_ARRAY(&solver->memory, double, solver->lp.rows)};
    if (!start.x || !start.y)
        return OUT_OF_MEMORY(error, "a start");
    solver->start = start;
    solver->start_weight = solver->engine ? pdhg_steps(solver->engine).primal_weight : 0;
    fill_point(&r->answer, &r->answer.best.point, &start);
    return cantle_solver_set_state(solver, r->answer.state.values, r->answer.state.size, error);
}

static cantle_status solve(run *r, cantle_error *error)
{
    lp_answer *a = &r->answer;
    TRY(prepare(r, error));
    TRY(solver_join_rounded_bounds(r->solver, &a->tolerances, error));
    take_state(r);
    settle_crossed_bounds(a);
    if (a->ended)
        log_crossed_bounds(&r->log);
    /* In blocks, a rank lacks the bounds of other ranks' rows. */
    if (!a->ended && !r->solver->in_blocks && group_any(r->group, has_unbounded_column(a->lp, a->threads)))
        settle_unbounded_columns(a);
    TRY(solve_in_stages(r, error));
    if (a->outcome == CANTLE_DUAL_INFEASIBLE)
        TRY(settle_feasibility(r, error));
    if (a->memory.failed)
        return OUT_OF_MEMORY(error, "a solution");
    if (!r->device) /* a back end that was named must work even so */
        TRY(choose_device(r, a->lp, error));
    if (a->ray && a->outcome == CANTLE_PRIMAL_INFEASIBLE) /* the log multiplies it */
        a->ray = share_extend(a->lp->share, COLUMNS, a->ray);
    TRY(group_status(r->group, error));
    seal_state(r);
    return a->ray || a->outcome == CANTLE_NUMERICAL_ERROR ? CANTLE_OK : remember_point(r, error);
}

static cantle_status run_solver(cantle_solver *solver, cantle_result **out, cantle_error *error)
{
    TRY(solver_require_model(solver, error));
    TRY(align_ranks(solver, error));
    TRY(solver_require_continuous(solver, error));
    TRY(check_vertex_options(&solver->options, error));
    cantle_options without_pivots = solver->options;
    without_pivots.vertex = VERTEX_OFF;
    run r = {solver, is_quadratic(&solver->lp) ? &without_pivots : &solver->options, solver->options.group,
             .log = {.limits = &r.limits, .answer = &r.answer}};
    begin_limits(&r.limits, solver);
    cantle_status status = solve(&r, error);
    if (status == CANTLE_OK) {
        log_outcome(&r.log, &r.settings);
        status = make_result(&r.limits, &r.answer, r.device, run_precision(&r), out, error);
    }
    pivoter_release(&r.pivoter);
    pool_release(&r.answer.memory);
    return status;
}

cantle_status cantle_solver_run(cantle_solver *solver, cantle_result **out, cantle_error *error)
{
    *out = NULL;
    cantle_error problem = {0}; /* other ranks may want the message where this one does not */
    cantle_status status = cantle_group_agree(solver->options.group, run_solver(solver, out, &problem), &problem);
    if (status == CANTLE_OK)
        return CANTLE_OK;
    solver_drop_setup(solver);
    cantle_result_destroy(*out);
    *out = NULL;
    return FAIL(error, status, "%s", problem.message);
}
