/* When to restart, and the primal weight after it. */
#include "solver/pdlp/course.h"

/* A restart follows a sufficient fall of the merit, a necessary one that has turned, or a long share of the solve. */
#define SUFFICIENT_FALL 0.2
#define NECESSARY_FALL 0.6
#define LONGEST_SHARE 0.2
#define CLASSIC_NECESSARY_FALL 0.8
#define CLASSIC_LONGEST_SHARE 0.36

/* The weight's logarithm goes this share of the way to that of the distances' ratio, and no further than the limit. */
#define WEIGHT_GAIN 0.6
#define CLASSIC_WEIGHT_GAIN 0.5
#define LONGEST_WEIGHT_MOVE 2

/* A larger weight lowers the primal residual at the dual one's expense, so it also leans towards the one that lags:
 * gently while they are near, and steeply once the logarithm of their ratio is large. A residual that is far inside the
 * tolerance, or far ahead of the gap, counts as settled: with every column boxed the dual one is always zero. */
#define BALANCE_GAIN 0.15
#define STEEP_BALANCE 4
#define LONGEST_BALANCE 6
#define SETTLED_EXCESS 1e-3
#define SETTLED_SHARE_OF_GAP 0.02

/* A distance under this share of the point's size is rounding. */
#define NOISE_FP64 3e-14
#define NOISE_FP32 3e-8

#define RUNAWAY_ERROR 10
#define RUNAWAY_SHARE 0.01

pdhg_pace pdhg_fresh_pace(double weight)
{
    return (pdhg_pace){.step = SAFE_STEP, .weight = weight, .least_excess = INFINITY};
}

double first_weight(const double squares[SIDE_COUNT])
{
    double ratio = (1 + sqrt(squares[COLUMNS])) / (1 + sqrt(squares[ROWS]));
    return isnormal(ratio) ? ratio : 1;
}

bool restart_is_due(const pdhg_course *c)
{
    const pdhg_epoch *epoch = &c->epoch;
    bool classic = c->settings->method == METHOD_CLASSIC;
    double necessary = classic ? CLASSIC_NECESSARY_FALL : NECESSARY_FALL;
    double longest = classic ? CLASSIC_LONGEST_SHARE : LONGEST_SHARE;
    return epoch->merit <= SUFFICIENT_FALL * epoch->first_merit ||
           (epoch->merit <= necessary * epoch->first_merit && epoch->merit > epoch->last_merit) ||
           (double)epoch->iterations >= longest * (double)c->state.pace.iterations;
}

/* Whether this side's point is flying off, as it does along a ray. Feeding that with longer steps delays the proof. */
static bool runs_away(const pdhg_course *c, side_id side)
{
    return c->state.figures.error[side == ROWS ? DUAL_ERROR : PRIMAL_ERROR] > RUNAWAY_ERROR &&
           c->motion.travel[side] > RUNAWAY_SHARE * c->motion.size[side];
}

bool follows_ray(const pdhg_course *c)
{
    return runs_away(c, ROWS) || runs_away(c, COLUMNS);
}

bool restart_adapts_steps(const pdhg_course *c)
{
    return c->settings->method == METHOD_HALPERN && !follows_ray(c);
}

static double distance_travelled(const pdhg_course *c, side_id side)
{
    double noise = c->settings->precision == CANTLE_FP64 ? NOISE_FP64 : NOISE_FP32;
    return sqrt(c->motion.travel[side]) + noise * sqrt(c->motion.size[side]);
}

static double limited(double value, double magnitude)
{
    return fmin(fmax(value, -magnitude), magnitude);
}

static double imbalance(const pdhg_course *c)
{
    double settled = SETTLED_EXCESS + SETTLED_SHARE_OF_GAP * error_excess(&c->state.figures, &c->goal, GAP_ERROR);
    double primal = error_excess(&c->state.figures, &c->goal, PRIMAL_ERROR) + settled;
    double dual = error_excess(&c->state.figures, &c->goal, DUAL_ERROR) + settled;
    double lag = limited(log(primal / dual), LONGEST_BALANCE);
    return lag * (1 + lag * lag / (STEEP_BALANCE * STEEP_BALANCE));
}

void update_weight(pdhg_course *c)
{
    pdhg_pace *pace = &c->state.pace;
    pace->restarts++;
    double ratio = distance_travelled(c, ROWS) / distance_travelled(c, COLUMNS);
    if (!isnormal(ratio))
        return;
    double error = log(ratio / pace->weight), move = WEIGHT_GAIN * (error + BALANCE_GAIN * imbalance(c));
    if (c->settings->method == METHOD_CLASSIC)
        pace->weight *= exp(CLASSIC_WEIGHT_GAIN * error);
    else if (!runs_away(c, move > 0 ? ROWS : COLUMNS))
        pace->weight *= exp(limited(move, LONGEST_WEIGHT_MOVE));
}
