/* Making a pdhg, and the order of things between two checks. */
#include "solver/pdlp/internal.h"

#include <stdlib.h>

/* Below this share of the point's size, a step has few digits left. */
#define RECENTRE_SHARE 2e-5
#define RECENTRE_SHARE_FP64 1e-13
/* A step of this share still has a few bits. */
#define LAST_DIGITS_SHARE 2e-7
enum { GAINING_WITHIN = 2 };

/* Moving the origin is the host's work, for which a GPU waits. It is spared while
 * the error falls, if the steps, shrinking with it, will reach the tolerance. */
static bool digits_will_last(const pdhg_controller *c)
{
    const step_state *steps = &c->steps;
    return steps->iterations <= GAINING_WITHIN * steps->last_gain &&
           !step_is_within(c, LAST_DIGITS_SHARE * fmax(steps->least_excess, 1));
}

static void retreat(pdhg *p)
{
    for (side_id side = 0; side < SIDE_COUNT; side++)
        device_copy(p->a.device, p->v.side[side].anchor, p->v.side[side].next);
    queue_lag_retreat(&p->v);
    begin_epoch(p);
}

static cantle_status adapt_steps(pdhg *p, cantle_error *error)
{
    double travel[SIDE_COUNT + TRAVEL_TOTALS];
    queue_adaptation(&p->v);
    buffer totals = buffer_part(p->v.totals, 0, SIDE_COUNT + (p->v.curvature ? TRAVEL_TOTALS : 0));
    TRY(operator_totals(&p->a, totals, ALL_SUMS, travel, error));
    memcpy(p->controller.motion.travel, travel, sizeof p->controller.motion.travel);
    if (p->v.curvature)
        update_pace(&p->controller, travel + SIDE_COUNT);
    return CANTLE_OK;
}

bool pdhg_is_about_to_restart(const pdhg *p)
{
    const pdhg_controller *c = &p->controller;
    return c->epoch.iterations && !c->epoch.owed && isfinite(c->epoch.merit) && restart_is_due(c);
}

cantle_status pdhg_restart_if_due(pdhg *p, cantle_error *error)
{
    pdhg_controller *c = &p->controller;
    if (!c->epoch.iterations)
        return CANTLE_OK;
    if (must_retreat(c)) {
        retreat(p);
        return CANTLE_OK;
    }
    double share = c->settings->precision == CANTLE_FP64 ? RECENTRE_SHARE_FP64 : RECENTRE_SHARE;
    bool needs_digits = c->settings->refined && step_is_within(c, share) && !digits_will_last(c);
    bool due = restart_is_due(c);
    group_decide(p->a.group, &due, sizeof due);
    if (due)
        queue_references(&p->v, &c->tolerances);
    c->curved_travel = 0;
    if (due && restart_adapts_steps(c))
        TRY(adapt_steps(p, error));
    if (due) {
        update_primal_weight(c);
        group_decide(p->a.group, &c->steps, sizeof c->steps);
    }
    /* A restart is wasted on digits alone only when they are nearly gone. */
    if (needs_digits && (due || step_is_within(c, ROUNDING_SHARE)))
        return recentre(p, error);
    if (due)
        begin_epoch(p);
    return CANTLE_OK;
}

static cantle_status advance(lp_method *self, const method_limits *limits, cantle_error *error)
{
    pdhg *p = (pdhg *)self;
    if (!p->controller.epoch.owed) {
        TRY(pdhg_restart_if_due(p, error));
        p->controller.epoch.last_merit = p->controller.epoch.merit;
    }
    TRY((self->settings.method == METHOD_CLASSIC ? classic_iterate : halpern_iterate)(p, limits, error));
    if (conclude_check(&p->controller)) {
        for (side_id side = 0; side < SIDE_COUNT; side++)
            device_copy(self->device, p->v.side[side].next, p->v.side[side].best);
        p->origin.best_is_older = false;
    }
    return CANTLE_OK;
}

static method_state state(const lp_method *self, int32_t place)
{
    return controller_state(&((const pdhg *)self)->controller);
}

static cantle_status seek_rays(lp_method *self, bool (*found)[SIDE_COUNT], cantle_error *error)
{
    enum { COUNT = SIDE_COUNT * 2 * RAY_TOTALS };
    pdhg *p = (pdhg *)self;
    queue_ray_search(&p->v, p->ray_turn++);
    struct {
        ray_totals side[SIDE_COUNT];
        double bend[BEND_TOTALS];
    } totals = {0};
    uint64_t maxima = 0;
    for (int k = 0; k < COUNT; k++)
        maxima |= (uint64_t)(k % RAY_TOTALS >= RAY_SUMS) << k;
    TRY(operator_totals(&p->a, buffer_part(p->v.totals, 0, COUNT + (p->v.curvature ? BEND_TOTALS : 0)), maxima,
                        (double *)&totals, error));
    for (side_id side = 0; side < SIDE_COUNT; side++)
        found[0][side] = looks_like_proof(&totals.side[side]) && (side == ROWS || looks_straight(totals.bend));
    return CANTLE_OK;
}

static cantle_status read_one(lp_method *self, point_kind kind, const int32_t *places, int32_t count, lp_point *out,
                              cantle_error *error)
{
    *out = ((pdhg *)self)->read;
    return read_point((pdhg *)self, kind, error);
}

static cantle_status build(pdhg *p, const lp_problem *lp, cantle_error *error)
{
    const method_settings *settings = &p->method.settings;
    point_allocate(&p->host, lp, &p->read);
    point_allocate(&p->host, lp, &p->factors);
    if (settings->refined && point_allocate(&p->host, lp, &p->origin.point))
        point_allocate(&p->host, lp, &p->origin.of_best);
    if (p->host.failed)
        return OUT_OF_MEMORY(error, "a point");
    matrix_format format = {settings->spmv, settings->precision, false};
    TRY(operator_request(&p->memory, &lp->by_row, &lp->by_col, lp->share, format, &p->a, error));
    if (is_quadratic(lp)) {
        p->v.curvature = &p->curvature;
        p->quadratic = lp->quadratic;
        TRY(curvature_request(&p->memory, &lp->quadratic, &p->a, format, &p->curvature, error));
    }
    request_sides(&p->memory, settings, 1, &p->v);
    arena_request(&p->memory, &p->v.control, settings->precision, CONTROL_SIZE, NULL);
    arena_request(&p->memory, &p->v.totals, settings->precision, 2 * (int64_t)CHECK_TOTALS, NULL);
    TRY(arena_commit(&p->memory, error));
    device_fill(p->a.device, p->v.totals, 0);
    if (p->v.curvature)
        TRY(curvature_finish(&p->curvature, &lp->quadratic, &p->a, p->read.x, error));
    return operator_finish(&p->a, p->v.side[COLUMNS].next, p->v.side[ROWS].next, error);
}

cantle_status pdhg_create(cantle_device *device, const lp_problem *lp, const method_settings *settings, pdhg **out,
                          cantle_error *error)
{
    static const method_ops ops = {advance, state, seek_rays, read_one};
    OWNED(pdhg) p = NEW(pdhg, {&ops, device, *settings}, .memory = {.device = device, .stop = settings->set_up});
    if (!p)
        return OUT_OF_MEMORY(error, "a solver");
    p->v.a = &p->a;
    TRY(build(p, lp, error));
    *out = HAND_OVER(p);
    return CANTLE_OK;
}

void pdhg_destroy(pdhg *p)
{
    if (!p)
        return;
    (void)cantle_device_wait(p->method.device, NULL);
    for (int k = 0; k < RECORDINGS; k++)
        device_forget_recording(p->method.device, &p->recordings[k]);
    matrix_release(p->method.device, &p->curvature.coupling);
    operator_release(&p->a);
    arena_release(&p->pruning.memory);
    arena_release(&p->memory);
    pool_release(&p->host);
    free(p);
}

step_state pdhg_steps(const pdhg *p)
{
    return p->controller.steps;
}

void pdhg_set_steps(pdhg *p, const step_state *steps)
{
    p->controller.steps = *steps;
}

const lp_point *pdhg_factors(const pdhg *p)
{
    return &p->factors;
}

const linear_operator *pdhg_operator(const pdhg *p)
{
    return &p->a;
}

int64_t pdhg_iteration_bytes(const pdhg *p)
{
    return operator_matrix_bytes(&p->a) + p->vector_bytes + curvature_bytes(p->v.curvature);
}
