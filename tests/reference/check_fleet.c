/* The kernels of a batch of LPs. Its members must follow single solves, which check_pdhg.c holds to the references. */
#include "solver/batch/fleet.h"
#include "solver/pdlp/internal.h"
#include "tests/reference/suite.h"

static const matrix_recipe split_lp = {"a batch with a split row", 12, 70, 0, 6, 1, 70, VALUES_MOSTLY_FEW};

/* More than a tile, on every back end. */
enum { MEMBERS = 35, QUICK_MEMBERS = 3, COMPARED = 2 };

typedef struct {
    int32_t count;
    lp_problem lps[MEMBERS];
    lp_goal goals[MEMBERS];
    strided vectors[LP_VECTORS];
    double *starts, *points, *rays;
    pdhg_limits limits;
} fleet_case;

static bool never_stop(void *user)
{
    return false;
}

static lp_point point_at(double *points, int64_t k)
{
    double *x = points + k * (split_lp.rows + split_lp.cols);
    return (lp_point){x, x + split_lp.cols};
}

static bool plant_members(suite *s, fleet_case *c)
{
    csr by_row = random_matrix(&s->host, &split_lp, 3);
    int64_t lines = (int64_t)MEMBERS * (split_lp.rows + split_lp.cols);
    c->starts = POOL_ZEROS(&s->host, double, lines);
    c->points = POOL_ARRAY(&s->host, double, lines);
    c->rays = POOL_ARRAY(&s->host, double, lines);
    double *own[LP_VECTORS];
    for (lp_vector vector = 0; vector < LP_VECTORS; vector++) {
        int64_t length = side_of(vector) == ROWS ? split_lp.rows : split_lp.cols;
        c->vectors[vector] = (strided){own[vector] = POOL_ARRAY(&s->host, double, MEMBERS *length), length};
    }
    for (int32_t k = 0; k < c->count && !s->host.failed; k++) {
        lp_problem *lp = &c->lps[k];
        *lp = plant_vectors(&s->host, by_row, PLANT_OPTIMUM, (uint64_t)k).lp;
        if (s->host.failed)
            break;
        for (lp_vector vector = 0; vector < LP_VECTORS; vector++)
            memcpy(own[vector] + k * c->vectors[vector].stride, *lp_vector_in(lp, vector),
                   (size_t)c->vectors[vector].stride * sizeof(double));
        c->goals[k] = (lp_goal){.tolerance = {1e-4, 1e-4, 1e-4}};
        goal_set_scales(lp, &c->goals[k]);
        lp_point start = point_at(c->starts, k);
        make_admissible(lp, &start, 1);
    }
    return !s->host.failed;
}

/* The first check always leads to a restart. Before that, the last member takes the first one's place. */
static cantle_status run_fleet(suite *s, fleet_case *c, fleet *f, cantle_error *error)
{
    fleet_scaling scaling;
    bool found[MEMBERS][SIDE_COUNT];
    const int32_t places[COMPARED] = {0, 1};
    TRY(fleet_scale(s->device, c->lps, s->precision, &s->host, &scaling, error));
    TRY(fleet_load(f, c->count, &scaling, c->vectors, c->goals, c->starts, error));
    TRY(fleet_advance(f, &c->limits, error));
    fleet_shrink(f, c->count - 1, (const int32_t[]){c->count - 1, 0}, 1);
    TRY(fleet_advance(f, &c->limits, error));
    TRY(fleet_read(f, LATEST_POINTS, places, COMPARED, c->points, error));
    TRY(fleet_seek_rays(f, found, error));
    return fleet_read(f, RAYS, places, COMPARED, c->rays, error);
}

static cantle_status follow_alone(suite *s, fleet_case *c, const fleet *f, int32_t place, pdhg *single,
                                  cantle_error *error)
{
    int32_t member = place ? place : c->count - 1;
    lp_point start = point_at(c->starts, member), point = point_at(c->points, place), ray = point_at(c->rays, place);
    TRY(pdhg_scale(single, error));
    TRY(pdhg_load(single, &c->lps[member], &c->goals[member], &start, NULL, error));
    for (int check = 0; check < 2; check++)
        TRY(pdhg_advance(single, &c->limits, error));
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        TRY(compare(s, single->side[side].next, single->a.order[side], point_side(&point, side), NULL, error));
        queue_ray(single, side, 0);
        TRY(compare(s, single->side[side].product, single->a.order[side], point_side(&ray, side), NULL, error));
    }
    for (error_id which = 0; which < ERROR_COUNT; which++)
        note_error(s, fabs(fleet_status(f, place)->figures.error[which] - pdhg_status(single)->figures.error[which]));
    return CANTLE_OK;
}

cantle_status check_fleet(suite *s, cantle_error *error)
{
    begin_case(s, split_lp.name);
    fleet_case c = {s->quick ? QUICK_MEMBERS : MEMBERS, .limits = {s->quick ? 2 : 12, never_stop, NULL}};
    if (!plant_members(s, &c))
        return OUT_OF_MEMORY(error, "a test case");
    fleet *f = NULL;
    pdhg *single = NULL;
    TRY(fleet_create(s->device, c.lps, s->precision, c.count, &f, error));
    cantle_status status = run_fleet(s, &c, f, error);
    if (status == CANTLE_OK)
        status = pdhg_create(s->device, c.lps, &(pdhg_settings){.precision = s->precision}, &single, error);
    for (int32_t place = 0; place < (s->quick ? 1 : COMPARED) && status == CANTLE_OK; place++)
        status = follow_alone(s, &c, f, place, single, error);
    pdhg_destroy(single);
    fleet_destroy(f);
    return status;
}
