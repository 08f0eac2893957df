/* Scales the lines anew at a restart; core/ops/pdhg_adapt.h says how. */
#include "solver/pdlp/internal.h"

#include "core/distributed/exchange.h"
#include "core/distributed/share.h"

/* `current` and `product` are free between a check and the restart. */
static void queue_stage(const pdhg *p, side_id id, int stage)
{
    const pdhg_side *side = &p->side[id];
    buffer measured = buffer_part(p->totals, SIDE_COUNT + id, 1);
    int64_t lines = p->a.shared ? p->a.share->lines[id] : id == ROWS ? p->lp.rows : p->lp.cols;
    adapt_args args = {side->base,    side->motion,  side->next,  side->anchor,  measured,
                       side->current, side->product, side->steps, (double)lines, stage};
    side_totals(p, id, OP_adapt, &args, 1, (int)(stage == ADAPT_MEASURE ? SIDE_COUNT + id : id), 1);
}

void queue_adaptation(const pdhg *p)
{
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        queue_stage(p, side, ADAPT_MEASURE);
        join_on_device(p->a.group, p->device, buffer_part(p->totals, SIDE_COUNT + side, 1));
        queue_stage(p, side, ADAPT_FACTORS);
    }
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        side_magnitudes(p, side, p->side[other_side(side)].current, p->side[side].product);
        queue_stage(p, side, ADAPT_STEPS);
    }
}
