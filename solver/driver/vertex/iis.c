/* Irreducible infeasible subsystems. A solve with no costs gives a ray, by whichever method suits the LP. The rows that
 * it uses are already infeasible, and the simplex method's ray on them alone is irreducible. */
#include "core/base/owned.h"
#include "core/base/random.h"
#include "solver/driver/vertex/budgets.h"
#include "solver/lp/edit.h"

#include <stdlib.h>

/* Of a member in a ray whose largest entry is about 1. */
#define FAINT_WEIGHT 1e-7
enum { MOST_TRIES = 100, SEARCH_WORK = 100000000 };

typedef struct {
    cantle_iis iis; /* first, so that the two share an address */
    cantle_model *model;
    uint8_t *sides[SIDE_COUNT];
    pool memory;
} owned_iis;

const char *cantle_side_name(int side)
{
    static const char *const names[] = {"none", "lower", "upper", "both"};
    return side >= 0 && side <= CANTLE_SIDE_BOTH ? names[side] : NULL;
}

/* The bounds of `side` that `members` names, and infinite ones for the rest. */
static void keep_members(const lp_problem *lp, side_id side, const uint8_t *members, pool *owner,
                         const double **lower_out, const double **upper_out)
{
    lp_side lines = side_of_lp(lp, side);
    double *lower = POOL_ARRAY(owner, double, lines.count), *upper = POOL_ARRAY(owner, double, lines.count);
    for (int32_t k = 0; lower && upper && k < lines.count; k++) {
        lower[k] = members[k] & CANTLE_SIDE_LOWER ? lines.lower[k] : -INFINITY;
        upper[k] = members[k] & CANTLE_SIDE_UPPER ? lines.upper[k] : INFINITY;
    }
    *lower_out = lower, *upper_out = upper;
}

typedef struct {
    const lp_problem *whole;
    solve_limits *clock;
    owned_iis *owned;
    simplex *engine;
    uint8_t *usable[SIDE_COUNT]; /* the bounds that a conflict may have */
    double *ray;
} search;

static cantle_status seek_conflict(search *s, int64_t work, simplex_outcome *outcome, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    lp_problem lp = *s->whole;
    keep_members(s->whole, ROWS, s->usable[ROWS], &scratch, &lp.row_lower, &lp.row_upper);
    keep_members(s->whole, COLUMNS, s->usable[COLUMNS], &scratch, &lp.col_lower, &lp.col_upper);
    if (scratch.failed)
        return OUT_OF_MEMORY(error, "a subsystem");
    if (s->engine)
        simplex_update(s->engine, &lp);
    else
        TRY(simplex_create(&lp, &s->engine, error));
    simplex_limits limits = limits_for_vertex(s->clock, work);
    return simplex_run(s->engine, &limits, outcome, error);
}

static double weight_of(const search *s, side_id side, int32_t line)
{
    return fabs(side == ROWS ? s->ray[line] : csr_row_product(&s->whole->by_col, line, s->ray));
}

/* Reads the engine's conflict, and returns the weight of its lightest member. */
static double weigh_conflict(search *s, uint8_t *const members[SIDE_COUNT])
{
    double lightest = INFINITY;
    simplex_read_conflict(s->engine, members[COLUMNS], members[ROWS]);
    simplex_read_dual_ray(s->engine, s->ray);
    for (side_id side = 0; side < SIDE_COUNT; side++)
        for (int32_t line = 0; line < side_of_lp(s->whole, side).count; line++) {
            uint8_t member = members[side][line];
            double weight = member && member != CANTLE_SIDE_BOTH ? weight_of(s, side, line) : INFINITY;
            lightest = fmin(weight, lightest);
        }
    return lightest;
}

static int32_t any_member_row(const search *s, uint64_t *random)
{
    int32_t row = 0;
    do
        row = (int32_t)random_below(random, s->whole->rows);
    while (!s->owned->sides[ROWS][row]);
    return row;
}

/* Without a faint member the rest can hold only at huge values, which explains little. So other conflicts are tried,
 * each without one row of the best so far. */
static cantle_status find_firm_conflict(search *s, pool *scratch, cantle_error *error)
{
    uint8_t *other[SIDE_COUNT];
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        int32_t count = side_of_lp(s->whole, side).count;
        if (!(other[side] = POOL_ARRAY(scratch, uint8_t, count)))
            return OUT_OF_MEMORY(error, "a subsystem");
        memset(s->usable[side], CANTLE_SIDE_BOTH, (size_t)count);
    }
    double best = weigh_conflict(s, s->owned->sides);
    uint64_t random = 0;
    int64_t end = SEARCH_WORK + 2 * simplex_work(s->engine);
    for (int tries = 0; tries < MOST_TRIES && best < FAINT_WEIGHT && simplex_work(s->engine) < end; tries++) {
        int32_t barred = any_member_row(s, &random);
        simplex_outcome outcome = SIMPLEX_FAILED;
        s->usable[ROWS][barred] = CANTLE_SIDE_NONE;
        TRY(seek_conflict(s, end - simplex_work(s->engine), &outcome, error));
        s->usable[ROWS][barred] = CANTLE_SIDE_BOTH;
        if (outcome != SIMPLEX_INFEASIBLE)
            continue;
        double lightest = weigh_conflict(s, other);
        for (side_id side = 0; side < SIDE_COUNT && lightest > best; side++)
            memcpy(s->owned->sides[side], other[side], (size_t)side_of_lp(s->whole, side).count);
        best = fmax(lightest, best);
    }
    return CANTLE_OK;
}

/* Sets the outcome, and the members if there is a conflict. */
static cantle_status narrow_down(search *s, const double *ray, pool *scratch, cantle_error *error)
{
    const lp_problem *lp = s->whole;
    s->usable[ROWS] = POOL_ARRAY(scratch, uint8_t, lp->rows);
    s->usable[COLUMNS] = POOL_ARRAY(scratch, uint8_t, lp->cols);
    s->ray = POOL_ARRAY(scratch, double, lp->rows);
    if (scratch->failed)
        return OUT_OF_MEMORY(error, "a subsystem");
    memset(s->usable[COLUMNS], CANTLE_SIDE_BOTH, (size_t)lp->cols);
    for (int32_t row = 0; row < lp->rows; row++)
        s->usable[ROWS][row] = ray[row] > 0 ? CANTLE_SIDE_LOWER : ray[row] < 0 ? CANTLE_SIDE_UPPER : CANTLE_SIDE_NONE;
    simplex_outcome outcome = SIMPLEX_FAILED;
    TRY(seek_conflict(s, SIMPLEX_NO_LIMIT, &outcome, error));
    if (outcome == SIMPLEX_OPTIMAL || outcome == SIMPLEX_FAILED) {
        memset(s->usable[ROWS], CANTLE_SIDE_BOTH, (size_t)lp->rows);
        TRY(seek_conflict(s, SIMPLEX_NO_LIMIT, &outcome, error));
    }
    if (outcome == SIMPLEX_TOO_MUCH_FILL)
        return OUT_OF_MEMORY(error, "the factors of a basis");
    if (outcome == SIMPLEX_INFEASIBLE)
        TRY(find_firm_conflict(s, scratch, error));
    s->owned->iis.pivots += simplex_pivots(s->engine);
    s->owned->iis.outcome = outcome == SIMPLEX_INFEASIBLE    ? CANTLE_PRIMAL_INFEASIBLE
                            : outcome == SIMPLEX_OUT_OF_WORK ? CANTLE_ITERATION_LIMIT
                            : outcome != SIMPLEX_STOPPED     ? CANTLE_NUMERICAL_ERROR
                            : s->clock->interrupted          ? CANTLE_INTERRUPTED
                                                             : CANTLE_TIME_LIMIT;
    return CANTLE_OK;
}

/* A column stays if it is a member, or has an entry in a row that is. */
static bool is_kept(const lp_problem *lp, const owned_iis *owned, side_id side, int32_t line)
{
    bool kept = owned->sides[side][line];
    for (int64_t k = 0; side == COLUMNS && k < csr_length(&lp->by_col, line); k++)
        kept |= owned->sides[ROWS][lp->by_col.index[lp->by_col.start[line] + k]];
    return kept;
}

static line_edit delete_others(const lp_problem *lp, const owned_iis *owned, side_id side, pool *scratch)
{
    int32_t count = side_of_lp(lp, side).count, kept = 0, *place = POOL_ARRAY(scratch, int32_t, count);
    for (int32_t line = 0; place && line < count; line++)
        place[line] = is_kept(lp, owned, side, line) ? kept++ : -1;
    return (line_edit){.place = place, .deleted = count - kept};
}

static cantle_status make_model(const cantle_solver *solver, owned_iis *owned, pool *scratch, cantle_error *error)
{
    const lp_problem *lp = &solver->lp;
    cantle_model view = {.lp = solver->model->lp, .by_col = lp->by_col, .name = solver->model->name};
    view.lp.cost = POOL_ZEROS(scratch, double, lp->cols);
    view.lp.offset = 0, view.lp.maximize = false;
    keep_members(lp, ROWS, owned->sides[ROWS], scratch, &view.lp.row_lower, &view.lp.row_upper);
    keep_members(lp, COLUMNS, owned->sides[COLUMNS], scratch, &view.lp.col_lower, &view.lp.col_upper);
    model_edit edit = {.rows = delete_others(lp, owned, ROWS, scratch),
                       .cols = delete_others(lp, owned, COLUMNS, scratch)};
    if (scratch->failed)
        return OUT_OF_MEMORY(error, "a subsystem");
    TRY(model_edited(&view, &edit, options_threads(&solver->options), &owned->model, error));
    owned->iis.model = owned->model;
    return CANTLE_OK;
}

static cantle_status find_iis(cantle_solver *solver, owned_iis *owned, pool *scratch, cantle_error *error)
{
    const lp_problem *lp = &solver->lp;
    const double *no_costs = POOL_ZEROS(scratch, double, lp->cols);
    owned->sides[ROWS] = POOL_ZEROS(&owned->memory, uint8_t, lp->rows);
    owned->sides[COLUMNS] = POOL_ZEROS(&owned->memory, uint8_t, lp->cols);
    if (scratch->failed || owned->memory.failed)
        return OUT_OF_MEMORY(error, "a subsystem");
    solve_limits clock;
    begin_limits(&clock, solver);
    OWNED(cantle_result) result = NULL;
    TRY(cantle_solver_set_costs(solver, no_costs, error));
    TRY(cantle_solver_run(solver, &result, error));
    owned->iis = (cantle_iis){result->outcome,       lp->rows, lp->cols,           owned->sides[ROWS],
                              owned->sides[COLUMNS], NULL,     result->iterations, result->pivots,
                              result->backend};
    search s = {lp, &clock, .owned = owned};
    cantle_status status = result->dual_ray ? narrow_down(&s, result->dual_ray, scratch, error) : CANTLE_OK;
    simplex_destroy(s.engine);
    TRY(status);
    return owned->iis.outcome == CANTLE_PRIMAL_INFEASIBLE ? make_model(solver, owned, scratch, error) : CANTLE_OK;
}

cantle_status cantle_find_iis(cantle_model *model, const cantle_options *options, cantle_iis **out, cantle_error *error)
{
    *out = NULL;
    cantle_options local = options_or_defaults(options);
    if (local.group)
        return FAIL(error, CANTLE_UNSUPPORTED, "the search for a subsystem runs in one process");
    local.checkpoint = NULL;
    OWNED(cantle_iis) iis = (cantle_iis *)NEW(owned_iis, 0);
    if (!iis)
        return OUT_OF_MEMORY(error, "a subsystem");
    OWNED(cantle_solver) solver = NULL;
    TRY(cantle_solver_create(&local, &solver, error));
    OWNED(cantle_model) linear = NULL; /* the objective has no part in a conflict */
    if (model)
        TRY(cantle_model_with_quadratic(model, NULL, CANTLE_BOTH_TRIANGLES, &linear, error));
    TRY(cantle_solver_set_model(solver, linear, error));
    SCRATCH_POOL(scratch);
    TRY(find_iis(solver, (owned_iis *)iis, &scratch, error));
    *out = HAND_OVER(iis);
    return CANTLE_OK;
}

void cantle_iis_destroy(cantle_iis *iis)
{
    if (!iis)
        return;
    cantle_model_destroy(((owned_iis *)iis)->model);
    pool_release(&((owned_iis *)iis)->memory);
    free(iis);
}
