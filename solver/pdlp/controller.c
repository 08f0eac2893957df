/* What a check's totals mean. */
#include "solver/pdlp/controller.h"

#include <float.h>

#define CHECK_SHARE 0.05
enum { LEAST_INTERVAL = 40, LONGEST_INTERVAL = 200 };

#define BEST_GAIN 0.8 /* a smaller gain is not worth copying the point */

/* A merit this far above the epoch's first means that the step is too long. */
#define DIVERGED_RATIO 1e4
#define STEP_CUT 0.5
enum { MAX_DIVERGENCES = 12 };

enum { PATIENCE_IN_ROUNDING = 5000, PATIENCE = 200000 };

/* Travel under this share of the point's size that gains nothing for this share of the solve is fp64's rounding. */
#define FLOATING_SHARE 1e-12
#define FLOATING_PATIENCE 0.05

step_state fresh_step_state(double primal_weight)
{
    return (step_state){.step_size = SAFE_STEP, .primal_weight = primal_weight, .least_excess = INFINITY, .pace = 1};
}

/* Each side is held against its own size: under an extreme weight, one that still travels is lost beside the other. */
static bool stays_put(const pdhg_controller *c, side_id side)
{
    return c->motion.travel[side] < FLOATING_SHARE * FLOATING_SHARE * c->motion.size[side];
}

/* No correction meets a tolerance that is beyond fp64's digits. Nothing is decided where a limit has cut an epoch. */
static bool floats_in_rounding(const pdhg_controller *c)
{
    return c->settings->precision == CANTLE_FP64 && !c->settings->refined && !c->epoch.owed &&
           least_tolerance(&c->tolerances) > DBL_EPSILON && stays_put(c, COLUMNS) &&
           (c->is_costless || stays_put(c, ROWS)) &&
           (double)(c->steps.iterations - c->steps.last_gain) > FLOATING_PATIENCE * (double)c->steps.iterations;
}

method_state controller_state(const pdhg_controller *c)
{
    bool slow = c->steps.iterations > 2 * c->steps.last_gain + PATIENCE;
    return (method_state){
        c->errors, c->steps.iterations, c->steps.restarts, c->checks, c->stalled, floats_in_rounding(c), slow};
}

pdhg_controller begin_control(const method_settings *settings, const lp_tolerances *tolerances, const lp_scale *scale,
                              double objective_offset, const step_state *steps)
{
    pdhg_controller c = {settings, *tolerances, objective_offset, .best_excess = INFINITY};
    c.is_costless = scale->costs.typical == 0;
    c.steps = steps ? *steps : fresh_step_state(first_primal_weight(scale));
    double *rows = c.scales + (ptrdiff_t)ROWS * SIDE_SCALES, *columns = c.scales + (ptrdiff_t)COLUMNS * SIDE_SCALES;
    /* With no bounds x = 0 will do, and with no costs y = 0, so that side's lines always hold. */
    rows[SCALE_FLOOR] = scale->bounds.typical > 0 ? LINE_FLOOR * scale->bounds.typical : INFINITY;
    columns[SCALE_FLOOR] = scale->costs.typical > 0 ? LINE_FLOOR * scale->costs.typical : INFINITY;
    rows[SCALE_UNIT] = 1;
    columns[SCALE_UNIT] = tolerances->typical_cost;
    clear_epoch(&c);
    return c;
}

/* Early checks let the weight settle; later ones would only cost time. */
int64_t check_interval(int64_t iterations)
{
    int64_t wanted = (int64_t)fmin(fmax(CHECK_SHARE * (double)iterations, LEAST_INTERVAL), LONGEST_INTERVAL);
    return wanted / LEAST_INTERVAL * LEAST_INTERVAL;
}

/* For one choice of reduced costs. */
static kkt_errors errors_of(const pdhg_controller *c, const double totals[CHECK_TOTALS], bool near)
{
    const double *columns = totals, *rows = columns + MAX_TOTALS;
    const double *each_column = rows + MAX_TOTALS, *each_row = each_column + MAX_TOTALS;
    double objective = c->objective_offset + columns[TOTAL_OBJECTIVE] + rows[TOTAL_OBJECTIVE];
    double cost_scale = c->tolerances.cost_scale, terms = each_column[EACH_OBJECTIVE_TERMS];
    if (c->is_quadratic) { /* the origin's and the correction's are taken apart, since one of them is slight */
        const double *curved = totals + FIRST_CURVED_TOTAL, *origin = c->origin_curvature;
        objective += curved[CURVED_OBJECTIVE] / 2;
        terms += (curved[CURVED_OBJECTIVE] + origin[CURVED_OBJECTIVE]) / 2;
        cost_scale += sqrt(curved[CURVED_GRADIENT] + origin[CURVED_GRADIENT]);
    } else if (c->is_costless) { /* around an origin, the totals cancel only roughly */
        objective = c->objective_offset;
    }
    double gap = columns[near ? TOTAL_NEAR_GAP : TOTAL_GAP] + rows[TOTAL_GAP];
    double squares = columns[near ? TOTAL_NEAR_RESIDUAL : TOTAL_RESIDUAL];
    kkt_errors errors = {objective, objective - gap,
                         .norm = {sqrt(rows[TOTAL_RESIDUAL]) / c->tolerances.bound_scale, sqrt(squares) / cost_scale,
                                  relative_gap(objective, objective - gap)}};
    if (!c->settings->each)
        return errors;
    double error = fabs(gap) + each_row[EACH_OBJECTIVE_ERROR] +
                   each_column[near ? EACH_NEAR_OBJECTIVE_ERROR : EACH_OBJECTIVE_ERROR];
    double reference = objective_reference(&c->tolerances, objective, terms);
    errors.each[PRIMAL_ERROR] = each_row[EACH_WORST];
    errors.each[DUAL_ERROR] = each_column[near ? EACH_NEAR_WORST : EACH_WORST];
    errors.each[GAP_ERROR] = reference > 0 ? error / reference : 0;
    return errors;
}

void read_check(pdhg_controller *c, const double totals[CHECK_TOTALS])
{
    const double *columns = totals, *rows = columns + MAX_TOTALS;
    kkt_errors any = errors_of(c, totals, false), near = errors_of(c, totals, true);
    c->errors = dual_excess(&any, &c->tolerances) <= dual_excess(&near, &c->tolerances) ? any : near;
    c->motion = (pdhg_motion){.move = {columns[TOTAL_MOVE], rows[TOTAL_MOVE]},
                              .travel = {columns[TOTAL_TRAVEL], rows[TOTAL_TRAVEL]},
                              .size = {columns[TOTAL_SIZE], rows[TOTAL_SIZE]},
                              .interaction = rows[TOTAL_INTERACTION]};
    c->motion.coupled_move = c->is_quadratic ? fabs(totals[FIRST_CURVED_TOTAL + CURVED_MOVE]) : 0;
}

/* The length of a step in PDHG's own norm. Rounding can push the square a little under zero. */
static double fixed_point_error(const pdhg_controller *c)
{
    double diagonal = weighted_square(c, c->motion.move);
    double square = diagonal + 2 * c->steps.step_size * c->motion.interaction;
    return sqrt((square < (1 - SAFE_STEP) * diagonal ? (1 - SAFE_STEP) * diagonal : square) + c->motion.coupled_move);
}

void read_halpern_check(pdhg_controller *c, const double *first, const double latest[CHECK_TOTALS])
{
    if (first) {
        read_check(c, first);
        c->epoch.first_merit = fixed_point_error(c);
    }
    read_check(c, latest);
    c->epoch.merit = fixed_point_error(c);
}

bool step_is_within(const pdhg_controller *c, double share)
{
    return weighted_square(c, c->motion.move) < share * share * weighted_square(c, c->motion.size);
}

bool must_retreat(pdhg_controller *c)
{
    bool blown_up = c->settings->method == METHOD_HALPERN && c->epoch.merit > DIVERGED_RATIO * c->epoch.first_merit &&
                    !step_is_within(c, ROUNDING_SHARE);
    if (!blown_up && isfinite(c->epoch.merit))
        return false;
    c->steps.step_size *= STEP_CUT;
    c->divergences++;
    return true;
}

static bool has_stalled(const pdhg_controller *c)
{
    if (c->divergences > MAX_DIVERGENCES)
        return true;
    int64_t now = c->steps.iterations, last_gain = c->steps.last_gain;
    bool out_of_digits =
        c->settings->precision == CANTLE_FP32 && !c->settings->refined && step_is_within(c, ROUNDING_SHARE);
    return out_of_digits ? now > 2 * last_gain + PATIENCE_IN_ROUNDING : now > 10 * last_gain + PATIENCE;
}

bool conclude_check(pdhg_controller *c)
{
    double excess = largest_excess(&c->errors, &c->tolerances);
    bool best = excess < BEST_GAIN * c->best_excess;
    if (best)
        c->best_excess = excess;
    step_state *steps = &c->steps;
    if (excess < BEST_GAIN * steps->least_excess) { /* the first point after a load need not be a gain */
        steps->least_excess = excess;
        steps->last_gain = steps->iterations;
    }
    c->checks++;
    c->stalled = has_stalled(c);
    return best;
}
