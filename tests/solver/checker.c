#include "tests/solver/checker.h"

#include <stdlib.h>

#define ROUNDING 1e-13 /* of a sum, over the size of its terms */

/* Sums are long doubles, so that the rounding to allow for is the solver's alone. */
typedef struct {
    long double value, size;
} sum;

static void add(sum *total, long double term)
{
    total->value += term;
    total->size += fabsl(term);
}

/* Ax, or A'x. The caller frees it. */
static sum *multiply_by(const cantle_sparse *a, const double *x, bool transposed)
{
    const int64_t *start = a->col;
    const int32_t *row = a->row;
    const double *value = a->values;
    sum *product = calloc((size_t)(a->rows + a->cols + 1), sizeof *product);
    if (!product)
        abort();
    for (int64_t j = 0; j < a->cols; j++)
        for (int64_t k = start[j]; k < start[j + 1]; k++)
            add(&product[transposed ? j : row[k]], (long double)value[k] * x[transposed ? row[k] : j]);
    return product;
}

static sum *multiply(const cantle_lp *lp, const double *x, bool transposed)
{
    return multiply_by(&lp->matrix, x, transposed);
}

/* Qx, where `q` may be NULL. */
static sum *curve(const cantle_lp *lp, const cantle_sparse *q, const double *x)
{
    return multiply_by(q ? q : &(cantle_sparse){.rows = lp->matrix.cols}, x, false);
}

static double sense_of(const cantle_lp *lp)
{
    return lp->maximize ? -1 : 1;
}

/* Adds a multiplier times its bound. False if it has none. */
static bool add_support(sum *total, double multiplier, double lower, double upper)
{
    double bound = multiplier > 0 ? lower : multiplier < 0 ? upper : 0;
    if (!isfinite(bound) || !isfinite(multiplier))
        return false;
    add(total, (long double)multiplier * bound);
    return true;
}

typedef struct {
    long double squares, scale_squares, curved_squares, sizes;
    double tolerance, unit;
    double worst, worst_unfloored; /* by the test against the line's bound or cost, and by that against its terms too */
} residual;

static void add_error(residual *all, long double error, double datum, long double products)
{
    double terms = fabs(datum) + (double)products, rounding = ROUNDING * terms, size = (double)fabsl(error);
    double reference = fmax(all->unit + fabs(datum), fmax(all->tolerance, 1e-14 / all->tolerance) * terms);
    all->squares += error * error;
    all->sizes += terms;
    all->worst = fmax(all->worst, (size - 0.01 * rounding) / reference);
    all->worst_unfloored = fmax(all->worst_unfloored, (size + rounding) / fmin(reference, terms));
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double typical_cost(const cantle_lp *lp)
{
    double *sizes = calloc((size_t)lp->matrix.cols + 1, sizeof *sizes);
    size_t count = 0;
    if (!sizes)
        abort();
    for (int64_t j = 0; j < lp->matrix.cols; j++)
        count += (sizes[count] = fabs(lp->cost[j])) > 0;
    qsort(sizes, count, sizeof *sizes, compare_numbers);
    double median = count ? sizes[(count - 1) / 2] : 0;
    free(sizes);
    return fmax(median, 1);
}

static double relative(const residual *all, long double amount)
{
    return (double)(amount / (1 + sqrtl(all->scale_squares) + sqrtl(all->curved_squares)));
}

typedef struct {
    measures found;
    measures rounding; /* by how much each may differ in fp64 */
    double unfloored_row, unfloored_col;
} measurement;

static bool measure_rows(const cantle_lp *lp, const cantle_result *result, residual *rows, sum *dual)
{
    bool admissible = true;
    sum *activity = multiply(lp, result->x, false);
    for (int64_t i = 0; i < lp->matrix.rows; i++) {
        double lower = lp->row_lower[i], upper = lp->row_upper[i];
        long double nearest = fminl(fmaxl(activity[i].value, lower), upper);
        add_error(rows, activity[i].value - nearest, (double)nearest, activity[i].size);
        rows->scale_squares +=
            (isinf(lower) ? 0 : lower * lower) + (isinf(upper) || upper == lower ? 0 : upper * upper);
        admissible &= add_support(dual, sense_of(lp) * result->y[i], lower, upper);
    }
    free(activity);
    return admissible;
}

static bool measure_columns(const cantle_lp *lp, const cantle_sparse *q, const cantle_result *result, residual *columns,
                            sum *primal, sum *dual)
{
    bool admissible = true;
    sum *priced = multiply(lp, result->y, true), *curved = curve(lp, q, result->x);
    for (int64_t j = 0; j < lp->matrix.cols; j++) {
        double cost = lp->cost[j], x = result->x[j], reduced = result->reduced_costs[j];
        add_error(columns, cost + curved[j].value - priced[j].value - reduced, cost, priced[j].size + curved[j].size);
        columns->curved_squares += curved[j].value * curved[j].value;
        long double half_square = sense_of(lp) * curved[j].value * x / 2, size = curved[j].size * fabs(x) / 2;
        *primal = (sum){primal->value + half_square, primal->size + size};
        *dual = (sum){dual->value - half_square, dual->size + size};
        columns->scale_squares += (long double)cost * cost;
        add(primal, (long double)sense_of(lp) * cost * x);
        admissible &= add_support(dual, sense_of(lp) * reduced, lp->col_lower[j], lp->col_upper[j]);
        admissible &= isfinite(x) && x >= lp->col_lower[j] && x <= lp->col_upper[j];
    }
    free(priced);
    free(curved);
    return admissible;
}

static measurement measure(const cantle_lp *lp, const cantle_sparse *q, const cantle_result *result, double tolerance)
{
    residual rows = {.tolerance = tolerance, .unit = 1}, columns = {.tolerance = tolerance, .unit = typical_cost(lp)};
    sum primal = {sense_of(lp) * lp->offset, fabs(lp->offset)}, dual = primal;
    bool admissible = measure_rows(lp, result, &rows, &dual);
    admissible &= measure_columns(lp, q, result, &columns, &primal, &dual);
    long double scale = 1 + fabsl(primal.value) + fabsl(dual.value);
    return (measurement){{sense_of(lp) * (double)primal.value, sense_of(lp) * (double)dual.value,
                          relative(&rows, sqrtl(rows.squares)), relative(&columns, sqrtl(columns.squares)),
                          (double)(fabsl(primal.value - dual.value) / scale), rows.worst, columns.worst, admissible},
                         {(double)(ROUNDING * primal.size), (double)(ROUNDING * dual.size),
                          relative(&rows, ROUNDING * rows.sizes), relative(&columns, ROUNDING * columns.sizes),
                          (double)(ROUNDING * (primal.size + dual.size) / scale), 0, 0, true},
                         rows.worst_unfloored,
                         columns.worst_unfloored};
}

measures measure_point(const cantle_lp *lp, const cantle_result *result, double tolerance)
{
    return measure(lp, NULL, result, tolerance).found;
}

static void assert_reported(const char *what, double reported, double found, double rounding)
{
    if (!(fabs(reported - found) <= rounding + 1e-12 * fabs(found)))
        fail_msg("the %s is reported as %.17g, but is %.17g", what, reported, found);
}

static void assert_true_figures(const cantle_lp *lp, const cantle_sparse *q, const cantle_result *result,
                                double tolerance)
{
    measurement m = measure(lp, q, result, tolerance);
    assert_true(m.found.admissible);
    assert_reported("objective", result->objective, m.found.objective, m.rounding.objective);
    assert_reported("dual objective", result->dual_objective, m.found.dual_objective, m.rounding.dual_objective);
    assert_reported("primal residual", result->primal_residual, m.found.primal_residual, m.rounding.primal_residual);
    assert_reported("dual residual", result->dual_residual, m.found.dual_residual, m.rounding.dual_residual);
    assert_reported("gap", result->gap, m.found.gap, m.rounding.gap);
    if (strcmp(result->criterion, "each") != 0)
        return;
    /* The floors are the solver's own, and lie between these. */
    assert_true(!(result->worst_row_error > 1.002 * m.unfloored_row));
    assert_true(!(result->worst_col_error > 1.002 * m.unfloored_col));
}

/* The tests are made in fp64, so a residual or the gap may be off by the last digits of its terms. */
static void assert_optimal(const cantle_lp *lp, const cantle_sparse *q, const cantle_result *result, double tolerance)
{
    measurement m = measure(lp, q, result, tolerance);
    measures found = m.found;
    double worst = fmax(fmax(found.primal_residual - 0.01 * m.rounding.primal_residual,
                             found.dual_residual - 0.01 * m.rounding.dual_residual),
                        found.gap - 0.01 * m.rounding.gap);
    if (strcmp(result->criterion, "each") == 0)
        worst = fmax(worst, fmax(found.worst_row, found.worst_col));
    if (!(worst <= 1.001 * tolerance))
        fail_msg("optimal at %g, with an error of %g", tolerance, worst);
}

typedef struct {
    sum gain;
    long double violation; /* the worst, over its own terms */
} ray_test;

static void assert_ray_proves(const ray_test *ray)
{
    if (!(ray->gain.value > ROUNDING * ray->gain.size && ray->violation <= ROUNDING))
        fail_msg("the ray gains %Lg and violates by %Lg", ray->gain.value, ray->violation);
}

static void assert_dual_ray(const cantle_lp *lp, const double *y)
{
    ray_test ray = {{0, 0}, 0};
    for (int64_t i = 0; i < lp->matrix.rows; i++)
        assert_true(add_support(&ray.gain, y[i], lp->row_lower[i], lp->row_upper[i]));
    sum *priced = multiply(lp, y, true);
    for (int64_t j = 0; j < lp->matrix.cols; j++) {
        if (fabsl(priced[j].value) > 0.2 * ROUNDING * priced[j].size &&
            !add_support(&ray.gain, -(double)priced[j].value, lp->col_lower[j], lp->col_upper[j]))
            ray.violation = fmaxl(ray.violation, fabsl(priced[j].value) / priced[j].size);
    }
    free(priced);
    assert_ray_proves(&ray);
}

static bool meets_bound(long double move, double lower, double upper)
{
    return move != 0 && isfinite(move > 0 ? upper : lower);
}

static void assert_primal_ray(const cantle_lp *lp, const cantle_sparse *q, const double *x)
{
    ray_test ray = {{0, 0}, 0};
    for (int64_t j = 0; j < lp->matrix.cols; j++) {
        assert_false(meets_bound(x[j], lp->col_lower[j], lp->col_upper[j]));
        add(&ray.gain, -(long double)sense_of(lp) * lp->cost[j] * x[j]);
    }
    sum *activity = multiply(lp, x, false);
    for (int64_t i = 0; i < lp->matrix.rows; i++) {
        if (meets_bound(activity[i].value, lp->row_lower[i], lp->row_upper[i]))
            ray.violation = fmaxl(ray.violation, fabsl(activity[i].value) / activity[i].size);
    }
    free(activity);
    sum *curved = curve(lp, q, x);
    for (int64_t j = 0; j < lp->matrix.cols; j++)
        ray.violation = fmaxl(ray.violation, fabsl(curved[j].value) / curved[j].size); /* passes over 0 / 0 */
    free(curved);
    assert_ray_proves(&ray);
}

static bool any_crossed(const double *lower, const double *upper, int64_t count)
{
    bool crossed = false;
    for (int64_t k = 0; k < count; k++)
        crossed |= lower[k] > upper[k];
    return crossed;
}

static void judge(const cantle_lp *lp, const cantle_sparse *q, const cantle_result *result, double tolerance)
{
    assert_int_equal(result->rows, lp->matrix.rows);
    assert_int_equal(result->cols, lp->matrix.cols);
    assert_int_equal(result->dual_ray != NULL, result->outcome == CANTLE_PRIMAL_INFEASIBLE);
    assert_int_equal(result->primal_ray != NULL, result->outcome == CANTLE_DUAL_INFEASIBLE);
    if (any_crossed(lp->row_lower, lp->row_upper, result->rows) ||
        any_crossed(lp->col_lower, lp->col_upper, result->cols)) {
        assert_int_equal(result->outcome, CANTLE_PRIMAL_INFEASIBLE);
        return;
    }
    assert_true_figures(lp, q, result, tolerance);
    if (result->outcome == CANTLE_OPTIMAL)
        assert_optimal(lp, q, result, tolerance);
    if (result->dual_ray)
        assert_dual_ray(lp, result->dual_ray);
    if (result->primal_ray)
        assert_primal_ray(lp, q, result->primal_ray);
}

void assert_honest(const cantle_lp *lp, const cantle_result *result, double tolerance)
{
    judge(lp, NULL, result, tolerance);
}

void assert_honest_for(const cantle_model *model, const cantle_result *result, double tolerance)
{
    judge(cantle_model_view(model), cantle_model_quadratic(model), result, tolerance);
}
