/* Mixed precision. The device solves the same LP with its origin moved to a point that the host keeps in fp64, so fp32
 * has only the remaining correction to resolve. The same takes fp64 past its own rounding. */
#include "solver/pdlp/internal.h"

#include "core/base/parallel.h"

/* Writes from - less, which changes nothing where all are infinite. */
static void write_difference(pdhg *p, side_id id, const double *from, const double *less, void *room, buffer to)
{
    const int32_t *order = p->a.order[id];
    bool changes = false;
#pragma omp parallel for reduction(| : changes) num_threads(threads_for(to.count, p->a.device->threads))
    for (int64_t k = 0; k < to.count; k++) {
        int64_t line = order ? order[k] : k;
        if (to.type == CANTLE_FP64)
            ((double *)room)[k] = from[line] - less[line];
        else
            ((float *)room)[k] = (float)(from[line] - less[line]);
        changes |= !isinf(from[line]);
    }
    if (changes)
        device_upload(p->a.device, room, to);
}

/* Takes Q times the origin from `product`. */
static void subtract_gradient(pdhg *p, double *product, double *gradient)
{
    const double *x = p->origin.point.x;
    double *totals = p->controller.origin_curvature;
    csr_multiply(&p->lp.quadratic, x, gradient, p->a.device->threads);
    totals[CURVED_OBJECTIVE] = totals[CURVED_GRADIENT] = 0;
    for (int32_t j = 0; j < p->lp.cols; j++) {
        product[j] -= gradient[j];
        totals[CURVED_OBJECTIVE] += x[j] * gradient[j];
        totals[CURVED_GRADIENT] += gradient[j] * gradient[j];
    }
}

static void load_shifted(pdhg *p, side_id id, double *product, void *room)
{
    lp_side host = side_of_lp(&p->lp, id);
    const lp_point *origin = &p->origin.point;
    pdhg_side *side = &p->v.side[id];
    csr_multiply(host.lines, share_extend(p->lp.share, id, point_side(origin, other_side(id))), product,
                 p->a.device->threads);
    const double *shift = id == ROWS ? product : origin->x;
    write_difference(p, id, host.lower, shift, room, side->lower);
    write_difference(p, id, host.upper, shift, room, side->upper);
    if (host.cost && is_quadratic(&p->lp))
        subtract_gradient(p, product, room);
    if (host.cost)
        write_difference(p, id, host.cost, product, room, side->cost);
    write_side(p, id, point_side(origin, id), side->origin);
    device_fill(p->a.device, side->next, 0);
}

cantle_status load_around_origin(pdhg *p, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    int64_t longest = max_int(p->lp.rows, p->lp.cols);
    double *product = POOL_ARRAY(&scratch, double, 2 * longest);
    if (!product)
        return OUT_OF_MEMORY(error, "mixed precision");
    for (side_id side = 0; side < SIDE_COUNT; side++)
        load_shifted(p, side, product, product + longest);
    double objective = cantle_group_rank(p->a.group) ? 0 : p->lp.offset;
    for (int32_t j = 0; j < p->lp.cols; j++)
        objective += p->lp.cost[j] * p->origin.point.x[j];
    p->controller.objective_offset =
        group_sum(p->a.group, objective) + p->controller.origin_curvature[CURVED_OBJECTIVE] / 2;
    return CANTLE_OK;
}

static bool is_zero(const double *values, int32_t count)
{
    for (int32_t k = 0; k < count; k++)
        if (values[k] != 0)
            return false;
    return true;
}

cantle_status load_first_origin(pdhg *p, const lp_point *start, cantle_error *error)
{
    point_copy(&p->lp, start, &p->origin.point);
    if (group_any(p->a.group, !is_zero(start->x, p->lp.cols) || !is_zero(start->y, p->lp.rows)))
        return load_around_origin(p, error);
    for (side_id side = 0; side < SIDE_COUNT; side++)
        device_fill(p->a.device, p->v.side[side].origin, 0);
    return CANTLE_OK;
}

void move_origin(pdhg *p, const lp_point *to)
{
    fp64_origin *origin = &p->origin;
    if (!origin->best_is_older)
        *origin = (fp64_origin){.point = origin->of_best, .of_best = origin->point, .best_is_older = true};
    point_copy(&p->lp, to, &origin->point);
}

cantle_status recentre(pdhg *p, cantle_error *error)
{
    TRY(read_point(p, LATEST_POINT, error));
    move_origin(p, &p->read);
    TRY(load_around_origin(p, error));
    queue_lag_reset(&p->v);
    begin_epoch(p);
    return CANTLE_OK;
}
