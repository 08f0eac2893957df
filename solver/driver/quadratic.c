/* What a solve of a QP does besides PDHG: it refuses what is not convex, and gives the interior-point method the turns
 * that the simplex method has in an LP's: first, when PDHG stalls, and last. */
#include "solver/driver/run.h"

#include "solver/interior/convexity.h"
#include "solver/interior/interior.h"

#include <float.h>
#include <inttypes.h>

/* A small QP may have about two seconds, and any other a few hundredths. */
#define SMALL_QP 200000
#define SMALL_QP_WORK 1e10
#define SLIGHT_WORK 5e7
/* The budgets as multiples of PDHG's work. */
#define TAKEOVER_SHARE 2
#define LAST_SHARE 0.05
#define RESCUE_SHARE 10

/* Steps near the end are few and gain much. They expose rows so badly conditioned that a point within the tolerance is
 * still far from the optimum. */
#define WANTED_ERROR 1e-9
#define MISSED_ERROR 1e-8
#define MARGIN 0.1

enum { NAME_SIZE = 64 };

typedef struct {
    char text[NAME_SIZE];
} column_name;

static column_name name_column(const cantle_model *model, int32_t col)
{
    column_name name;
    if (model->lp.col_names && *model->lp.col_names[col])
        snprintf(name.text, sizeof name.text, "'%.40s'", model->lp.col_names[col]);
    else
        snprintf(name.text, sizeof name.text, "%d", col);
    return name;
}

static cantle_status refuse_concavity(const cantle_solver *solver, entry_place at, cantle_error *error)
{
    bool maximize = solver->sense < 0;
    return FAIL(error, CANTLE_BAD_INPUT,
                "the objective is not %s: Q is not %s semidefinite, as a direction along column%s %s%s%s shows",
                maximize ? "concave, which maximising needs" : "convex", maximize ? "negative" : "positive",
                at.col >= 0 ? "s" : "", name_column(solver->model, at.row).text, at.col >= 0 ? " and " : "",
                at.col >= 0 ? name_column(solver->model, at.col).text : "");
}

static cantle_status require_convex(run *r, cantle_error *error)
{
    cantle_solver *solver = r->solver;
    SCRATCH_POOL(scratch);
    convexity_finding found =
        test_convexity(&solver->lp.quadratic, solver_threads(solver), (stop_hook){wants_to_stop, &r->limits}, &scratch);
    if (scratch.failed)
        return OUT_OF_MEMORY(error, "the test of convexity");
    if (found.verdict == NOT_CONVEX)
        return refuse_concavity(solver, found.at, error);
    if (found.verdict == NEARLY_CONVEX)
        return FAIL(
            error, CANTLE_BAD_INPUT,
            "Q is slightly indefinite, so a saddle could pass for the optimum. If that is rounding in the data, "
            "give more digits, or multiply Q's diagonal by %g",
            1 + SLIGHT_CONCAVITY);
    if (found.is_assumed)
        log_line(r->options, CANTLE_LOG_INFO,
                 "Convexity is assumed: Q is too large to factor, and a search finds no direction against it");
    solver->is_convex = !found.was_stopped;
    return CANTLE_OK;
}

cantle_status admit_quadratic(run *r, cantle_error *error)
{
    const cantle_solver *solver = r->solver;
    const cantle_options *asked = &solver->options;
    const char *only_linear = asked->group                      ? "a distributed solve"
                              : asked->method == METHOD_SIMPLEX ? "the method simplex"
                              : asked->method == METHOD_CLASSIC ? "the method classic"
                              : asked->vertex == VERTEX_ON      ? "a vertex"
                              : asked->polish == POLISH_ON      ? "polishing"
                                                                : NULL;
    if (only_linear)
        TRY(solver_require_linear(solver, only_linear, error));
    return is_quadratic(&solver->lp) && !solver->is_convex ? require_convex(r, error) : CANTLE_OK;
}

/* One solve, and the rays that it shows. A slight ray is within the tolerance of a point, but keeps the method from the
 * error that it wants. */
static interior_result solve_once(run *r, const transform_chain *chain, interior_start from, double work, pool *scratch)
{
    lp_answer *a = &r->answer;
    interior_limits limits = {work, r->options->iteration_limit, {wants_to_stop, &r->limits}};
    double wanted = fmin(WANTED_ERROR, MARGIN * least_tolerance(&a->tolerances));
    interior_result found = interior_solve(chain_inner(chain), from, wanted, &limits, scratch);
    if (!found.steps || scratch->failed)
        return found;
    log_line(r->options, CANTLE_LOG_INFO, "Interior point: an error of %.1e after %" PRId64 " steps", found.error,
             found.steps);
    const lp_point *const rays[] = {&found.last, &found.farthest};
    for (int k = 0; k < 2 && found.error > MISSED_ERROR && !found.ran_out_of_work; k++)
        for (int side = ROWS; side >= COLUMNS && !a->ray; side--)
            offer_ray(a, chain, (side_id)side, point_side(rays[k], (side_id)side), CLEANING_STEPS);
    return found;
}

/* Where the optimum is not unique, x or y may stay as huge as it began. Its rounding then stalls the steps, or hides a
 * gap or a ray. */
static interior_result solve_from_both_starts(run *r, const transform_chain *chain, double work, pool *scratch)
{
    interior_result first = solve_once(r, chain, COVERING_START, work, scratch);
    double hidden = fmin(DBL_EPSILON * first.largest, sqrt(WANTED_ERROR));
    if (r->answer.ray || first.ran_out_of_work || scratch->failed || fmax(first.error, hidden) <= MISSED_ERROR)
        return first;
    interior_result second = solve_once(r, chain, SMALL_START, work - first.work, scratch);
    return second.error < fmax(first.error, hidden) ? second : first;
}

static bool may_take_turn(const run *r)
{
    return is_quadratic(&r->solver->lp) && r->options->method == METHOD_AUTO && r->options->iteration_limit > 0;
}

static void take_turn(run *r, const transform_chain *chain, double work)
{
    lp_answer *a = &r->answer;
    if (work <= r->interior_work || wants_to_stop(&r->limits))
        return;
    SCRATCH_POOL(scratch);
    interior_result found = solve_from_both_starts(r, chain, work, &scratch);
    r->interior_work = found.ran_out_of_work ? 2 * work : INFINITY;
    if (a->ray) /* it overrules a point within the tolerance, and a result has some point beside it */
        evaluate_best(a);
    else if (!scratch.failed && found.error <= fmax(least_tolerance(&a->tolerances), sqrt(WANTED_ERROR)))
        offer_point(a, chain, &found.best);
    if (found.steps && !scratch.failed && a->ended) /* without the memory for it, PDHG goes on */
        report_progress(&r->log, &a->best.errors);
}

static double allowance(const lp_problem *lp)
{
    return lp_size(lp) <= SMALL_QP ? SMALL_QP_WORK : SLIGHT_WORK;
}

void interior_first(run *r, const transform_chain *chain)
{
    r->interior_work = 0;
    if (may_take_turn(r) && !r->answer.ended && !asks_for_pdhg(&r->solver->options))
        take_turn(r, chain, allowance(chain_inner(chain)));
}

static bool interior_is_due(run *r, stage *s)
{
    kkt_errors errors = member_state(&s->loop, 0).errors;
    return may_take_turn(r) &&
           has_stalled(&r->stalls, all_iterations(r), largest_excess(&errors, &r->answer.tolerances));
}

static cantle_status interior_take_over(run *r, stage *s, cantle_error *error)
{
    take_turn(r, &s->chain, SLIGHT_WORK + TAKEOVER_SHARE * (double)pdhg_work(r));
    return CANTLE_OK;
}

const finisher interior_takeover = {interior_is_due, interior_take_over};

/* Also after a start that was within the tolerance as it came, since an edit may have left a slight ray. */
void interior_last(run *r)
{
    const lp_answer *a = &r->answer;
    if (!may_take_turn(r) || (a->outcome != CANTLE_OPTIMAL && a->outcome != CANTLE_NUMERICAL_ERROR))
        return;
    double share = a->outcome == CANTLE_OPTIMAL ? LAST_SHARE : RESCUE_SHARE;
    take_turn(r, &r->last_chain, allowance(chain_inner(&r->last_chain)) + share * (double)pdhg_work(r));
}
