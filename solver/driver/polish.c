/* Feasibility polishing. Without an objective PDHG converges much faster, so from a point whose gap is good enough it
 * seeks x with no costs and y with no bounds, and tries the pair. */
#include "solver/driver/run.h"

#include "core/base/parallel.h"

enum { BUDGET_DIVISOR = 8 }; /* each half may take this fraction of the iterations so far */

static const double *zero_finite(pool *owner, const double *values, int32_t count)
{
    double *zeroed = POOL_ARRAY(owner, double, count);
    for (int32_t k = 0; zeroed && k < count; k++)
        zeroed[k] = isinf(values[k]) ? values[k] : 0;
    return zeroed;
}

/* Iterates from `point`, and leaves the last one there if that error has fallen inside its tolerance. */
static cantle_status seek_feasibility(run *r, stage *s, const lp_problem *lp, error_id which, const step_state *main,
                                      const lp_point *point, bool *found, cantle_error *error)
{
    step_state steps = fresh_step_state(main->primal_weight);
    TRY(pdhg_load(r->solver->engine, lp, &r->answer.tolerances, point, &steps, error));
    int64_t end = min_int(r->answer.iterations + main->iterations / BUDGET_DIVISOR, r->options->iteration_limit);
    *found = false;
    while (!*found && r->answer.iterations < end && !should_stop(&r->limits)) {
        TRY(advance_members(&s->loop, end - r->answer.iterations, error));
        kkt_errors errors = member_state(&s->loop, 0).errors;
        *found = error_excess(&errors, &r->answer.tolerances, which) <= 1;
    }
    if (!*found)
        return CANTLE_OK;
    TRY(read_stage(s, LATEST_POINT, error));
    point_copy(lp, &s->point, point);
    return CANTLE_OK;
}

static cantle_status polish_and_resume(run *r, stage *s, pool *scratch, cantle_error *error)
{
    const lp_problem *lp = chain_inner(&s->chain);
    lp_problem costless = *lp, boundless = *lp;
    costless.cost = zero_finite(scratch, lp->cost, lp->cols);
    boundless.col_lower = zero_finite(scratch, lp->col_lower, lp->cols);
    boundless.col_upper = zero_finite(scratch, lp->col_upper, lp->cols);
    boundless.row_lower = zero_finite(scratch, lp->row_lower, lp->rows);
    boundless.row_upper = zero_finite(scratch, lp->row_upper, lp->rows);
    lp_point latest, primal, dual;
    if (!point_allocate(scratch, lp, &latest) || !point_allocate(scratch, lp, &primal) ||
        !point_allocate(scratch, lp, &dual) || scratch->failed)
        return OUT_OF_MEMORY(error, "polishing");
    lp_point pair = {primal.x, dual.y};
    point_copy(lp, &s->point, &latest);
    point_copy(lp, &s->point, &pair);
    step_state steps = pdhg_steps(r->solver->engine);
    bool found = false;
    TRY(seek_feasibility(r, s, &costless, PRIMAL_ERROR, &steps, &primal, &found, error));
    if (found)
        TRY(seek_feasibility(r, s, &boundless, DUAL_ERROR, &steps, &dual, &found, error));
    if (found)
        offer_point(&r->answer, &s->chain, &pair);
    return pdhg_load(r->solver->engine, lp, &r->answer.tolerances, &latest, &steps, error);
}

static bool polish_is_due(run *r, stage *s)
{
    kkt_errors errors = member_state(&s->loop, 0).errors;
    return r->options->polish == SWITCH_ON && r->answer.iterations >= s->next_polish &&
           error_excess(&errors, &r->answer.tolerances, GAP_ERROR) <= 1;
}

static cantle_status polish(run *r, stage *s, cantle_error *error)
{
    s->next_polish = 2 * r->answer.iterations;
    TRY(read_stage(s, BEST_POINT, error)); /* a load forgets it */
    offer_point(&r->answer, &s->chain, &s->point);
    TRY(read_stage(s, LATEST_POINT, error));
    SCRATCH_POOL(scratch);
    return r->answer.ended ? CANTLE_OK : polish_and_resume(r, s, &scratch, error);
}

const finisher polishing = {polish_is_due, polish};
