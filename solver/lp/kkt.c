/* How far a point is from optimal. */
#include "solver/lp/termination.h"

#include "core/base/parallel.h"
#include "core/distributed/share.h"

#include <float.h>
#include <math.h>

enum { PARTS = 64 }; /* fixed, so that sums do not depend on the number of threads */

/* No test asks for less than this share of a sum's terms. */
#define ROUNDING 1e-14
/* An optimum of 0 is held against this share of the objective's terms, or of a typical one. */
#define OBJECTIVE_FLOOR 1e-4
/* Terms of up to so many times the norm of the data cannot round away anything that a tolerance would see. */
#define HARMLESS_TERMS 1e3
/* An overflow must not pass every residual. */
#define OVERFLOWED_NORM 1e150

/* A reduced cost may rest on any finite bound, or only on one that is nearer to x than zero is. The first choice has
 * the least residual; the second keeps huge bounds out of the gap. */
enum { ANY_BOUND, NEAR_BOUND, CHOICES };

enum {
    WORST,
    OBJECTIVE,
    OBJECTIVE_TERMS,
    OBJECTIVE_ERROR,
    SUPPORT,
    PAIRED_GAP,
    PRICED_TERMS, /* the magnitudes of the terms of y'Ax, which cancel in the dual objective */
    SQUARES,
    LOST_SQUARES, /* of the rounding in the lines that are off */
    CURVED_SQUARES,
    SUM_COUNT
};

typedef struct {
    double sum[SUM_COUNT];
    int32_t worst_line;
} side_sums;

/* How the lines of one side are held. */
typedef struct {
    double spared;
    double unit; /* what a modeller takes for 1 */
    double floor;
    const double *factor;
    double harmless_terms;
} line_test;

/* A line times the other side's point. */
typedef struct {
    double value, terms; /* the sum, and that of the magnitudes */
    double lost;         /* what the additions have rounded away, where that can matter */
} line_product;

double support_term(double multiplier, double lower, double upper)
{
    double bound = multiplier > 0 ? lower : upper;
    return isinf(bound) ? 0 : multiplier * bound;
}

static double squared_bounds(const lp_problem *lp, int part)
{
    double sum = 0;
    for (int64_t i = share_start(lp->rows, part, PARTS), end = share_start(lp->rows, part + 1, PARTS); i < end; i++) {
        double lower = lp->row_lower[i], upper = lp->row_upper[i];
        sum += (isinf(lower) ? 0 : lower * lower) + (isinf(upper) || upper == lower ? 0 : upper * upper);
    }
    return sum;
}

static double squared_costs(const lp_problem *lp, int part)
{
    double sum = 0;
    for (int64_t j = share_start(lp->cols, part, PARTS), end = share_start(lp->cols, part + 1, PARTS); j < end; j++)
        sum += lp->cost[j] * lp->cost[j];
    return sum;
}

void tolerances_set_scales(const lp_problem *lp, const lp_scaling *scaling, int threads, lp_tolerances *tolerances)
{
    double bounds_in[PARTS], costs_in[PARTS], bounds = 0, costs = 0;
#pragma omp parallel for num_threads(threads_for((int64_t)lp->rows + lp->cols, threads))
    for (int part = 0; part < PARTS; part++)
        bounds_in[part] = squared_bounds(lp, part), costs_in[part] = squared_costs(lp, part);
    for (int part = 0; part < PARTS; part++)
        bounds += bounds_in[part], costs += costs_in[part];
    bounds = group_sum(share_group(lp->share), bounds);
    costs = group_sum(share_group(lp->share), costs);
    tolerances->bound_scale = 1 + sqrt(bounds);
    tolerances->cost_scale = isinf(costs) ? OVERFLOWED_NORM : 1 + sqrt(costs);
    tolerances->constant = lp->offset;
    tolerances->typical_cost = 1;
    if (scaling && tolerances->each) {
        tolerances->typical_cost = fmax(median_cost(lp, threads), 1);
        tolerances->scaling = *scaling;
        tolerances->scale = measure_scale(lp, scaling, threads);
    }
}

double least_tolerance(const lp_tolerances *tolerances)
{
    const double *tolerance = tolerances->tolerance;
    return fmin(tolerance[PRIMAL_ERROR], fmin(tolerance[DUAL_ERROR], tolerance[GAP_ERROR]));
}

double relative_gap(double objective, double dual_objective)
{
    return fabs(objective - dual_objective) / (1 + fabs(objective) + fabs(dual_objective));
}

/* The constant can hide the error, and it can cancel the rest. */
double objective_reference(const lp_tolerances *tolerances, double objective, double terms)
{
    double typical_term = tolerances->scale.bounds.typical * tolerances->scale.costs.typical;
    double floor = fmax(OBJECTIVE_FLOOR, ROUNDING / tolerances->tolerance[GAP_ERROR]) * fmax(terms, typical_term);
    return fmax(fmin(fabs(objective), fabs(objective - tolerances->constant)), floor);
}

double spared_share(double tolerance)
{
    return fmax(tolerance, ROUNDING / tolerance);
}

double tested_error(const kkt_errors *errors, const lp_tolerances *tolerances, error_id which)
{
    double norm = errors->norm[which], each = tolerances->each ? errors->each[which] : 0;
    double paired = which == GAP_ERROR ? errors->paired_gap : 0;
    return isnan(norm) || isnan(each) ? INFINITY : fmax(fmax(norm, each), paired);
}

double error_excess(const kkt_errors *errors, const lp_tolerances *tolerances, error_id which)
{
    return tested_error(errors, tolerances, which) / tolerances->tolerance[which];
}

double dual_excess(const kkt_errors *errors, const lp_tolerances *tolerances)
{
    return fmax(error_excess(errors, tolerances, DUAL_ERROR), error_excess(errors, tolerances, GAP_ERROR));
}

double largest_excess(const kkt_errors *errors, const lp_tolerances *tolerances)
{
    return fmax(error_excess(errors, tolerances, PRIMAL_ERROR), dual_excess(errors, tolerances));
}

void make_admissible(const lp_problem *lp, const lp_point *point, int threads)
{
#pragma omp parallel num_threads(threads_for((int64_t)lp->rows + lp->cols, threads))
    {
#pragma omp for nowait
        for (int32_t j = 0; j < lp->cols; j++)
            point->x[j] = clamp_to(point->x[j], lp->col_lower[j], lp->col_upper[j]);
#pragma omp for
        for (int32_t i = 0; i < lp->rows; i++)
            if (isinf(point->y[i] > 0 ? lp->row_lower[i] : lp->row_upper[i]))
                point->y[i] = 0;
    }
}

/* Where most bounds stand for none, or most costs are penalties, the point shows the scale better than they do. Where
 * there are none, zero is the only point with a scale, and is as good as any. */
static void cap_by_point(const lp_problem *lp, const lp_tolerances *tolerances, side_id side, double *values,
                         double largest, int threads, magnitudes *data)
{
    const double *factor = tolerances->scaling.factor[side];
    lp_side lines = side_of_lp(lp, side);
#pragma omp parallel for reduction(max : largest) num_threads(threads_for_lines(lines.count, threads))
    for (int32_t k = 0; k < lines.count; k++) {
        if (data->least == 0 && (csr_length(lines.lines, k) || (side == COLUMNS && is_curved(lp, k))))
            values[k] = 0;
        largest = fabs(values[k]) > largest * factor[k] ? fabs(values[k]) / factor[k] : largest;
    }
    data->typical = clamp_to(group_maximum(share_group(lp->share), largest), data->least, data->typical);
}

/* Of Qx, equilibrated. It shows the costs' scale as y does. */
static double largest_curved_cost(const lp_problem *lp, const double *factor, const double *x, int threads)
{
    double largest = 0;
#pragma omp parallel for reduction(max : largest) num_threads(threads_for(is_quadratic(lp) ? lp_size(lp) : 0, threads))
    for (int32_t col = 0; col < lp->quadratic.rows; col++)
        largest = fmax(largest, fabs(curved_cost(lp, col, x)) * factor[col]);
    return largest;
}

static line_test test_for(const lp_tolerances *tolerances, side_id side)
{
    double tolerance = tolerances->tolerance[side == ROWS ? PRIMAL_ERROR : DUAL_ERROR];
    double typical = side == ROWS ? tolerances->scale.bounds.typical : tolerances->scale.costs.typical;
    double norm = side == ROWS ? tolerances->bound_scale : tolerances->cost_scale;
    return (line_test){spared_share(tolerance), side == ROWS ? 1 : tolerances->typical_cost, LINE_FLOOR * typical,
                       tolerances->scaling.factor[side], HARMLESS_TERMS * norm};
}

/* Huge terms that cancel can swallow the others, and so hide an error. Knuth's two-sum recovers what they took. That
 * hides nothing if it is a rounded zero by the model's own scale, where it is only the units that are huge. */
static double lost_in_sum(const line_test *test, const csr *lines, int32_t line, const double *across)
{
    double sum = 0, lost = 0;
    for (int64_t k = lines->start[line]; k < lines->start[line + 1]; k++) {
        double term = lines->value[k] * across[lines->index[k]], next = sum + term, taken = next - sum;
        lost += (sum - (next - taken)) + (term - taken);
        sum = next;
    }
    return test->factor && fabs(lost) * test->factor[line] <= ROUNDED_ZERO * test->floor ? 0 : lost;
}

static inline line_product tested_product(const line_test *test, const csr *lines, int32_t line, const double *across)
{
    double terms = 0, value = csr_product_and_terms(lines, line, across, &terms);
    return (line_product){value, terms, terms > test->harmless_terms ? lost_in_sum(test, lines, line, across) : 0};
}

/* What a line's error is held against. */
static double line_reference(const lp_problem *lp, const line_test *test, side_id side, int32_t line,
                             const lp_point *point, double bound_or_cost, double product_terms)
{
    if (!test->factor)
        return test->unit + fabs(bound_or_cost);
    const csr *lines = side == ROWS ? &lp->by_row : &lp->by_col;
    bool curved = side == COLUMNS && is_curved(lp, line);
    double datum = fabs(bound_or_cost), terms = datum + product_terms;
    if (curved)
        csr_product_and_terms(&lp->quadratic, line, point->x, &terms);
    double floor = curved || csr_length(lines, line) ? test->floor / test->factor[line] : 0;
    double own = datum <= ROUNDED_ZERO * floor && floor > terms ? floor : terms;
    double read_off = test->unit + datum > test->spared * terms ? test->unit + datum : test->spared * terms;
    return own < read_off ? own : read_off;
}

/* `error` is the worse of those with and without what rounding has `lost`, since the caller may check either way.
 * `partner` is the line's own x or y, by which its error reaches the objective. */
static void add_error(side_sums *sums, int32_t line, double error, double lost, double reference, double partner)
{
    sums->sum[LOST_SQUARES] += lost * lost;
    sums->sum[SQUARES] += error * error;
    sums->sum[OBJECTIVE_ERROR] += fabs(error * partner);
    if (error > sums->sum[WORST] * reference) {
        sums->sum[WORST] = error / reference;
        sums->worst_line = line;
    }
}

/* For a multiplier of an allowed sign, on a line with this value. */
static void add_support(side_sums *sums, double multiplier, double value, double lower, double upper)
{
    sums->sum[SUPPORT] += support_term(multiplier, lower, upper);
    sums->sum[PAIRED_GAP] -= support_term(multiplier, lower - value, upper - value);
}

static side_sums sum_rows(const lp_problem *lp, const line_test *test, const lp_point *point, int part)
{
    side_sums sums = {{0}, -1};
    int32_t end = csr_share_start(&lp->by_row, part + 1, PARTS);
    for (int32_t i = csr_share_start(&lp->by_row, part, PARTS); i < end; i++) {
        line_product activity = tested_product(test, &lp->by_row, i, point->x);
        double below = lp->row_lower[i] - activity.value - (activity.lost < 0 ? activity.lost : 0);
        double above = activity.value - lp->row_upper[i] + (activity.lost > 0 ? activity.lost : 0);
        double error = below > above ? below : above, bound = below > above ? lp->row_lower[i] : lp->row_upper[i];
        if (!(error <= 0))
            add_error(&sums, i, error, activity.lost, line_reference(lp, test, ROWS, i, point, bound, activity.terms),
                      point->y[i]);
        add_support(&sums, point->y[i], activity.value, lp->row_lower[i], lp->row_upper[i]);
    }
    return sums;
}

static bool rests_on_bound(const lp_problem *lp, int32_t j, double x, double reduced, int choice)
{
    double bound = reduced > 0 ? lp->col_lower[j] : lp->col_upper[j];
    return choice == ANY_BOUND ? !isinf(bound) : fabs(x - bound) <= fabs(x);
}

static double column_error(const lp_problem *lp, int32_t j, double x, double reduced, int choice)
{
    return rests_on_bound(lp, j, x, reduced, choice) ? 0 : fabs(reduced);
}

static void sum_columns(const lp_problem *lp, const line_test *test, const lp_point *point, int part, double *reduced,
                        side_sums out[CHOICES][PARTS])
{
    side_sums sums[CHOICES] = {{{0}, -1}, {{0}, -1}};
    int32_t end = csr_share_start(&lp->by_col, part + 1, PARTS);
    for (int32_t j = csr_share_start(&lp->by_col, part, PARTS); j < end; j++) {
        double x = point->x[j], curved = curved_cost(lp, j, point->x), half_square = curved / 2 * x;
        line_product priced = tested_product(test, &lp->by_col, j, point->y);
        double r = reduced[j] = lp->cost[j] + curved - priced.value;
        bool holds = priced.lost == 0 && rests_on_bound(lp, j, x, r, NEAR_BOUND);
        double reference = holds ? 0 : line_reference(lp, test, COLUMNS, j, point, lp->cost[j], priced.terms);
        for (int choice = 0; choice < CHOICES; choice++) {
            sums[choice].sum[OBJECTIVE] += lp->cost[j] * x + half_square;
            sums[choice].sum[OBJECTIVE_TERMS] += fabs(lp->cost[j] * x) + half_square;
            sums[choice].sum[SUPPORT] -= half_square;
            sums[choice].sum[CURVED_SQUARES] += curved * curved;
            sums[choice].sum[PRICED_TERMS] += priced.terms * fabs(x);
            bool rests = rests_on_bound(lp, j, x, r, choice);
            if (rests)
                add_support(&sums[choice], r, x, lp->col_lower[j], lp->col_upper[j]);
            else
                sums[choice].sum[PAIRED_GAP] += r * x;
            double error = rests ? 0 : fabs(r);
            if (priced.lost != 0)
                error = fmax(error, column_error(lp, j, x, r - priced.lost, choice));
            if (error != 0)
                add_error(&sums[choice], j, error, priced.lost, reference, x);
        }
    }
    for (int choice = 0; choice < CHOICES; choice++)
        out[choice][part] = sums[choice];
}

static side_sums join_parts(const lp_problem *lp, side_id side, const side_sums parts[PARTS])
{
    side_sums own = {{0}, -1};
    for (const side_sums *part = parts; part < parts + PARTS; part++) {
        for (int k = WORST + 1; k < SUM_COUNT; k++)
            own.sum[k] += part->sum[k];
        if (part->sum[WORST] > own.sum[WORST]) {
            own.sum[WORST] = part->sum[WORST];
            own.worst_line = part->worst_line;
        }
    }
    side_sums all = own;
    cantle_group *group = share_group(lp->share);
    group_join(group, all.sum, SUM_COUNT, 1 << WORST);
    bool has_worst = own.worst_line >= 0 && own.sum[WORST] == all.sum[WORST];
    all.worst_line =
        (int32_t)group_maximum(group, has_worst ? (double)(share_first(lp->share, side) + own.worst_line) : -1);
    return all;
}

static kkt_errors errors_of(const lp_problem *lp, const lp_tolerances *tolerances, side_sums all_rows,
                            side_sums all_columns)
{
    const double *rows = all_rows.sum, *columns = all_columns.sum;
    double dual = rows[SUPPORT] + columns[SUPPORT];
    double objective = columns[OBJECTIVE] + lp->offset, dual_objective = dual + lp->offset;
    double gap = fabs(columns[OBJECTIVE] - dual), paired = fabs(rows[PAIRED_GAP] + columns[PAIRED_GAP]);
    double error = (gap < paired ? paired : gap) + rows[OBJECTIVE_ERROR] + columns[OBJECTIVE_ERROR];
    double reference = objective_reference(tolerances, objective, columns[OBJECTIVE_TERMS]);
    double cost_scale = tolerances->cost_scale + fmin(sqrt(columns[CURVED_SQUARES]), OVERFLOWED_NORM);
    double gap_scale = 1 + fabs(objective) + fabs(dual_objective);
    double lost = fmax(sqrt(rows[LOST_SQUARES]) / tolerances->bound_scale, sqrt(columns[LOST_SQUARES]) / cost_scale);
    return (kkt_errors){objective,
                        dual_objective,
                        {sqrt(rows[SQUARES]) / tolerances->bound_scale, sqrt(columns[SQUARES]) / cost_scale,
                         relative_gap(objective, dual_objective)},
                        {rows[WORST], columns[WORST], error == 0 ? 0 : error / reference},
                        {all_rows.worst_line, all_columns.worst_line},
                        paired / gap_scale,
                        fmax(lost, DBL_EPSILON * columns[PRICED_TERMS] / gap_scale)};
}

kkt_errors evaluate_kkt(const lp_problem *lp, const lp_tolerances *given, const lp_point *point, double *reduced_costs,
                        int threads)
{
    lp_tolerances tolerances = *given;
    if (given->scaling.factor[ROWS]) {
        cap_by_point(lp, given, COLUMNS, point->x, 0, threads, &tolerances.scale.bounds);
        double curved = largest_curved_cost(lp, given->scaling.factor[COLUMNS], point->x, threads);
        cap_by_point(lp, given, ROWS, point->y, curved, threads, &tolerances.scale.costs);
    }
    make_admissible(lp, point, threads);
    const line_test row_test = test_for(&tolerances, ROWS), column_test = test_for(&tolerances, COLUMNS);
    const lp_point extended = {(double *)share_extend(lp->share, ROWS, point->x),
                               (double *)share_extend(lp->share, COLUMNS, point->y)};
    side_sums rows[PARTS], columns[CHOICES][PARTS];
#pragma omp parallel for schedule(dynamic) num_threads(threads_for(lp_size(lp), threads))
    for (int part = 0; part < PARTS; part++) {
        rows[part] = sum_rows(lp, &row_test, &extended, part);
        sum_columns(lp, &column_test, &extended, part, reduced_costs, columns);
    }
    side_sums all_rows = join_parts(lp, ROWS, rows);
    kkt_errors any = errors_of(lp, &tolerances, all_rows, join_parts(lp, COLUMNS, columns[ANY_BOUND]));
    kkt_errors near = errors_of(lp, &tolerances, all_rows, join_parts(lp, COLUMNS, columns[NEAR_BOUND]));
    int choice = dual_excess(&any, given) <= fmax(1, dual_excess(&near, given)) ? ANY_BOUND : NEAR_BOUND;
#pragma omp parallel for num_threads(threads_for_lines(lp->cols, threads))
    for (int32_t j = 0; j < lp->cols; j++)
        if (!rests_on_bound(lp, j, point->x[j], reduced_costs[j], choice))
            reduced_costs[j] = 0;
    return choice == ANY_BOUND ? any : near;
}
