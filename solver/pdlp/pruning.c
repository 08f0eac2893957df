/* The active submatrix on a GPU. After every check the device prices all lines and prunes both matrices to those that
 * are awake, for the unchecked iterations that follow. The vectors stay whole and the checked step takes every line, so
 * one that wakes is late by one check at most. Every rule counts work, not time. */
#include "solver/pdlp/internal.h"

#include "core/base/parallel.h"

/* With less work than this for each compute unit, an iteration is bound by its launches. */
#define LEAST_WORK 32768.0
#define FIRST_LOOK 100
#define LOOK_SPACING 1.5
/* Pricing and pruning take as long as so many whole iterations. */
#define PRUNING_ITERATIONS 2
#define WORTHWHILE_SHARE 0.8
/* With a margin of one recent swing, late wakes cost a fifth more iterations. With this they cost none. */
#define SWINGS 4
#define SWING_DECAY 0.9

static double whole_work(const pdhg *p)
{
    return (double)(unpruned_work(&p->a.lines[ROWS].stored) + unpruned_work(&p->a.lines[COLUMNS].stored));
}

static bool applies(const pdhg *p)
{
    return !device_is_host(p->a.device) && !p->a.shared && !p->v.curvature && p->a.lines[ROWS].variant == SPMV_SLICED &&
           p->a.lines[COLUMNS].variant == SPMV_SLICED &&
           whole_work(p) >= LEAST_WORK * p->a.device->traits.compute_units;
}

/* Pruning only saves time, so the solve does without it where memory is short. */
static bool has_room(pdhg *p)
{
    pdhg_pruning *u = &p->pruning;
    if (u->memory.device)
        return u->memory.blocks;
    u->memory.device = p->a.device;
    for (side_id id = 0; id < SIDE_COUNT; id++) {
        pruned_request(&u->memory, &p->a.lines[id].stored, &u->side[id].lines);
        arena_request(&u->memory, &u->side[id].steps, CANTLE_FP32, p->a.line_count[id], NULL);
        arena_request(&u->memory, &u->side[id].margin, CANTLE_FP32, p->a.line_count[id], NULL);
        arena_request(&u->memory, &u->side[id].swing, CANTLE_FP32, p->a.line_count[id], NULL);
    }
    cantle_error failure;
    if (arena_commit(&u->memory, &failure) == CANTLE_OK)
        return true;
    arena_release(&u->memory);
    if (failure.status != CANTLE_NO_MEMORY) /* the next wait reports it */
        p->a.device->failure = failure;
    return false;
}

void queue_pricing(pdhg *p, bool after_restart)
{
    pdhg_pruning *u = &p->pruning;
    if (after_restart ? u->pricings == 0 : p->controller.steps.iterations < max_int(u->next_look, FIRST_LOOK))
        return;
    if (!applies(p) || !has_room(p))
        return;
    double decay = !u->pricings ? 0 : after_restart ? 1 : SWING_DECAY;
    for (side_id id = 0; id < SIDE_COUNT; id++) {
        const pdhg_side *side = &p->v.side[id];
        operator_map(&p->a, id,
                     OP(find_resting, side->steps, side->lower, side->upper, side->cost, side->origin, side->anchor,
                        side->current, side->next, side->product, u->side[id].margin, u->side[id].swing,
                        u->side[id].steps, decay, SWINGS));
    }
    u->pricings += !after_restart;
}

bool queue_prunings(pdhg *p)
{
    pdhg_pruning *u = &p->pruning;
    if (u->pricings < 2) /* one gives no swing */
        return false;
    for (side_id id = 0; id < SIDE_COUNT; id++)
        queue_pruning(p->a.device, &p->a.lines[id].stored, u->side[id].steps, u->side[other_side(id)].steps,
                      &u->side[id].lines, p->a.scratch, buffer_part(p->v.totals, FIRST_PRUNED_TOTAL + id, 1));
    return true;
}

void judge_pruning(pdhg *p, const double totals[CHECK_TOTALS])
{
    pdhg_pruning *u = &p->pruning;
    int64_t now = p->controller.steps.iterations;
    double share = (totals[FIRST_PRUNED_TOTAL + ROWS] + totals[FIRST_PRUNED_TOTAL + COLUMNS]) / whole_work(p);
    if (share + PRUNING_ITERATIONS / (double)check_interval(now) <= WORTHWHILE_SHARE)
        return;
    u->pricings = 0;
    u->next_look = (int64_t)(LOOK_SPACING * (double)now);
}
