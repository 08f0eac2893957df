/* The turns that the simplex method takes in a single solve: from a basis, first, when PDHG stalls, and last. */
#include "solver/driver/run.h"

#include <inttypes.h>

/* Crossover on the presolved LP needs a second one after it, which pays only if that LP is so many times smaller. */
enum { WORTHWHILE_REDUCTION = 3 };

static bool poll_limits(void *user)
{
    run *r = user;
    log_pivoting(&r->log);
    bool has_worked = r->pivot_polls++ > 0; /* however short the interval is */
    return wants_to_stop(&r->limits) || (has_worked && checkpoint_is_due(&r->limits));
}

/* It is made in an answer of its own, so that the clock does not change the course of the solve. */
static bool save_pivots_checkpoint(void *user)
{
    run *r = user;
    if (limit_is_reached(&r->limits))
        return false;
    lp_answer *a = &r->answer, kept = *a;
    a->memory = (pool){0}, a->best = (lp_candidate){0}, a->has_best = false;
    if (kept.has_best)
        offer_point(a, &(transform_chain){.outer = a->lp}, &kept.best.point);
    pivoter_offer_progress(&r->pivoter);
    if (!a->ended)
        end_answer(a, CANTLE_INTERRUPTED);
    save_pivots(r);
    if (a->has_best && (r->device || choose_device(r, a->lp, NULL) == CANTLE_OK))
        (void)report_checkpoint(r, NULL); /* a later one may find the memory */
    pool_release(&a->memory);
    *a = kept;
    r->pivot_polls = 0;
    return true;
}

void begin_pivots(run *r)
{
    cantle_solver *solver = r->solver;
    r->pivoter =
        (pivoter){&r->answer, pivot_limits(r->options, &solver->lp), save_pivots_checkpoint, .own = solver->simplex};
    r->last_chain = (transform_chain){.outer = r->answer.lp};
    r->pivoter.limits.should_stop = poll_limits;
    r->pivoter.limits.user = r;
    solver->simplex = NULL;
}

static bool has_given_up(const run *r)
{
    return r->pivoter.state > PIVOTS_SETTLED;
}

static void take_turn(run *r, int64_t work, const char *title)
{
    int64_t before = r->answer.pivots;
    log_line(r->options, CANTLE_LOG_INFO, "%s", title);
    pivoter_take_turn(&r->pivoter, work);
    log_line(r->options, CANTLE_LOG_INFO, "%s after %" PRId64 " pivots",
             r->pivoter.state == PIVOTS_SETTLED ? "Done" : "Stopped", r->answer.pivots - before);
    if (r->pivoter.state == PIVOTS_SETTLED)
        report_progress(&r->log, &r->answer.best.errors);
}

/* Where the simplex method is the only one, its limits are the solve's. */
static void take_first_turn(run *r, int64_t work, const char *title)
{
    lp_answer *a = &r->answer;
    take_turn(r, work, title);
    if (r->pivoter.state != PIVOTS_UNFINISHED || (work < SIMPLEX_NO_LIMIT && !limit_is_reached(&r->limits)))
        return;
    pivoter_offer_progress(&r->pivoter);
    if (!a->ended && a->has_best)
        end_answer(a, !limit_is_reached(&r->limits) ? CANTLE_ITERATION_LIMIT
                      : r->limits.interrupted       ? CANTLE_INTERRUPTED
                                                    : CANTLE_TIME_LIMIT);
}

void pivot_from_basis(run *r)
{
    const cantle_solver *solver = r->solver;
    if (!solver->has_basis)
        return;
    if (!may_start_from_basis(r->options)) {
        log_line(r->options, solver->start.x ? CANTLE_LOG_INFO : CANTLE_LOG_WARNING,
                 "The basis is not used: with these options the solve does not begin with the simplex method");
        return;
    }
    r->began_at_basis = true;
    pivoter_start_from_basis(&r->pivoter, r->pivoter.own ? NULL : &solver->basis);
    take_first_turn(r, restart_budget(r->options, r->answer.lp, solver->cold_work), "Simplex from a basis");
}

/* From the best point, or cold if that is no more than zeros. */
static void start_from_best(run *r, const transform_chain *chain)
{
    lp_answer *a = &r->answer;
    bool is_warm = false;
    for (int32_t row = 0; a->has_best && row < a->lp->rows; row++)
        is_warm |= a->best.point.y[row] != 0;
    for (int32_t col = 0; a->has_best && col < a->lp->cols; col++)
        is_warm |= a->best.point.x[col] != 0;
    lp_point point = is_warm ? chain_forward(chain, a->best.point) : (lp_point){0};
    pivoter_start(&r->pivoter, chain, is_warm ? &point : NULL);
}

void pivot_first(run *r, const transform_chain *chain)
{
    int64_t work = first_budget(r->options, r->answer.lp);
    if (r->pivoter.state != PIVOTS_NOT_STARTED || !may_pivot(r->options))
        return;
    bool restored = restore_pivots(r, chain) || restore_pivots(r, &(transform_chain){.outer = r->answer.lp});
    if (!work || (!restored && r->earlier_iterations && r->options->method != METHOD_SIMPLEX))
        return;
    if (!restored)
        start_from_best(r, chain);
    take_first_turn(r, work, "Simplex");
}

static int64_t turn_budget(const run *r, const stage *s)
{
    const lp_problem *lp = chain_inner(&s->chain);
    return takeover_budget(r->options, lp, work_of_one_core(r->device, lp, pdhg_work(r)));
}

static bool takeover_is_due(run *r, stage *s)
{
    kkt_errors errors = member_state(&s->loop, 0).errors;
    return has_stalled(&r->stalls, all_iterations(r), largest_excess(&errors, &r->answer.tolerances)) &&
           !has_given_up(r) && turn_budget(r, s);
}

static cantle_status take_over(run *r, stage *s, cantle_error *error)
{
    if (wants_new_guess(&r->stalls) || r->pivoter.state == PIVOTS_NOT_STARTED) {
        TRY(read_stage(s, BEST_POINT, error));
        pivoter_start(&r->pivoter, &s->chain, &s->point);
    }
    take_turn(r, turn_budget(r, s), "Progress is slow; trying simplex");
    return CANTLE_OK;
}

const finisher takeover = {takeover_is_due, take_over};

static void explain_missing_vertex(const run *r)
{
    static const char *const reasons[] = {
        [PIVOTS_NOT_STARTED] = "the solve has reached a limit",
        [PIVOTS_UNFINISHED] = "the solve has reached a limit",
        [PIVOTS_TOO_MUCH_FILL] = "the factors of a basis would take over half of the machine's memory",
        [PIVOTS_OUT_OF_MEMORY] = "the simplex method ran out of memory",
        [PIVOTS_FAILED] = "rounding error keeps the simplex method from an answer within the tolerance",
    };
    if (insists_on_vertex(r->options) && !r->answer.ray && r->pivoter.state != PIVOTS_SETTLED)
        log_line(r->options, CANTLE_LOG_WARNING, "the answer is no vertex: %s", reasons[r->pivoter.state]);
}

void cross_over(run *r)
{
    lp_answer *a = &r->answer;
    int64_t work = crossover_budget(r->options, a->lp, pdhg_work(r), a->outcome, 1);
    /* Rounding may spare another start, but fill and memory will not. */
    bool may_succeed = r->pivoter.state <= PIVOTS_UNFINISHED || r->pivoter.state == PIVOTS_FAILED;
    if (work && may_succeed && a->pivots < r->options->iteration_limit && !wants_to_stop(&r->limits)) {
        bool is_much_smaller = lp_size(chain_inner(&r->last_chain)) <= lp_size(a->lp) / WORTHWHILE_REDUCTION;
        start_from_best(r, is_much_smaller ? &r->last_chain : &(transform_chain){.outer = a->lp});
        take_turn(r, work, "Crossover");
    }
    explain_missing_vertex(r);
}

/* The next solve starts from the basis that settled this one, with its factors and weights. */
void end_pivots(run *r)
{
    cantle_solver *solver = r->solver;
    pivoter *p = &r->pivoter;
    save_pivots(r);
    solver->has_basis = p->state == PIVOTS_SETTLED && !p->reduced && solver_has_room_for_basis(solver);
    if (solver->has_basis) {
        simplex_read_basis(p->own, &solver->basis);
        solver->simplex = p->own;
        p->own = NULL;
    }
    if (!r->began_at_basis || r->answer.iterations)
        solver->cold_work = pdhg_work(r) + p->work;
    pivoter_release(p);
}
