/* Scales the lines anew at a restart; core/ops/pdhg_adapt.h says how. */
#include "solver/pdlp/internal.h"

/* `current` and `product` are free between a check and the restart. */
static void queue_stage(const pdhg *p, side_id id, int stage)
{
    const pdhg_side *side = &p->side[id];
    buffer measured = buffer_part(p->totals, SIDE_COUNT + id, 1);
    adapt_args args = {side->base,    side->motion, side->next,
                       side->anchor,  measured,     side->current,
                       side->product, side->steps,  (double)side->next.count,
                       stage};
    device_map_totals(p->device, side->next.count, OP_adapt, &args, 1, p->scratch,
                      stage == ADAPT_MEASURE ? measured : buffer_part(p->totals, id, 1));
}

cantle_status adapt_steps(pdhg *p, cantle_error *error)
{
    if (p->settings.method == METHOD_CLASSIC || runs_away(p, ROWS) || runs_away(p, COLUMNS))
        return CANTLE_OK;
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        queue_stage(p, side, ADAPT_MEASURE);
        queue_stage(p, side, ADAPT_FACTORS);
    }
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        operator_fold(&p->a, side, FOLD_MAGNITUDE, p->side[other_side(side)].current, p->side[side].product);
        queue_stage(p, side, ADAPT_STEPS);
    }
    return operator_totals(&p->a, buffer_part(p->totals, 0, SIDE_COUNT), p->motion.travel, error);
}
