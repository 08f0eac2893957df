/* An unfinished run as plain numbers. A basis alone would lose the phase, its shifts and its weights, and short runs
 * from one basis to the next need never end. The factors are made anew. */
#include "solver/simplex/phases.h"
#include "solver/simplex/pivoting.h"

enum {
    STAGE,
    RIGOUR,
    ROUNDS,
    FAR,
    HAS_RAY,
    IS_COLD,
    RELATIVE,
    PRIMAL_FLOOR,
    DUAL_FLOOR,
    DUAL_WEIGHTS,
    PRIMAL_WEIGHTS,
    SCALARS
};
/* After the scalars come these arrays, and then each variable's `moves`, or BASIC. */
enum { ARRAYS = 9, BASIC = -1 };

static double *array_of(const simplex *s, int k)
{
    double *const arrays[ARRAYS] = {s->now.cost,         s->now.lower,      s->now.upper,   s->value,        s->reduced,
                                    s->primal_tolerance, s->dual_tolerance, s->dual_weight, s->primal_weight};
    return arrays[k];
}

static int64_t array_start(const simplex *s, int k)
{
    return SCALARS + (int64_t)k * s->variables;
}

int64_t simplex_snapshot_size(const lp_problem *lp)
{
    return SCALARS + (ARRAYS + 1) * ((int64_t)lp->cols + lp->rows);
}

/* None is, until a start's first factoring. */
static int32_t count_basic(const simplex *s)
{
    int32_t count = 0;
    for (int32_t j = 0; j < s->variables; j++)
        count += s->slot_of[j] >= 0;
    return count;
}

bool simplex_save(simplex *s, double *snapshot)
{
    const simplex_control *c = &s->control;
    if (c->stage == COMPLETING_GUESS || c->stage == FINISHED || count_basic(s) != s->rows)
        return false;
    int64_t work = s->meter.work; /* it steers the method, and a snapshot must not */
    if (s->is_factored)
        save_slots(s);
    s->meter.work = work;
    const double scalars[SCALARS] = {c->stage,
                                     c->rigour,
                                     c->rounds,
                                     c->far_bound,
                                     c->has_primal_ray,
                                     c->is_cold,
                                     c->relative_tolerance,
                                     c->primal_floor,
                                     c->dual_floor,
                                     s->knows_dual_weights,
                                     s->knows_primal_weights};
    memcpy(snapshot, scalars, sizeof scalars);
    for (int k = 0; k < ARRAYS; k++)
        memcpy(snapshot + array_start(s, k), array_of(s, k), (size_t)s->variables * sizeof *snapshot);
    for (int32_t j = 0; j < s->variables; j++)
        snapshot[array_start(s, ARRAYS) + j] = s->slot_of[j] < 0 ? s->moves[j] : BASIC;
    return true;
}

void simplex_start_from_snapshot(simplex *s, const double *snapshot)
{
    /* Crossover's pushes are not kept: the rounds push whatever is still between its bounds. */
    begin_solve(s, (simplex_stage)clamp_to(snapshot[STAGE], CHOOSING, IN_PRIMAL_PHASE));
    simplex_control *c = &s->control;
    c->rigour = (rigour_level)clamp_to(snapshot[RIGOUR], QUICK, CAREFUL);
    c->rounds = (int)snapshot[ROUNDS];
    c->far_bound = snapshot[FAR];
    c->has_primal_ray = snapshot[HAS_RAY] != 0;
    c->is_cold = snapshot[IS_COLD] != 0;
    c->relative_tolerance = snapshot[RELATIVE];
    c->primal_floor = snapshot[PRIMAL_FLOOR];
    c->dual_floor = snapshot[DUAL_FLOOR];
    int32_t count = 0;
    for (int32_t j = s->variables - 1; j >= 0; j--) {
        double moves = snapshot[array_start(s, ARRAYS) + j];
        s->moves[j] = (uint8_t)clamp_to(moves, 0, MAY_DO_BOTH);
        if (moves == BASIC && count < s->rows)
            s->order[count++] = j;
    }
    offer_basis(s, s->order, count, c->rule);
    for (int32_t slot = 0; slot < count; slot++) /* so that one that proves dependent is given a place to rest */
        s->slot_of[s->order[slot]] = slot;
    for (int k = 0; k < ARRAYS; k++)
        memcpy(array_of(s, k), snapshot + array_start(s, k), (size_t)s->variables * sizeof *snapshot);
    s->knows_dual_weights = snapshot[DUAL_WEIGHTS] != 0;
    s->knows_primal_weights = snapshot[PRIMAL_WEIGHTS] != 0;
}
