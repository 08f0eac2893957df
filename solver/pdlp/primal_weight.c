/* The primal weight: its first value, and its update at each restart. */
#include "solver/pdlp/controller.h"

/* The weight's logarithm goes this share of the way to that of the distances' ratio, and no further than the limit. */
#define WEIGHT_GAIN 0.8
#define CLASSIC_WEIGHT_GAIN 0.5
#define LONGEST_WEIGHT_MOVE 2
#define LARGEST_WEIGHT 1e30 /* steps must fit fp32 */

/* A larger weight lowers the primal residual at the dual one's expense, so it also leans a little towards the one that
 * lags. A residual that is far inside the tolerance, or far ahead of the gap, counts as settled: with every column
 * boxed the dual one is always zero. */
#define BALANCE_GAIN 0.05
#define LONGEST_BALANCE 6
#define SETTLED_EXCESS 1e-3
#define SETTLED_SHARE_OF_GAP 0.02

/* The pace of a QP's lag follows its own ratio of distances in the same way. */
#define PACE_GAIN 0.6
#define LEAST_PACE 1e-4
/* Once the weight's part in the columns' steps is this small beside Q's, a lower one would only slow the rows. */
#define SLIGHT_BESIDE_CURVATURE 1e-2

/* A distance under this share of the point's size is rounding. */
#define NOISE_FP64 3e-14
#define NOISE_FP32 3e-8

/* With no costs the dual residual is held against 1, so y should be of that size. */
double first_primal_weight(const lp_scale *scale)
{
    double costs = scale->costs.norm > 0 ? scale->costs.norm : 1;
    double ratio = costs / (scale->row_bounds.norm > 0 ? scale->row_bounds.norm : scale->bounds.norm);
    return isnormal(ratio) ? ratio : 1;
}

static double distance_travelled(const pdhg_controller *c, side_id side)
{
    double noise = c->settings->precision == CANTLE_FP64 ? NOISE_FP64 : NOISE_FP32;
    return sqrt(c->motion.travel[side]) + noise * sqrt(c->motion.size[side]);
}

static double limited(double value, double magnitude)
{
    return fmin(fmax(value, -magnitude), magnitude);
}

static double norm_excess(const pdhg_controller *c, error_id which)
{
    return c->errors.norm[which] / c->tolerances.tolerance[which];
}

/* Of the norms under either criterion: the worst line's error jumps about too much to steer by. */
static double imbalance(const pdhg_controller *c)
{
    double settled = SETTLED_EXCESS + SETTLED_SHARE_OF_GAP * norm_excess(c, GAP_ERROR);
    double lag = log((norm_excess(c, PRIMAL_ERROR) + settled) / (norm_excess(c, DUAL_ERROR) + settled));
    return isnan(lag) ? 0 : limited(lag, LONGEST_BALANCE);
}

void update_pace(pdhg_controller *c, const double travel[TRAVEL_TOTALS])
{
    step_state *steps = &c->steps;
    c->motion.travel[COLUMNS] = travel[TRAVEL_BY_STEPS];
    c->curved_travel = travel[TRAVEL_BY_DIAGONAL] + steps->pace * travel[TRAVEL_BY_SPREAD];
    double ratio = sqrt(travel[TRAVEL_OF_LAG] / travel[TRAVEL_BY_SPREAD]);
    if (!isnormal(ratio))
        return;
    double move = limited(PACE_GAIN * log(ratio / steps->pace), LONGEST_WEIGHT_MOVE);
    steps->pace = fmin(fmax(steps->pace * exp(move), LEAST_PACE), 1);
}

/* A side that has not moved at all waits for the other, which then gets the longer steps. */
void update_primal_weight(pdhg_controller *c)
{
    step_state *steps = &c->steps;
    steps->restarts++;
    double ratio = distance_travelled(c, ROWS) / distance_travelled(c, COLUMNS);
    if (isnan(ratio))
        return;
    double error = log(ratio / steps->primal_weight), move = WEIGHT_GAIN * (error + BALANCE_GAIN * imbalance(c));
    if (c->settings->method == METHOD_CLASSIC)
        move = CLASSIC_WEIGHT_GAIN * (isinf(error) ? limited(error, 2 * LONGEST_WEIGHT_MOVE) : error);
    else
        move = runs_away(c, move > 0 ? ROWS : COLUMNS) ? 0 : limited(move, LONGEST_WEIGHT_MOVE);
    if (move < 0 && steps->primal_weight * c->motion.travel[COLUMNS] < SLIGHT_BESIDE_CURVATURE * c->curved_travel)
        move = 0;
    steps->primal_weight = fmin(fmax(steps->primal_weight * exp(move), 1 / LARGEST_WEIGHT), LARGEST_WEIGHT);
}
