/* The solver's kernels, on planted LPs. */
#include "core/base/owned.h"
#include "selftest/serial.h"
#include "selftest/suite.h"
#include "solver/pdlp/internal.h"

static const matrix_recipe small_lp = {"a small LP", 30, 40, 0, 6, 0, 0, VALUES_MOSTLY_FEW};
static const matrix_recipe uneven_lp = {"an LP with split rows", 3000, 9000, 0, 12, 8, 9000, VALUES_MOSTLY_FEW};

enum { MOST_ITERATIONS = 20000 };

typedef struct {
    planted_lp planted;
    plant_kind kind;
    lp_tolerances tolerances;
    lp_point start, steps, point;
    pdhg *engine;
} solver_case;

typedef cantle_status (*solver_check)(suite *s, solver_case *c, cantle_error *error);

static cantle_status advance_by(solver_case *c, int64_t iterations, cantle_error *error)
{
    return c->engine->method.ops->advance(&c->engine->method, &(method_limits){iterations, never_stop, NULL}, error);
}

static cantle_status read_steps(suite *s, solver_case *c, cantle_error *error)
{
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        buffer packed = c->engine->v.side[side].steps;
        double *steps = point_side(&c->steps, side);
        TRY(device_read(s->device, packed, c->engine->a.order[side], steps, error));
        for (int64_t k = 0; k < packed.count; k++) { /* keeps the 17 bits above the flags */
            int exponent = 0;
            double fraction = frexp(steps[k], &exponent);
            steps[k] = ldexp(floor(ldexp(fraction, 17)), exponent - 17);
        }
    }
    return CANTLE_OK;
}

static cantle_status run_case(suite *s, method_choice method, solver_case *c, solver_check check, cantle_error *error)
{
    const lp_problem *lp = &c->planted.lp;
    uint64_t state = 5;
    c->start =
        (lp_point){random_vector(&s->host, lp->cols, -1, 1, &state), random_vector(&s->host, lp->rows, -1, 1, &state)};
    if (!point_allocate(&s->host, lp, &c->steps) || !point_allocate(&s->host, lp, &c->point) || s->host.failed)
        return OUT_OF_MEMORY(error, "a test case");
    lp_scaling scaling;
    if (!equilibrate(lp, 1, &s->host, &scaling))
        return OUT_OF_MEMORY(error, "a test case");
    c->tolerances = (lp_tolerances){.tolerance = {1e-4, 1e-4, 1e-4}, .each = true};
    tolerances_set_scales(lp, &scaling, 1, &c->tolerances);
    make_admissible(lp, &c->start, 1);
    OWNED(pdhg) engine = NULL;
    TRY(pdhg_create(s->device, lp, &(method_settings){method, s->format.variant, s->precision, .each = true}, &engine,
                    error));
    c->engine = engine;
    TRY(pdhg_scale(engine, error));
    TRY(pdhg_load(engine, lp, &c->tolerances, &c->start, NULL, error));
    TRY(read_steps(s, c, error));
    return check(s, c, error);
}

static cantle_status with_curvature(suite *s, bool coupled, solver_check check, cantle_error *error)
{
    begin_case(s, coupled ? "a small QP" : "a small QP with a diagonal Q");
    solver_case c = {.planted = plant_lp(&s->host, &small_lp, PLANT_OPTIMUM, 3)};
    plant_curvature(&s->host, &c.planted, coupled, 3);
    return run_case(s, METHOD_HALPERN, &c, check, error);
}

static cantle_status with_engine(suite *s, const matrix_recipe *recipe, plant_kind kind, method_choice method,
                                 solver_check check, cantle_error *error)
{
    begin_case(s, recipe->name);
    solver_case c = {.planted = plant_lp(&s->host, recipe, kind, 3), .kind = kind};
    return run_case(s, method, &c, check, error);
}

/* The last pass makes the scaled matrix of magnitudes have the norm 1 exactly. Power iteration nears it from below. */
static cantle_status scaled_norm_is_one(suite *s, solver_case *c, cantle_error *error)
{
    const lp_problem *lp = &c->planted.lp;
    double *x = c->point.x, *y = c->point.y, norm = 0;
    memcpy(x, c->steps.x, (size_t)lp->cols * sizeof *x);
    for (int round = 0; round < 2000; round++) {
        double before = 0, after = 0;
        for (int32_t j = 0; j < lp->cols; j++)
            before += x[j] * x[j] / c->steps.x[j];
        serial_fold(&lp->by_row, FOLD_MAGNITUDE, x, y, c->start.y);
        for (int32_t i = 0; i < lp->rows; i++) {
            after += y[i] * y[i] * c->steps.y[i];
            y[i] *= c->steps.y[i];
        }
        serial_fold(&lp->by_col, FOLD_MAGNITUDE, y, x, c->start.x);
        for (int32_t j = 0; j < lp->cols; j++)
            x[j] *= c->steps.x[j];
        norm = sqrt(after / before);
    }
    note_error(s, fabs(norm - 1));
    return CANTLE_OK;
}

/* The first check always leads to a restart. */
static cantle_status adapted_norm_is_one(suite *s, solver_case *c, cantle_error *error)
{
    double first_step = c->steps.x[0];
    TRY(advance_by(c, 2, error));
    c->engine->controller.epoch.owed = 0; /* as if no limit had brought it forward */
    TRY(advance_by(c, 1, error));
    TRY(read_steps(s, c, error));
    note_error(s, c->steps.x[0] == first_step);
    return scaled_norm_is_one(s, c, error);
}

static void compare_errors(suite *s, solver_case *c, const lp_point *point)
{
    const kkt_errors *estimate = &c->engine->controller.errors;
    lp_tolerances strict = c->tolerances; /* so that both choose their reduced costs by error alone */
    strict.each = false;
    strict.tolerance[DUAL_ERROR] = strict.tolerance[GAP_ERROR] = 1e-30;
    kkt_errors truth = evaluate_kkt(&c->planted.lp, &strict, point, c->start.x, 1);
    note_error(s, fabs(estimate->objective - truth.objective) / (1 + fabs(truth.objective)));
    for (error_id which = 0; which < ERROR_COUNT; which++)
        note_error(s, fabs(estimate->norm[which] - truth.norm[which]));
}

/* The references are those of the start, as floats. A ranged row is held against its lesser bound, which is stricter.
 */
static cantle_status estimates_each_line(suite *s, solver_case *c, cantle_error *error)
{
    pdhg *p = c->engine;
    const lp_problem *lp = &c->planted.lp;
    tolerances_set_scales(lp, &(lp_scaling){{p->factors.x, p->factors.y}}, 1, &c->tolerances);
    TRY(advance_by(c, 1, error)); /* so that all that a check reads has been written */
    TRY(pdhg_load(p, lp, &c->tolerances, &c->start, NULL, error));
    double totals[CHECK_TOTALS];
    queue_check(&p->v);
    TRY(operator_totals(&p->a, buffer_part(p->v.totals, 0, CHECK_TOTALS), CHECK_MAXIMA, totals, error));
    read_check(&p->controller, totals);
    const double *estimate = p->controller.errors.each;
    kkt_errors truth = evaluate_kkt(lp, &c->tolerances, &c->start, c->point.x, 1);
    for (error_id which = 0; which < ERROR_COUNT; which++) {
        double ratio = estimate[which] / truth.each[which];
        note_error(s, !(ratio > 0.999 && ratio < (which == PRIMAL_ERROR ? 3 : 1.001)));
    }
    return CANTLE_OK;
}

static cantle_status follows_serial_halpern(suite *s, solver_case *c, cantle_error *error)
{
    const lp_problem *lp = &c->planted.lp;
    const step_state *steps = &c->engine->controller.steps;
    TRY(advance_by(c, s->quick ? 3 : 42, error));
    lp_point z, room;
    if (!point_allocate(&s->host, lp, &z) || !point_allocate(&s->host, lp, &room))
        return OUT_OF_MEMORY(error, "a test case");
    point_copy(lp, &c->start, &z);
    for (int32_t j = 0; j < lp->cols; j++)
        c->steps.x[j] *= steps->step_size / steps->primal_weight;
    for (int32_t i = 0; i < lp->rows; i++)
        c->steps.y[i] *= steps->step_size * steps->primal_weight;
    for (int count = 0; count < steps->iterations; count++)
        serial_halpern(lp, &c->steps, &c->start, count, &z, &c->point, room.x);
    for (side_id side = 0; side < SIDE_COUNT; side++)
        TRY(compare(s, c->engine->v.side[side].next, c->engine->a.order[side], point_side(&c->point, side), NULL,
                    error));
    compare_errors(s, c, &c->point);
    return CANTLE_OK;
}

/* G's part of the last step's length, as the check finds it. */
static double coupled_move(const lp_problem *qp, const double *spread, const serial_lag *lag, const double *next,
                           const double *reflected)
{
    double sum = 0;
    for (int32_t j = 0; j < qp->cols; j++) {
        double move = reflected[j] - next[j], product = curved_cost(qp, j, lag->change);
        if (spread[j] > 0)
            sum += lag->pace * spread[j] * move * move + (lag->change[j] / lag->pace - 2 * move) * product;
    }
    return sum;
}

static cantle_status follows_serial_curved(suite *s, solver_case *c, cantle_error *error)
{
    pdhg *p = c->engine;
    const lp_problem *qp = &c->planted.lp;
    step_state *steps = &p->controller.steps;
    steps->pace = 0.3;
    TRY(advance_by(c, s->quick ? 3 : 10, error));
    int64_t cols = qp->cols;
    double *spread = POOL_ARRAY(&s->host, double, 6 * cols);
    lp_point z;
    if (!point_allocate(&s->host, qp, &z) || !spread)
        return OUT_OF_MEMORY(error, "a test case");
    double *reflected = spread + cols, *room = reflected + cols;
    serial_lag lag = {room + 2 * cols, room + 3 * cols, c->start.x, steps->pace};
    serial_fold(&qp->quadratic, FOLD_MAGNITUDE, p->factors.x, spread, room);
    point_copy(qp, &c->start, &z);
    for (int32_t j = 0; j < cols; j++) {
        spread[j] = csr_length(&qp->quadratic, j) > 1 ? spread[j] / p->factors.x[j] : 0;
        c->steps.x[j] = steps->step_size / (steps->primal_weight / c->steps.x[j] + steps->pace * spread[j]);
        lag.point[j] = z.x[j];
    }
    for (int32_t i = 0; i < qp->rows; i++)
        c->steps.y[i] *= dual_step_of(steps);
    for (int count = 0; count < steps->iterations; count++)
        serial_curved_halpern(qp, &c->steps, &c->start, count, &z, &lag, &c->point, reflected, room);
    for (side_id side = 0; side < SIDE_COUNT; side++)
        TRY(compare(s, p->v.side[side].next, p->a.order[side], point_side(&c->point, side), NULL, error));
    double move = coupled_move(qp, spread, &lag, c->point.x, reflected);
    note_error(s, fabs(p->controller.motion.coupled_move - move) / (1 + move));
    compare_errors(s, c, &c->point);
    return CANTLE_OK;
}

/* The ray of an LP is none once Q bends it. */
static cantle_status finds_bent_ray(suite *s, solver_case *c, cantle_error *error)
{
    const lp_problem *qp = &c->planted.lp;
    const pdhg_vectors *v = &c->engine->v;
    for (int32_t col = 0; col < 3; col++) { /* in G or in nothing, on the diagonal, and in nothing */
        double bend[BEND_TOTALS];
        point_clear(qp, &c->point);
        c->point.x[col] = 1;
        write_side(c->engine, COLUMNS, c->point.x, v->side[COLUMNS].product);
        queue_bend(v, 0);
        TRY(device_read(s->device, buffer_part(v->totals, 0, BEND_TOTALS), NULL, bend, error));
        note_error(s, looks_straight(bend) == is_curved(qp, col));
    }
    return CANTLE_OK;
}

/* The adaptive steps make its path too sensitive to follow, so its end is compared. A simulator sees only the start. */
static cantle_status reaches_planted_optimum(suite *s, solver_case *c, cantle_error *error)
{
    const pdhg_controller *state = &c->engine->controller;
    do
        TRY(advance_by(c, s->quick ? 2 : MOST_ITERATIONS, error));
    while (!s->quick && largest_excess(&state->errors, &c->tolerances) > 1 &&
           state->steps.iterations < MOST_ITERATIONS);
    TRY(read_point(c->engine, LATEST_POINT, error));
    compare_errors(s, c, &c->engine->read);
    if (!s->quick)
        note_error(s, fabs(state->errors.objective - c->planted.objective) / (1 + fabs(c->planted.objective)));
    return CANTLE_OK;
}

/* With the anchor at zero, the drift is the planted point: a ray that must be found, or an optimum that is none. */
static cantle_status finds_planted_ray(suite *s, solver_case *c, cantle_error *error)
{
    const lp_problem *lp = &c->planted.lp;
    side_id side = c->kind == PLANT_OPTIMUM ? SIDE_COUNT : c->kind == PLANT_INFEASIBLE ? ROWS : COLUMNS;
    bool found[SIDE_COUNT];
    TRY(pdhg_load(c->engine, lp, &c->tolerances, &c->planted.point, NULL, error));
    for (side_id k = 0; k < SIDE_COUNT; k++)
        device_fill(s->device, c->engine->v.side[k].anchor, 0);
    TRY(c->engine->method.ops->seek_rays(&c->engine->method, &found, error));
    TRY(read_point(c->engine, RAYS, error));
    bool proven = side == SIDE_COUNT ? !found[ROWS] && !found[COLUMNS]
                                     : found[side] && prove_ray(lp, &c->tolerances.scaling, side, &(int64_t){400},
                                                                point_side(&c->engine->read, side), &s->host);
    note_error(s, !proven);
    return CANTLE_OK;
}

cantle_status check_scaling(suite *s, cantle_error *error)
{
    TRY(with_engine(s, &small_lp, PLANT_OPTIMUM, METHOD_HALPERN, scaled_norm_is_one, error));
    return with_engine(s, &small_lp, PLANT_OPTIMUM, METHOD_HALPERN, adapted_norm_is_one, error);
}

cantle_status check_halpern(suite *s, cantle_error *error)
{
    TRY(with_engine(s, &small_lp, PLANT_OPTIMUM, METHOD_HALPERN, estimates_each_line, error));
    TRY(with_engine(s, &small_lp, PLANT_OPTIMUM, METHOD_HALPERN, follows_serial_halpern, error));
    return s->quick ? CANTLE_OK
                    : with_engine(s, &uneven_lp, PLANT_OPTIMUM, METHOD_HALPERN, follows_serial_halpern, error);
}

cantle_status check_classic(suite *s, cantle_error *error)
{
    return with_engine(s, &small_lp, PLANT_OPTIMUM, METHOD_CLASSIC, reaches_planted_optimum, error);
}

cantle_status check_quadratic(suite *s, cantle_error *error)
{
    static const solver_check checks[] = {follows_serial_curved, estimates_each_line, finds_bent_ray,
                                          reaches_planted_optimum};
    for (size_t k = 0; k < sizeof checks / sizeof *checks; k++) {
        TRY(with_curvature(s, true, checks[k], error));
        if (!s->quick)
            TRY(with_curvature(s, false, checks[k], error));
    }
    return CANTLE_OK;
}

cantle_status check_rays(suite *s, cantle_error *error)
{
    TRY(with_engine(s, &small_lp, PLANT_INFEASIBLE, METHOD_HALPERN, finds_planted_ray, error));
    TRY(with_engine(s, &small_lp, PLANT_PLAINLY_UNBOUNDED, METHOD_HALPERN, finds_planted_ray, error));
    return with_engine(s, &small_lp, PLANT_OPTIMUM, METHOD_HALPERN, finds_planted_ray, error);
}
