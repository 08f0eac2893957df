/* Feasibility polishing. Without an objective PDHG converges much faster, so from a point whose gap is good enough it
 * seeks x with no costs and y with no bounds, and tries the pair. */
#include "solver/driver/run.h"

enum { BUDGET_DIVISOR = 8 }; /* each half may take this fraction of the iterations so far */

static const double *zero_finite(pool *owner, const double *values, int32_t count)
{
    double *zeroed = POOL_ARRAY(owner, double, count);
    for (int32_t k = 0; zeroed && k < count; k++)
        zeroed[k] = isinf(values[k]) ? values[k] : 0;
    return zeroed;
}

/* Iterates from `point`, and leaves the last one there if that error has fallen inside its tolerance. */
static cantle_status seek_feasibility(run *r, const lp_problem *lp, error_id which, const pdhg_pace *main,
                                      const lp_point *point, bool *found, cantle_error *error)
{
    pdhg *engine = r->solver->engine;
    pdhg_pace pace = pdhg_fresh_pace(main->weight);
    TRY(pdhg_load(engine, lp, &r->goal, point, &pace, error));
    const pdhg_state *state = pdhg_status(engine);
    int64_t budget = main->iterations / BUDGET_DIVISOR;
    *found = false;
    while (!*found && state->pace.iterations < budget && r->iterations < r->options->iteration_limit &&
           !run_should_stop(r)) {
        TRY(advance(r, budget - state->pace.iterations, error));
        *found = error_excess(&state->figures, &r->goal, which) <= 1;
    }
    return *found ? pdhg_latest_point(engine, point, error) : CANTLE_OK;
}

static cantle_status try_pair(run *r, const stage *s, const pdhg_pace *pace, pool *scratch, cantle_error *error)
{
    const lp_problem *lp = s->lp;
    lp_problem costless = *lp, boundless = *lp;
    costless.cost = zero_finite(scratch, lp->cost, lp->cols);
    boundless.col_lower = zero_finite(scratch, lp->col_lower, lp->cols);
    boundless.col_upper = zero_finite(scratch, lp->col_upper, lp->cols);
    boundless.row_lower = zero_finite(scratch, lp->row_lower, lp->rows);
    boundless.row_upper = zero_finite(scratch, lp->row_upper, lp->rows);
    lp_point primal, dual;
    if (!point_allocate(scratch, lp, &primal) || !point_allocate(scratch, lp, &dual) || scratch->failed)
        return OUT_OF_MEMORY(error, "polishing");
    lp_point pair = {primal.x, dual.y};
    point_copy(lp, &s->point, &pair);
    bool found = false;
    TRY(seek_feasibility(r, &costless, PRIMAL_ERROR, pace, &primal, &found, error));
    if (found)
        TRY(seek_feasibility(r, &boundless, DUAL_ERROR, pace, &dual, &found, error));
    stage polished = *s;
    polished.point = pair;
    if (found)
        offer_point(r, &polished);
    return CANTLE_OK;
}

cantle_status polish(run *r, const stage *s, cantle_error *error)
{
    pdhg *engine = r->solver->engine;
    pdhg_pace pace = pdhg_status(engine)->pace;
    TRY(pdhg_best_point(engine, &s->point, error)); /* a load forgets it */
    offer_point(r, s);
    TRY(pdhg_latest_point(engine, &s->point, error));
    pool scratch = {0};
    cantle_status status = r->ended ? CANTLE_OK : try_pair(r, s, &pace, &scratch, error);
    if (status == CANTLE_OK)
        status = pdhg_load(engine, s->lp, &r->goal, &s->point, &pace, error);
    pool_release(&scratch);
    return status;
}
