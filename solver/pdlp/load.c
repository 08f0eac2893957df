/* Moving LPs and points between the host and the device.
 *
 * Mixed precision is done here. The device solves the same LP with its origin moved to a point that the host keeps in
 * fp64, so fp32 has only the remaining correction to resolve. */
#include "solver/pdlp/internal.h"

#include "core/distributed/share.h"
#include "core/parallel.h"

#include <string.h>

typedef struct {
    int32_t count;
    const csr *lines;
    const double *lower, *upper, *cost;
} host_side;

static host_side host_side_of(const lp_problem *lp, side_id side)
{
    return side == ROWS ? (host_side){lp->rows, &lp->by_row, lp->row_lower, lp->row_upper, NULL}
                        : (host_side){lp->cols, &lp->by_col, lp->col_lower, lp->col_upper, lp->cost};
}

static void write_side(pdhg *p, side_id id, const double *from, buffer to)
{
    device_write(p->device, from, p->a.order[id], to);
}

static void write_difference(pdhg *p, side_id id, const double *from, const double *less, double *room, buffer to)
{
#pragma omp parallel for num_threads(threads_for(to.count, p->device->threads))
    for (int64_t k = 0; k < to.count; k++)
        room[k] = from[k] - less[k];
    write_side(p, id, room, to);
}

static void load_plain(pdhg *p, side_id id, const lp_point *start)
{
    host_side host = host_side_of(&p->lp, id);
    write_side(p, id, host.lower, p->side[id].lower);
    write_side(p, id, host.upper, p->side[id].upper);
    if (host.cost)
        write_side(p, id, host.cost, p->side[id].cost);
    write_side(p, id, point_side(start, id), p->side[id].next);
}

static void load_shifted(pdhg *p, side_id id, double *product, double *room)
{
    host_side host = host_side_of(&p->lp, id);
    pdhg_side *side = &p->side[id];
    csr_multiply(host.lines, share_extend(p->lp.share, id, point_side(&p->origin, other_side(id))), product,
                 p->device->threads);
    const double *shift = id == ROWS ? product : p->origin.x;
    write_difference(p, id, host.lower, shift, room, side->lower);
    write_difference(p, id, host.upper, shift, room, side->upper);
    if (host.cost)
        write_difference(p, id, host.cost, product, room, side->cost);
    write_side(p, id, point_side(&p->origin, id), side->origin);
    device_fill(p->device, side->next, 0);
}

static cantle_status load_around_origin(pdhg *p, cantle_error *error)
{
    pool scratch = {0};
    int64_t longest = max_int(p->lp.rows, p->lp.cols);
    double *product = POOL_ARRAY(&scratch, double, 2 * longest);
    if (!product)
        return OUT_OF_MEMORY(error, "mixed precision");
    for (side_id side = 0; side < SIDE_COUNT; side++)
        load_shifted(p, side, product, product + longest);
    pool_release(&scratch);
    double objective = cantle_group_rank(p->a.group) ? 0 : p->lp.offset;
    for (int32_t j = 0; j < p->lp.cols; j++)
        objective += p->lp.cost[j] * p->origin.x[j];
    p->course.objective_offset = group_sum(p->a.group, objective);
    return CANTLE_OK;
}

void queue_restart(const pdhg *p)
{
    for (side_id id = 0; id < SIDE_COUNT; id++) {
        const pdhg_side *side = &p->side[id];
        side_map(p, id, OP_restart,
                 &(restart_args){side->steps, side->lower, side->upper, side->cost, side->next, side->anchor,
                                 side->current});
    }
}

void begin_epoch(pdhg *p)
{
    queue_restart(p);
    clear_epoch(&p->course);
}

void queue_scaled_norms(const pdhg *p)
{
    const pdhg_side *rows = &p->side[ROWS], *columns = &p->side[COLUMNS];
    scaled_norm_args args[] = {
        [COLUMNS] = {columns->steps, columns->cost, columns->cost}, [ROWS] = {rows->steps, rows->lower, rows->upper}};
    for (side_id side = 0; side < SIDE_COUNT; side++)
        side_totals(p, side, OP_scaled_norm, &args[side], 1, (int)side, 1);
}

static cantle_status find_first_weight(pdhg *p, cantle_error *error)
{
    double squares[SIDE_COUNT];
    queue_scaled_norms(p);
    TRY(operator_totals(&p->a, buffer_part(p->totals, 0, SIDE_COUNT), squares, error));
    p->course.state.pace.weight = first_weight(squares);
    return CANTLE_OK;
}

/* Every line's step and point, and its bounds and cost unless the step's flags imply them. Anchors, which are read
 * where they are not zero, are left out. */
static int64_t count_vector_bytes(const pdhg *p, side_id id)
{
    host_side host = host_side_of(&p->lp, id);
    int64_t reals = host.count;
#pragma omp parallel for reduction(+ : reals) num_threads(threads_for(host.count, p->device->threads))
    for (int32_t k = 0; k < host.count; k++)
        reals += isnormal(host.lower[k]) + (isnormal(host.upper[k]) && host.upper[k] != host.lower[k]) +
                 (host.cost && host.cost[k] != 0);
    return reals * type_size(p->settings.precision) + buffer_bytes(p->side[id].steps);
}

cantle_status pdhg_load(pdhg *p, const lp_problem *lp, const lp_goal *goal, const lp_point *start,
                        const pdhg_pace *pace, cantle_error *error)
{
    p->lp = *lp;
    int64_t checks = p->course.state.checks;
    p->course = begin_course(&p->settings, goal, lp->offset, pace ? *pace : pdhg_fresh_pace(1));
    p->course.state.checks = checks;
    p->vector_bytes = count_vector_bytes(p, ROWS) + count_vector_bytes(p, COLUMNS);
    if (p->settings.refined) {
        point_copy(lp, start, &p->origin);
        TRY(load_around_origin(p, error));
    } else {
        load_plain(p, COLUMNS, start);
        load_plain(p, ROWS, start);
    }
    if (!pace)
        TRY(find_first_weight(p, error));
    for (side_id side = 0; side < SIDE_COUNT; side++)
        device_copy(p->device, p->side[side].next, p->side[side].best);
    p->best_is_on_host = false;
    p->ray_turn = 0;
    group_follow(p->a.group, &p->course.state.pace, sizeof p->course.state.pace);
    begin_epoch(p);
    return CANTLE_OK;
}

static cantle_status read_point(pdhg *p, buffer x, buffer y, const lp_point *out, cantle_error *error)
{
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        buffer from = side == ROWS ? y : x;
        double *to = point_side(out, side);
        TRY(device_read(p->device, from, p->a.order[side], to, error));
        const double *origin = point_side(&p->origin, side);
        for (int64_t k = 0; origin && k < from.count; k++)
            to[k] += origin[k];
    }
    if (p->settings.precision != CANTLE_FP64) /* its bounds were rounded */
        make_admissible(&p->lp, out, p->device->threads);
    return CANTLE_OK;
}

cantle_status pdhg_latest_point(pdhg *p, const lp_point *out, cantle_error *error)
{
    return read_point(p, p->side[COLUMNS].next, p->side[ROWS].next, out, error);
}

cantle_status pdhg_best_point(pdhg *p, const lp_point *out, cantle_error *error)
{
    if (!p->best_is_on_host)
        return read_point(p, p->side[COLUMNS].best, p->side[ROWS].best, out, error);
    point_copy(&p->lp, &p->host_best, out);
    return CANTLE_OK;
}

cantle_status recentre(pdhg *p, cantle_error *error)
{
    if (!p->best_is_on_host)
        TRY(pdhg_best_point(p, &p->host_best, error));
    p->best_is_on_host = true;
    pool scratch = {0};
    lp_point latest;
    cantle_status status = point_allocate(&scratch, &p->lp, &latest) ? pdhg_latest_point(p, &latest, error)
                                                                     : OUT_OF_MEMORY(error, "mixed precision");
    if (status == CANTLE_OK)
        point_copy(&p->lp, &latest, &p->origin);
    pool_release(&scratch);
    TRY(status);
    TRY(load_around_origin(p, error));
    begin_epoch(p);
    return CANTLE_OK;
}
