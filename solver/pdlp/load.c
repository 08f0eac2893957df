/* Moving LPs and points between the host and the device. */
#include "solver/pdlp/internal.h"

#include "core/base/parallel.h"

static bool is_constant(const double *values, int64_t count, int threads)
{
    bool differs = !count || values[count / 2] != values[0] || values[count - 1] != values[0];
    int64_t scanned = differs ? 0 : count;
#pragma omp parallel for reduction(| : differs) num_threads(threads_for(scanned, threads))
    for (int64_t k = 0; k < scanned; k++)
        differs |= values[k] != values[0];
    return !differs;
}

/* Many bounds, and most starts, are all alike. */
void write_side(pdhg *p, side_id id, const double *from, buffer to)
{
    if (to.type == p->method.settings.precision && is_constant(from, to.count, p->a.device->threads))
        device_fill(p->a.device, to, from[0]);
    else
        device_write(p->a.device, from, p->a.order[id], to);
}

static void load_plain(pdhg *p, side_id id, const lp_point *start)
{
    lp_side host = side_of_lp(&p->lp, id);
    const pdhg_side *side = &p->v.side[id];
    write_side(p, id, host.lower, side->lower);
    write_side(p, id, host.upper, side->upper);
    if (host.cost)
        write_side(p, id, host.cost, side->cost);
    write_side(p, id, point_side(start, id), side->next);
}

void begin_epoch(pdhg *p)
{
    queue_restart(&p->v);
    clear_epoch(&p->controller);
}

/* Every line's step and point, and its bounds and cost unless the step's flags imply them. Anchors, which are read
 * where they are not zero, are left out. */
static int64_t count_vector_bytes(const pdhg *p, side_id id)
{
    lp_side host = side_of_lp(&p->lp, id);
    int64_t reals = host.count;
#pragma omp parallel for reduction(+ : reals) num_threads(threads_for(host.count, p->a.device->threads))
    for (int32_t k = 0; k < host.count; k++)
        reals += isnormal(host.lower[k]) + (isnormal(host.upper[k]) && host.upper[k] != host.lower[k]) +
                 (host.cost && host.cost[k] != 0);
    return reals * type_size(p->method.settings.precision) + buffer_bytes(p->v.side[id].steps);
}

cantle_status pdhg_load(pdhg *p, const lp_problem *lp, const lp_tolerances *tolerances, const lp_point *start,
                        const step_state *steps, cantle_error *error)
{
    p->lp = *lp;
    lp_scale scale = measure_scale(lp, &(lp_scaling){{p->factors.x, p->factors.y}}, p->a.device->threads);
    p->controller = begin_control(&p->method.settings, tolerances, &scale, lp->offset, steps);
    p->controller.is_quadratic = is_quadratic(lp);
    p->vector_bytes = count_vector_bytes(p, ROWS) + count_vector_bytes(p, COLUMNS);
    load_plain(p, COLUMNS, start);
    load_plain(p, ROWS, start);
    device_write(p->a.device, p->controller.scales, NULL, p->v.scales);
    queue_line_data(&p->v);
    if (p->method.settings.refined)
        TRY(load_first_origin(p, start, error));
    queue_lag_reset(&p->v);
    queue_references(&p->v, tolerances);
    for (side_id side = 0; side < SIDE_COUNT; side++)
        device_copy(p->a.device, p->v.side[side].next, p->v.side[side].best);
    p->origin.best_is_older = false;
    p->ray_turn = 0;
    p->pruning.pricings = p->pruning.next_look = 0;
    group_follow(p->a.group, &p->controller.steps, sizeof p->controller.steps);
    begin_epoch(p);
    return CANTLE_OK;
}

/* Into p->read. */
cantle_status read_point(pdhg *p, point_kind kind, cantle_error *error)
{
    const lp_point *base = kind == BEST_POINT && p->origin.best_is_older ? &p->origin.of_best : &p->origin.point;
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        buffer from = queue_point(&p->v, side, kind, p->ray_turn - 1);
        double *to = point_side(&p->read, side);
        TRY(device_read(p->a.device, from, p->a.order[side], to, error));
        const double *origin = kind == RAYS ? NULL : point_side(base, side);
        int64_t count = origin ? from.count : 0;
#pragma omp parallel for num_threads(threads_for(count, p->a.device->threads))
        for (int64_t k = 0; k < count; k++)
            to[k] += origin[k];
    }
    if (kind != RAYS && (base->x || p->method.settings.precision != CANTLE_FP64)) /* its bounds were rounded */
        make_admissible(&p->lp, &p->read, p->a.device->threads);
    return CANTLE_OK;
}
