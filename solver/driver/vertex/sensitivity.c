/* Ranging for the caller. */
#include "solver/driver/vertex/budgets.h"

#include "core/base/owned.h"

#include <stdlib.h>

enum { LINES_BETWEEN_POLLS = 64 };

typedef struct {
    cantle_ranging ranging;
    pool memory;
} owned_ranging;

static cantle_status stopped(const solve_limits *limits, cantle_error *error)
{
    return FAIL(error, CANTLE_CANCELLED, "ranging %s", limits->interrupted ? "was interrupted" : "reached a limit");
}

static cantle_status reach_optimum(simplex *engine, solve_limits *clock, cantle_error *error)
{
    simplex_limits limits = limits_for_vertex(clock, SIMPLEX_NO_LIMIT);
    simplex_outcome outcome = SIMPLEX_FAILED;
    TRY(simplex_run(engine, &limits, &outcome, error));
    if (outcome == SIMPLEX_OPTIMAL)
        return CANTLE_OK;
    if (outcome == SIMPLEX_STOPPED || outcome == SIMPLEX_OUT_OF_WORK)
        return stopped(clock, error);
    if (outcome == SIMPLEX_TOO_MUCH_FILL)
        return OUT_OF_MEMORY(error, "the factors of a basis");
    return FAIL(error, CANTLE_BAD_INPUT, "there are no ranges: %s",
                outcome == SIMPLEX_INFEASIBLE  ? "the model is infeasible"
                : outcome == SIMPLEX_UNBOUNDED ? "the model is unbounded"
                                               : "rounding error hides whether the basis is optimal");
}

/* Adding 0 turns -0 into 0. */
static cantle_status range_side(simplex *engine, solve_limits *clock, side_id side, pool *owner,
                                const double **lowest_out, const double **highest_out, cantle_error *error)
{
    int32_t count = side_of_lp(&clock->solver->lp, side).count;
    double *lowest = POOL_ARRAY(owner, double, count), *highest = POOL_ARRAY(owner, double, count);
    if (!lowest || !highest)
        return OUT_OF_MEMORY(error, "the ranges");
    bool is_negated = side == COLUMNS && clock->solver->sense < 0;
    for (int32_t line = 0; line < count; line++) {
        if (line % LINES_BETWEEN_POLLS == 0 && wants_to_stop(clock))
            return stopped(clock, error);
        simplex_range range = (side == ROWS ? simplex_range_row_bound : simplex_range_cost)(engine, line);
        lowest[line] = (is_negated ? -range.highest : range.lowest) + 0.0;
        highest[line] = (is_negated ? -range.lowest : range.highest) + 0.0;
    }
    *lowest_out = lowest, *highest_out = highest;
    return CANTLE_OK;
}

static cantle_status find_ranging(cantle_solver *solver, owned_ranging *owned, cantle_error *error)
{
    solve_limits clock;
    begin_limits(&clock, solver);
    TRY(solver_require_continuous(solver, error));
    TRY(solver_require_linear(solver, "ranging", error));
    TRY(solver_analyse_matrix(solver, error));
    TRY(simplex_create(&solver->lp, &solver->simplex, error));
    simplex *engine = solver->simplex;
    simplex_start_from_basis(engine, &solver->basis);
    TRY(reach_optimum(engine, &clock, error));
    cantle_ranging *out = &owned->ranging;
    *out = (cantle_ranging){solver->lp.rows, solver->lp.cols, .pivots = simplex_pivots(engine)};
    TRY(range_side(engine, &clock, COLUMNS, &owned->memory, &out->cost_lowest, &out->cost_highest, error));
    return range_side(engine, &clock, ROWS, &owned->memory, &out->bound_lowest, &out->bound_highest, error);
}

cantle_status cantle_find_ranging(cantle_model *model, const uint8_t *col_basis, const uint8_t *row_basis,
                                  const cantle_options *options, cantle_ranging **out, cantle_error *error)
{
    *out = NULL;
    cantle_options local = options_or_defaults(options);
    local.group = NULL;
    OWNED(cantle_ranging) ranging = (cantle_ranging *)NEW(owned_ranging, 0);
    if (!ranging)
        return OUT_OF_MEMORY(error, "the ranges");
    OWNED(cantle_solver) solver = NULL;
    TRY(cantle_solver_create(&local, &solver, error));
    TRY(cantle_solver_set_model(solver, model, error));
    TRY(cantle_solver_set_basis(solver, col_basis, row_basis, error));
    TRY(find_ranging(solver, (owned_ranging *)ranging, error));
    *out = HAND_OVER(ranging);
    return CANTLE_OK;
}

void cantle_ranging_destroy(cantle_ranging *ranging)
{
    if (ranging)
        pool_release(&((owned_ranging *)ranging)->memory);
    free(ranging);
}
