/* The kernels of a batch of LPs. Its members must follow single solves, which check_pdhg.c holds to the references. */
#include "core/base/owned.h"
#include "selftest/suite.h"
#include "solver/batch/pdhg_batch.h"
#include "solver/pdlp/internal.h"

static const matrix_recipe split_lp = {"a batch with a split row", 12, 70, 0, 6, 1, 70, VALUES_MOSTLY_FEW};

/* More than a tile, on every back end. */
enum { MEMBERS = 35, QUICK_MEMBERS = 3, COMPARED = 2 };

typedef struct {
    int32_t count;
    lp_problem lps[MEMBERS];
    lp_tolerances tolerances[MEMBERS];
    strided vectors[LP_VECTORS];
    double *starts, *points, *rays;
    method_limits limits;
} pdhg_batch_case;

OWNABLE(pdhg_batch, pdhg_batch_destroy)

static lp_point point_at(double *points, int64_t k)
{
    double *x = points + k * (split_lp.rows + split_lp.cols);
    return (lp_point){x, x + split_lp.cols};
}

static bool plant_members(suite *s, pdhg_batch_case *c)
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
        c->tolerances[k] = (lp_tolerances){.tolerance = {1e-4, 1e-4, 1e-4}};
        tolerances_set_scales(lp, NULL, 1, &c->tolerances[k]);
        lp_point start = point_at(c->starts, k);
        make_admissible(lp, &start, 1);
    }
    return !s->host.failed;
}

static cantle_status read_compared(pdhg_batch *f, point_kind kind, double *out, cantle_error *error)
{
    lp_method *method = pdhg_batch_method(f);
    lp_point points[COMPARED];
    TRY(method->ops->read(method, kind, (const int32_t[]){0, 1}, COMPARED, points, error));
    memcpy(out, points->x, sizeof *out * COMPARED * (split_lp.rows + split_lp.cols));
    return CANTLE_OK;
}

/* The first check always leads to a restart. Before that, the last member takes the first one's place. */
static cantle_status run_batch(suite *s, pdhg_batch_case *c, pdhg_batch *f, cantle_error *error)
{
    lp_method *method = pdhg_batch_method(f);
    pdhg_batch_scaling scaling;
    bool found[MEMBERS][SIDE_COUNT];
    memcpy(pdhg_batch_start(f, 0).x, c->starts, sizeof *c->starts * c->count * (split_lp.rows + split_lp.cols));
    TRY(pdhg_batch_scale(s->device, c->lps, &(method_settings){.precision = s->precision}, &s->host, &scaling, error));
    for (int32_t k = 0; k < c->count; k++)
        pdhg_batch_admit(f, k, &c->lps[k], &c->tolerances[k], &scaling);
    pdhg_batch_load(f, c->count, &scaling, c->vectors);
    TRY(method->ops->advance(method, &c->limits, error));
    pdhg_batch_shrink(f, c->count - 1, (const int32_t[]){c->count - 1, 0}, 1);
    TRY(method->ops->advance(method, &c->limits, error));
    TRY(read_compared(f, LATEST_POINT, c->points, error));
    TRY(method->ops->seek_rays(method, found, error));
    return read_compared(f, RAYS, c->rays, error);
}

static cantle_status follow_alone(suite *s, pdhg_batch_case *c, pdhg_batch *f, int32_t place, pdhg *single,
                                  cantle_error *error)
{
    int32_t member = place ? place : c->count - 1;
    lp_point start = point_at(c->starts, member), point = point_at(c->points, place), ray = point_at(c->rays, place);
    TRY(pdhg_scale(single, error));
    TRY(pdhg_load(single, &c->lps[member], &c->tolerances[member], &start, NULL, error));
    for (int check = 0; check < 2; check++) {
        TRY(single->method.ops->advance(&single->method, &c->limits, error));
        single->controller.epoch.owed = 0; /* a batch never goes on after a limit, and so acts on every check */
    }
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        TRY(compare(s, single->v.side[side].next, single->a.order[side], point_side(&point, side), NULL, error));
        queue_ray(&single->v, side, 0);
        TRY(compare(s, single->v.side[side].product, single->a.order[side], point_side(&ray, side), NULL, error));
    }
    kkt_errors estimate = pdhg_batch_method(f)->ops->state(pdhg_batch_method(f), place).errors;
    const kkt_errors *alone = &single->controller.errors;
    for (error_id which = 0; which < ERROR_COUNT; which++) {
        note_error(s, fabs(estimate.norm[which] - alone->norm[which]));
        note_error(s, fabs(estimate.each[which] - alone->each[which]) / (1 + alone->each[which]));
    }
    return CANTLE_OK;
}

cantle_status check_pdhg_batch(suite *s, cantle_error *error)
{
    begin_case(s, split_lp.name);
    pdhg_batch_case c = {s->quick ? QUICK_MEMBERS : MEMBERS, .limits = {s->quick ? 2 : 12, never_stop, NULL}};
    if (!plant_members(s, &c))
        return OUT_OF_MEMORY(error, "a test case");
    const method_settings settings = {.precision = s->precision, .each = true};
    OWNED(pdhg_batch) f = NULL;
    TRY(pdhg_batch_create(s->device, c.lps, &settings, c.count, &f, error));
    TRY(run_batch(s, &c, f, error));
    OWNED(pdhg) single = NULL;
    TRY(pdhg_create(s->device, c.lps, &settings, &single, error));
    for (int32_t place = 0; place < (s->quick ? 1 : COMPARED); place++)
        TRY(follow_alone(s, &c, f, place, single, error));
    return CANTLE_OK;
}
