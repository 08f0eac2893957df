/* When to restart, and the primal weight after it. */
#include "solver/pdlp/internal.h"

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

/* A distance under this share of the point's size is rounding. */
#define NOISE_FP64 3e-14
#define NOISE_FP32 3e-8

#define RUNAWAY_ERROR 10
#define RUNAWAY_SHARE 0.01

pdhg_pace pdhg_fresh_pace(double weight)
{
    return (pdhg_pace){.step = SAFE_STEP, .weight = weight};
}

bool restart_is_due(const pdhg *p)
{
    const pdhg_epoch *epoch = &p->epoch;
    bool classic = p->settings.method == METHOD_CLASSIC;
    double necessary = classic ? CLASSIC_NECESSARY_FALL : NECESSARY_FALL;
    double longest = classic ? CLASSIC_LONGEST_SHARE : LONGEST_SHARE;
    return epoch->merit <= SUFFICIENT_FALL * epoch->first_merit ||
           (epoch->merit <= necessary * epoch->first_merit && epoch->merit > epoch->last_merit) ||
           (double)epoch->iterations >= longest * (double)p->state.pace.iterations;
}

bool runs_away(const pdhg *p, side_id side)
{
    return p->state.figures.error[side == ROWS ? DUAL_ERROR : PRIMAL_ERROR] > RUNAWAY_ERROR &&
           p->motion.travel[side] > RUNAWAY_SHARE * p->motion.size[side];
}

static double distance_travelled(const pdhg *p, side_id side)
{
    double noise = p->settings.precision == CANTLE_FP64 ? NOISE_FP64 : NOISE_FP32;
    return sqrt(p->motion.travel[side]) + noise * sqrt(p->motion.size[side]);
}

void update_weight(pdhg *p)
{
    pdhg_pace *pace = &p->state.pace;
    double ratio = distance_travelled(p, ROWS) / distance_travelled(p, COLUMNS);
    if (!isnormal(ratio))
        return;
    double move = log(ratio / pace->weight);
    if (p->settings.method == METHOD_CLASSIC)
        pace->weight *= exp(CLASSIC_WEIGHT_GAIN * move);
    else if (!runs_away(p, move > 0 ? ROWS : COLUMNS))
        pace->weight *= exp(copysign(fmin(WEIGHT_GAIN * fabs(move), LONGEST_WEIGHT_MOVE), move));
}
