/* When to restart, and the primal weight after it. */
#include "solver/pdlp/internal.h"

pdhg_pace pdhg_fresh_pace(double weight)
{
    return (pdhg_pace){.step = SAFE_STEP, .weight = weight, .best_weight = weight, .best_merit = INFINITY};
}

bool restart_is_due(const pdhg *p)
{
    const pdhg_epoch *epoch = &p->epoch;
    bool classic = p->settings.method == METHOD_CLASSIC;
    double sufficient = TUNE(suff, 0.2), necessary = classic ? 0.8 : TUNE(nec, 0.6),
           artificial = classic ? 0.36 : TUNE(art, 0.2);
    return epoch->merit <= sufficient * epoch->first_merit ||
           (epoch->merit <= necessary * epoch->first_merit && epoch->merit > epoch->last_merit) ||
           (double)epoch->iterations >= artificial * (double)p->state.pace.iterations;
}

void update_weight(pdhg *p)
{
    pdhg_pace *pace = &p->state.pace;
    double dx = sqrt(p->motion.travel[COLUMNS]), dy = sqrt(p->motion.travel[ROWS]);
    double ratio = dy / dx;
    bool usable = isnormal(ratio);
    const double *e = p->state.figures.error;
    if (p->settings.method == METHOD_CLASSIC) {
        if (usable)
            pace->weight = sqrt(pace->weight * ratio);
        return;
    }
    if (!usable)
        return;
    double q = p->epoch.merit;
    if (q < pace->best_merit)
        pace->best_merit = q, pace->best_weight = pace->weight;
    double phi = exp(-TUNE(phi, 0.05) * q / pace->best_merit);
    double target = phi * log(ratio * TUNE(bias, 1)) + (1 - phi) * log(pace->best_weight);
    double bal = log((e[PRIMAL_ERROR] / p->goal.tolerance[0] + 1e-3) / (e[DUAL_ERROR] / p->goal.tolerance[1] + 1e-3));
    target += TUNE(bal, 0) * fmin(fmax(bal, -5), 5);
    double step = TUNE(kp, 1) * (target - log(pace->weight));
    double cap = TUNE(cap, 100);
    pace->weight *= exp(fmin(fmax(step, -cap), cap));
}
