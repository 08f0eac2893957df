/* The solver's handle: its model, updates and options. */
#include "solver/driver/solver.h"

#include "core/base/error.h"
#include "core/base/owned.h"

#include <inttypes.h>
#include <stdlib.h>

/* Bounds that cross by no more than this share of their size, or of a typical bound, are equal. */
#define ROUNDED_BOUND 1e-13

cantle_status cantle_solver_create(const cantle_options *options, cantle_solver **out, cantle_error *error)
{
    *out = NEW(cantle_solver, .options = options_or_defaults(options));
    return *out ? CANTLE_OK : OUT_OF_MEMORY(error, "a solver");
}

void solver_drop_engine(cantle_solver *solver)
{
    pdhg_destroy(solver->engine);
    solver->engine = NULL;
}

void solver_drop_spread(cantle_solver *solver)
{
    solver_drop_engine(solver);
    spread_destroy(solver->spread);
    solver->spread = NULL;
}

void solver_drop_setup(cantle_solver *solver)
{
    solver_drop_spread(solver);
    if (solver->presolve)
        presolve_destroy(solver->presolve);
    solver->presolve = NULL;
}

static void forget_basis(cantle_solver *solver)
{
    simplex_destroy(solver->simplex);
    solver->simplex = NULL;
    solver->has_basis = false;
    solver->cold_work = 0;
}

void solver_drop_model(cantle_solver *solver)
{
    forget_basis(solver);
    solver->basis = (lp_basis){0};
    solver_drop_setup(solver);
    pool_release(&solver->memory);
    cantle_model_destroy(solver->model);
    solver->model = NULL;
    solver->share = (matrix_share){.group = solver->options.group};
    solver->in_blocks = solver->is_convex = false;
    solver->scaling = (lp_scaling){0};
    solver->start = (lp_point){0};
    solver->state = (solve_state){0};
    solver->defers_presolve = false;
    solver->start_weight = 0;
}

void cantle_solver_destroy(cantle_solver *solver)
{
    if (!solver)
        return;
    solver_drop_model(solver);
    placement_close(&solver->devices);
    free(solver);
}

void cantle_solver_start_device(cantle_solver *solver)
{
    placement_start(&solver->devices, &solver->options, INT64_MAX);
}

void cantle_solver_set_options(cantle_solver *solver, const cantle_options *options)
{
    cantle_options old = solver->options, now = options_or_defaults(options);
    cantle_options_distribute(&now, old.group);
    bool other_device = now.backend != old.backend || now.device != old.device || now.threads != old.threads;
    if (other_device || now.precision != old.precision || now.spmv != old.spmv || now.method != old.method ||
        now.criterion != old.criterion)
        solver_drop_engine(solver);
    if (now.presolve != old.presolve || now.reusable != old.reusable)
        solver_drop_setup(solver);
    if (other_device)
        placement_close(&solver->devices);
    solver->options = now;
}

static void negate(double *values, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        values[k] = -values[k];
}

cantle_status solver_take_model(cantle_solver *solver, cantle_model *model, pool memory, lp_point start,
                                cantle_error *error)
{
    const cantle_lp *given = &model->lp;
    double *negated = given->maximize ? pool_copy(&memory, given->cost, given->matrix.cols, sizeof *negated) : NULL;
    csr quadratic = model->quadratic;
    if (given->maximize && quadratic.start)
        quadratic.value = pool_copy(&memory, quadratic.value, csr_nnz(&quadratic), sizeof *quadratic.value);
    if (memory.failed) {
        pool_release(&memory);
        return OUT_OF_MEMORY(error, "the model");
    }
    if (negated)
        negate(negated, given->matrix.cols);
    if (given->maximize && quadratic.start)
        negate(quadratic.value, csr_nnz(&quadratic));
    model_retain(model);
    solver_drop_model(solver);
    solver->model = model;
    solver->memory = memory;
    solver->start = start;
    solver->sense = given->maximize ? -1 : 1;
    solver->lp = (lp_problem){.rows = model->by_col.cols,
                              .cols = model->by_col.rows,
                              .by_col = model->by_col,
                              .cost = negated ? negated : given->cost,
                              .col_lower = given->col_lower,
                              .col_upper = given->col_upper,
                              .row_lower = given->row_lower,
                              .row_upper = given->row_upper,
                              .offset = solver->sense * given->offset,
                              .share = solver->share.group ? &solver->share : NULL,
                              .quadratic = quadratic};
    return CANTLE_OK;
}

cantle_status cantle_solver_set_model(cantle_solver *solver, cantle_model *model, cantle_error *error)
{
    if (solver->options.group)
        return solver_share_model(solver, model, error);
    if (!model)
        return FAIL(error, CANTLE_BAD_INPUT, "the model is NULL");
    return solver_take_model(solver, model, (pool){0}, (lp_point){0}, error);
}

/* One of the solver's vectors, and the caller's new values for it. */
typedef struct {
    const double **held;
    const double *models; /* what it is until its first update, and must not be freed */
    const double *values;
    int64_t count;
    value_rule rule;
    const char *name;
    bool follows_sense;
    double *copy;
} update;

static cantle_status apply_updates(cantle_solver *solver, update *list, int count, cantle_error *error)
{
    for (update *next = list; next < list + count; next++)
        if (next->values)
            TRY(check_values(next->values, next->count, next->rule, next->name, error));
    bool copied = true;
    for (update *next = list; next < list + count; next++)
        if (next->values)
            copied &= (next->copy = POOL_ARRAY(&solver->memory, double, next->count)) != NULL;
    for (update *next = list; next < list + count; next++) {
        if (!copied || !next->values) {
            pool_drop(&solver->memory, next->copy);
            continue;
        }
        copy_values(next->values, next->count, next->rule, next->copy);
        if (next->follows_sense && solver->sense < 0)
            negate(next->copy, next->count);
        if (*next->held != next->models)
            pool_drop(&solver->memory, (double *)*next->held);
        *next->held = next->copy;
    }
    return copied ? CANTLE_OK : OUT_OF_MEMORY(error, "an update");
}

cantle_status solver_require_model(const cantle_solver *solver, cantle_error *error)
{
    return solver->model ? CANTLE_OK : FAIL(error, CANTLE_BAD_INPUT, "the solver has no model");
}

cantle_status solver_require_continuous(const cantle_solver *solver, cantle_error *error)
{
    enum { MOST_NAMED = 3, NAME_BYTES = 40 };
    const cantle_model *model = solver->model;
    int64_t count = model->integer_count;
    if (count == 0)
        return CANTLE_OK;
    if (solver->options.relax == SWITCH_ON) {
        log_line(&solver->options, CANTLE_LOG_INFO, "Integer columns relaxed: %" PRId64, count);
        return CANTLE_OK;
    }
    char names[MOST_NAMED * (NAME_BYTES + sizeof "'', ")] = "", *end = names;
    for (int64_t col = 0, named = 0; named < count && named < MOST_NAMED; col++)
        if (model->is_integer[col] && model->lp.col_names)
            end += sprintf(end, "%s'%.*s'", named++ ? ", " : "", NAME_BYTES, model->lp.col_names[col]);
        else if (model->is_integer[col])
            end += sprintf(end, "%sindex %" PRId64, named++ ? ", " : "", col);
    return FAIL(error, CANTLE_BAD_INPUT,
                "the model has %" PRId64
                " integer column%s (%s%s), and Cantle solves only continuous problems; the option "
                "relax (--relax) solves its relaxation, whose optimum may differ",
                count, count > 1 ? "s" : "", names, count > MOST_NAMED ? ", ..." : "");
}

cantle_status solver_require_linear(const cantle_solver *solver, const char *what, cantle_error *error)
{
    if (!group_any(solver->options.group, solver->model->quadratic.start != NULL))
        return CANTLE_OK;
    return FAIL(error, CANTLE_UNSUPPORTED, "the objective is quadratic, and %s is only for linear ones", what);
}

cantle_status solver_analyse_matrix(cantle_solver *solver, cantle_error *error)
{
    csr by_row = solver->lp.by_row;
    if (!by_row.start)
        TRY(csr_transpose(&solver->lp.by_col, options_threads(&solver->options), &solver->memory, &by_row, error));
    solver->lp.by_row = by_row;
    if (solver->options.criterion != CRITERION_EACH || !group_any(solver->options.group, !solver->scaling.factor[ROWS]))
        return CANTLE_OK;
    bool made = equilibrate(&solver->lp, solver_threads(solver), &solver->memory, &solver->scaling);
    return made ? CANTLE_OK : OUT_OF_MEMORY(error, "scaling");
}

cantle_status cantle_solver_set_costs(cantle_solver *solver, const double *cost, cantle_error *error)
{
    TRY(solver_require_model(solver, error));
    solver->presolve_is_stale = true;
    update costs = {&solver->lp.cost, solver->model->lp.cost, cost, solver->lp.cols, VALUES_FINITE, "cost", true, NULL};
    return apply_updates(solver, &costs, 1, error);
}

static cantle_status set_bounds(cantle_solver *solver, side_id side, const double *lower, const double *upper,
                                cantle_error *error)
{
    TRY(solver_require_model(solver, error));
    solver->presolve_is_stale = true;
    lp_problem *lp = &solver->lp;
    const cantle_lp *given = &solver->model->lp;
    update bounds[SIDE_COUNT][2] = {
        [COLUMNS] = {{&lp->col_lower, given->col_lower, lower, lp->cols, VALUES_LOWER_BOUNDS, .name = "col_lower"},
                     {&lp->col_upper, given->col_upper, upper, lp->cols, VALUES_UPPER_BOUNDS, .name = "col_upper"}},
        [ROWS] = {{&lp->row_lower, given->row_lower, lower, lp->rows, VALUES_LOWER_BOUNDS, .name = "row_lower"},
                  {&lp->row_upper, given->row_upper, upper, lp->rows, VALUES_UPPER_BOUNDS, .name = "row_upper"}}};
    return apply_updates(solver, bounds[side], 2, error);
}

cantle_status cantle_solver_set_col_bounds(cantle_solver *solver, const double *lower, const double *upper,
                                           cantle_error *error)
{
    return set_bounds(solver, COLUMNS, lower, upper, error);
}

cantle_status cantle_solver_set_row_bounds(cantle_solver *solver, const double *lower, const double *upper,
                                           cantle_error *error)
{
    return set_bounds(solver, ROWS, lower, upper, error);
}

static bool crosses_by_rounding(const lp_side *lines, side_id side, int32_t k, const lp_tolerances *tolerances)
{
    if (lines->lower[k] <= lines->upper[k])
        return false;
    double factor = tolerances->each ? tolerances->scaling.factor[side][k] : 1;
    double typical = tolerances->scale.bounds.typical * (side == ROWS ? 1 / factor : factor);
    return lines->lower[k] - lines->upper[k] <= ROUNDED_BOUND * fmax(fabs(lines->upper[k]), typical);
}

cantle_status solver_join_rounded_bounds(cantle_solver *solver, const lp_tolerances *tolerances, cantle_error *error)
{
    cantle_status status = CANTLE_OK;
    SCRATCH_POOL(scratch);
    bool any = has_crossed_bounds(&solver->lp, solver_threads(solver));
    for (side_id side = 0; any && side < SIDE_COUNT && status == CANTLE_OK; side++) {
        lp_side lines = side_of_lp(&solver->lp, side);
        double *lower = NULL;
        for (int32_t k = 0; k < lines.count && !scratch.failed; k++)
            if (crosses_by_rounding(&lines, side, k, tolerances) &&
                (lower || (lower = pool_copy(&scratch, lines.lower, lines.count, sizeof *lower))))
                lower[k] = lines.upper[k];
        if (scratch.failed)
            status = OUT_OF_MEMORY(error, "the bounds");
        else if (lower)
            status = set_bounds(solver, side, lower, NULL, error);
    }
    solver->presolve_is_stale = group_any(solver->options.group, solver->presolve_is_stale);
    return status;
}

cantle_status cantle_solver_set_start(cantle_solver *solver, const double *x, const double *y, cantle_error *error)
{
    TRY(solver_require_model(solver, error));
    const lp_problem *lp = &solver->lp;
    if (x)
        TRY(check_values(x, lp->cols, VALUES_FINITE, "x", error));
    if (y)
        TRY(check_values(y, lp->rows, VALUES_FINITE, "y", error));
    lp_point start = solver->start;
    if (!start.x && !point_allocate(&solver->memory, lp, &start))
        return OUT_OF_MEMORY(error, "a start");
    for (int32_t j = 0; j < lp->cols; j++)
        start.x[j] = x ? x[j] : 0;
    for (int32_t i = 0; i < lp->rows; i++)
        start.y[i] = y ? solver->sense * y[i] : 0;
    solver->start = start;
    solver->start_weight = 0;
    solver->defers_presolve = false;
    forget_basis(solver);
    return CANTLE_OK;
}

bool solver_has_room_for_basis(cantle_solver *solver)
{
    lp_basis basis = solver->basis;
    if (!basis.columns && !basis_allocate(&solver->memory, &solver->lp, &basis))
        return false;
    solver->basis = basis;
    return true;
}

cantle_status cantle_solver_set_basis(cantle_solver *solver, const uint8_t *col_basis, const uint8_t *row_basis,
                                      cantle_error *error)
{
    TRY(solver_require_model(solver, error));
    const lp_problem *lp = &solver->lp;
    TRY(check_basis(col_basis, lp->cols, row_basis, lp->rows, error));
    if (!solver_has_room_for_basis(solver))
        return OUT_OF_MEMORY(error, "a basis");
    forget_basis(solver);
    for (int32_t j = 0; j < lp->cols; j++)
        solver->basis.columns[j] = col_basis[j];
    for (int32_t i = 0; i < lp->rows; i++)
        solver->basis.rows[i] = row_basis[i];
    solver->has_basis = true;
    return CANTLE_OK;
}

cantle_status cantle_solve(cantle_model *model, const cantle_options *options, cantle_result **out, cantle_error *error)
{
    OWNED(cantle_solver) solver = NULL;
    *out = NULL;
    TRY(cantle_group_agree(options ? options->group : NULL, cantle_solver_create(options, &solver, error), error));
    TRY(cantle_solver_set_model(solver, model, error));
    return cantle_solver_run(solver, out, error);
}
