/* Looks for a ray in the iterates' drift. This is only a screen: the host proves what passes. */
#include "solver/pdlp/internal.h"

#define GAIN_MARGIN 1e-8
#define VIOLATION_OVER_GAIN 1e-7
#define SCALED_VIOLATION_FP64 1e-8
#define SCALED_VIOLATION_FP32 1e-6

/* Each is sometimes the first to converge. */
enum { SINCE_RESTART, LAST_STEP, WHOLE_POINT, CANDIDATES };

/* The ray goes to the side's `product`. */
static void queue_candidate(const pdhg *p, side_id id, int candidate, buffer totals)
{
    const pdhg_side *side = &p->side[id];
    make_ray_args args = {side->product, side->next, {0}, side->steps, side->lower, side->upper, side->cost};
    if (candidate == SINCE_RESTART || (candidate == LAST_STEP && p->settings.method == METHOD_CLASSIC)) {
        args.from = side->anchor;
    } else if (candidate == LAST_STEP) {
        args.to = id == ROWS ? side->change : side->current;
        args.from = id == ROWS ? (buffer){0} : side->next;
    }
    device_map_totals(p->device, side->next.count, OP_make_ray, &args, RAY_SUMS, p->scratch, totals);
}

static void queue_test(const pdhg *p, side_id id, buffer totals)
{
    const pdhg_side *side = &p->side[id];
    operator_multiply(&p->a, id, p->side[other_side(id)].product, side->product, false);
    device_map_totals(p->device, side->next.count, OP_test_ray,
                      &(test_ray_args){side->product, side->steps, side->lower, side->upper, id == COLUMNS}, RAY_SUMS,
                      p->scratch, totals);
}

static bool looks_like_proof(const pdhg *p, const double ray[RAY_TOTALS], const double test[RAY_TOTALS])
{
    double gain = ray[RAY_GAIN] + test[RAY_GAIN];
    double scaled_limit = p->settings.precision == CANTLE_FP64 ? SCALED_VIOLATION_FP64 : SCALED_VIOLATION_FP32;
    return gain > GAIN_MARGIN * (ray[RAY_TERMS] + test[RAY_TERMS]) && test[RAY_LARGEST] <= VIOLATION_OVER_GAIN * gain &&
           test[RAY_LARGEST_SCALED] <= scaled_limit * ray[RAY_LARGEST_SCALED];
}

static buffer totals_for(const pdhg *p, side_id side, int stage)
{
    return buffer_part(p->totals, (2 * (int64_t)side + stage) * RAY_TOTALS, RAY_TOTALS);
}

cantle_status pdhg_seek_rays(pdhg *p, const lp_point *rays, bool found[SIDE_COUNT], cantle_error *error)
{
    int candidate = p->ray_turn++ % CANDIDATES;
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        queue_candidate(p, side, candidate, totals_for(p, side, 0));
        queue_test(p, other_side(side), totals_for(p, side, 1));
    }
    double totals[SIDE_COUNT][2][RAY_TOTALS];
    TRY(operator_totals(&p->a, buffer_part(p->totals, 0, (int64_t)SIDE_COUNT * 2 * RAY_TOTALS), totals[0][0], error));
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        found[side] = looks_like_proof(p, totals[side][0], totals[side][1]);
        if (!found[side])
            continue;
        queue_candidate(p, side, candidate, totals_for(p, side, 0)); /* the other side's test may have overwritten it */
        TRY(device_read(p->device, p->side[side].product, p->a.order[side], point_side(rays, side), error));
    }
    return CANTLE_OK;
}
