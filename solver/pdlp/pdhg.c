/* Making the solver's vectors, and the order of things between two checks. */
#include "solver/pdlp/internal.h"

#include <stdlib.h>

/* Below this share of the point's size, a step in fp32 has few digits left. */
#define RECENTRE_SHARE 2e-5

/* One that is multiplied, or is swapped with one that is, gets room for other ranks' elements. */
static void request_vector(pdhg *p, side_id id, buffer *vector, int64_t count)
{
    const pdhg_side *side = &p->side[id];
    arena_request(&p->memory, vector, p->settings.precision, count, NULL);
    if (p->a.shared && (vector == &side->current || vector == &side->next || vector == &side->product ||
                        vector == &side->current_product))
        arena_reserve(&p->memory, operator_extent(&p->a, id) * type_size(vector->type));
}

void request_side(pdhg *p, side_id id, int64_t count)
{
    pdhg_side *side = &p->side[id];
    bool classic = p->settings.method == METHOD_CLASSIC;
    const struct {
        buffer *vector;
        bool needed;
    } vectors[] = {{&side->lower, true},
                   {&side->upper, true},
                   {&side->anchor, true},
                   {&side->current, true},
                   {&side->next, true},
                   {&side->product, true},
                   {&side->best, true},
                   {&side->cost, id == COLUMNS},
                   {&side->change, id == ROWS},
                   {&side->reflected_activity, id == ROWS},
                   {&side->origin, p->settings.refined},
                   {&side->average, classic},
                   {&side->current_product, classic}};
    arena_request(&p->memory, &side->steps, CANTLE_FP32, count, NULL);
    arena_request(&p->memory, &side->base, CANTLE_FP32, count, NULL);
    arena_request(&p->memory, &side->motion, CANTLE_FP32, count, NULL);
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
        if (vectors[k].needed)
            request_vector(p, id, vectors[k].vector, count);
}

static cantle_status build(pdhg *p, const lp_problem *lp, cantle_error *error)
{
    cantle_type precision = p->settings.precision;
    if (p->settings.refined &&
        !(point_allocate(&p->host, lp, &p->origin) && point_allocate(&p->host, lp, &p->host_best)))
        return OUT_OF_MEMORY(error, "mixed precision");
    matrix_format format = {p->settings.spmv, precision, false};
    TRY(operator_request_share(&p->memory, &lp->by_row, &lp->by_col, lp->share, format, &p->a, error));
    request_side(p, COLUMNS, lp->cols);
    request_side(p, ROWS, lp->rows);
    arena_request(&p->memory, &p->control, precision, CONTROL_SIZE, NULL);
    arena_request(&p->memory, &p->scratch, precision, TOTALS_SCRATCH_SIZE, NULL);
    arena_request(&p->memory, &p->totals, precision, 2 * (int64_t)CHECK_TOTALS, NULL);
    TRY(arena_commit(&p->memory, error));
    device_fill(p->device, p->totals, 0);
    return operator_finish(&p->a, p->side[COLUMNS].next, p->side[ROWS].next, error);
}

cantle_status pdhg_create(cantle_device *device, const lp_problem *lp, const pdhg_settings *settings, pdhg **out,
                          cantle_error *error)
{
    pdhg *p = calloc(1, sizeof *p);
    if (!p)
        return OUT_OF_MEMORY(error, "a solver");
    p->device = p->memory.device = device;
    p->settings = *settings;
    cantle_status status = build(p, lp, error);
    if (status == CANTLE_OK)
        *out = p;
    else
        pdhg_destroy(p);
    return status;
}

void pdhg_destroy(pdhg *p)
{
    if (!p)
        return;
    (void)cantle_device_wait(p->device, NULL);
    for (int k = 0; k < RECORDINGS; k++)
        device_forget_batch(p->device, &p->recordings[k]);
    operator_release(&p->a);
    arena_release(&p->memory);
    pool_release(&p->host);
    free(p);
}

const pdhg_state *pdhg_status(const pdhg *p)
{
    return &p->course.state;
}

const linear_operator *pdhg_operator(const pdhg *p)
{
    return &p->a;
}

int64_t pdhg_iteration_bytes(const pdhg *p)
{
    return operator_matrix_bytes(&p->a) + p->vector_bytes;
}

static void retreat(pdhg *p)
{
    for (side_id side = 0; side < SIDE_COUNT; side++)
        device_copy(p->device, p->side[side].anchor, p->side[side].next);
    begin_epoch(p);
}

static cantle_status restart_if_due(pdhg *p, cantle_error *error)
{
    if (!p->course.epoch.iterations)
        return CANTLE_OK;
    if (must_retreat(&p->course)) {
        retreat(p);
        return CANTLE_OK;
    }
    bool needs_digits = p->settings.refined && step_is_within(&p->course, RECENTRE_SHARE);
    bool due = restart_is_due(&p->course);
    group_decide(p->a.group, &due, sizeof due);
    if (due && restart_adapts_steps(&p->course)) {
        queue_adaptation(p);
        TRY(operator_totals(&p->a, buffer_part(p->totals, 0, SIDE_COUNT), p->course.motion.travel, error));
    }
    if (due) {
        update_weight(&p->course);
        group_decide(p->a.group, &p->course.state.pace, sizeof p->course.state.pace);
    }
    /* A restart is wasted on digits alone only when they are nearly gone. */
    if (needs_digits && (due || step_is_within(&p->course, ROUNDING_SHARE)))
        return recentre(p, error);
    if (due)
        begin_epoch(p);
    return CANTLE_OK;
}

cantle_status pdhg_advance(pdhg *p, const pdhg_limits *limits, cantle_error *error)
{
    TRY(restart_if_due(p, error));
    p->course.epoch.last_merit = p->course.epoch.merit;
    TRY((p->settings.method == METHOD_CLASSIC ? classic_iterate : halpern_iterate)(p, limits, error));
    if (conclude_check(&p->course)) {
        for (side_id side = 0; side < SIDE_COUNT; side++)
            device_copy(p->device, p->side[side].next, p->side[side].best);
        p->best_is_on_host = false;
    }
    return CANTLE_OK;
}
