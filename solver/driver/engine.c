/* Setting PDHG up for a stage: its device, its layout and its scaling. */
#include "solver/driver/run.h"

#include "core/base/clock.h"

cantle_status settings_for(const cantle_options *options, const cantle_device *device, method_settings *out,
                           cantle_error *error)
{
    *out = (method_settings){.method = options->method == METHOD_CLASSIC ? METHOD_CLASSIC : METHOD_HALPERN,
                             .spmv = options->spmv,
                             .each = options->criterion == CRITERION_EACH};
    bool lacks_fp64 = options->precision == PRECISION_AUTO && group_any(options->group, !device->traits.has_fp64);
    TRY(device_precision(device, lacks_fp64 ? PRECISION_MIXED : options->precision, &out->precision, error));
    out->refined = out->precision == CANTLE_FP32 && options->precision != PRECISION_FP32;
    return CANTLE_OK;
}

bool can_leave_fp32(const run *r)
{
    return settings_precision(&r->settings) == PRECISION_MIXED && !group_any(r->group, !r->device->traits.has_fp64);
}

cantle_status choose_settings(run *r, cantle_error *error)
{
    TRY(settings_for(r->options, r->device, &r->settings, error));
    r->left_fp32 = r->left_fp32 && can_leave_fp32(r);
    if (r->left_fp32)
        r->settings.precision = CANTLE_FP64;
    if (r->settings.precision == CANTLE_FP64)
        r->settings.refined = r->refines_fp64;
    return CANTLE_OK;
}

cantle_status choose_device(run *r, const lp_problem *lp, cantle_error *error)
{
    cantle_device *device = NULL;
    TRY(placement_choose(&r->solver->devices, r->options, lp_size(lp), full_iterations(r, lp), &device, error));
    if (device == r->device)
        return CANTLE_OK;
    TRY(require_variant(device, r->options->spmv, error));
    r->device = device;
    TRY(choose_settings(r, error));
    device->peak_bytes = device->bytes_held;
    log_device(&r->log, device, run_precision(r));
    return CANTLE_OK;
}

static cantle_status measure_variants(run *r, const stage *s, cantle_error *error)
{
    pdhg *engine = r->solver->engine;
    double seconds[SIDE_COUNT][SPMV_VENDOR + 1];
    TRY(pdhg_load(engine, chain_inner(&s->chain), &r->answer.tolerances, &s->point, NULL, error));
    TRY(pdhg_measure(engine, seconds, error));
    for (side_id side = 0; side < SIDE_COUNT; side++)
        log_variant_times(&r->log, side, pdhg_operator(engine)->lines[side].variant, seconds[side]);
    return CANTLE_OK;
}

static cantle_status make_engine(run *r, const stage *s, cantle_error *error)
{
    cantle_solver *solver = r->solver;
    double began = clock_seconds();
    solver->engine_is_presolved = s->presolved;
    method_settings settings = r->settings;
    /* Ranks lay out different matrices, and so could not poll in step. */
    settings.set_up = (stop_hook){r->group ? NULL : wants_to_stop, &r->limits};
    TRY(pdhg_create(r->device, chain_inner(&s->chain), &settings, &solver->engine, error));
    double laid_out = clock_seconds();
    TRY(pdhg_scale(solver->engine, error));
    double scaled = clock_seconds();
    if (r->options->spmv == SPMV_MEASURE)
        TRY(measure_variants(r, s, error));
    r->answer.profile.scaling += scaled - laid_out;
    r->answer.profile.layout += laid_out - began + clock_seconds() - scaled;
    return CANTLE_OK;
}

static bool engine_fits(const run *r, const stage *s)
{
    pdhg *engine = r->solver->engine;
    return engine && r->solver->engine_is_presolved == s->presolved && pdhg_method(engine)->device == r->device &&
           pdhg_method(engine)->settings.precision == r->settings.precision &&
           pdhg_method(engine)->settings.refined == r->settings.refined;
}

/* The stage's point may lie in the old engine's room. */
static cantle_status replace_engine(run *r, stage *s, cantle_error *error)
{
    lp_point start = chain_room(&s->chain, r->answer.trial.point);
    if (start.x != s->point.x)
        point_copy(chain_inner(&s->chain), &s->point, &start);
    s->point = start;
    solver_drop_engine(r->solver);
    s->loop.method = NULL;
    return make_engine(r, s, error);
}

cantle_status load_stage(run *r, stage *s, const step_state *steps, cantle_error *error)
{
    const lp_problem *lp = chain_inner(&s->chain);
    TRY(choose_device(r, lp, error));
    if (!engine_fits(r, s))
        TRY(replace_engine(r, s, error));
    pdhg *engine = r->solver->engine;
    cantle_profile *profile = &r->answer.profile;
    double began = clock_seconds();
    TRY(pdhg_load(engine, lp, &r->answer.tolerances, &s->point, steps, error));
    s->loop.method = pdhg_method(engine);
    profile->layout += clock_seconds() - began;
    const linear_operator *a = pdhg_operator(engine);
    profile->row_spmv = spmv_name(a->lines[ROWS].variant);
    profile->column_spmv = spmv_name(a->lines[COLUMNS].variant);
    profile->iteration_bytes = (int64_t)group_maximum(r->group, (double)pdhg_iteration_bytes(engine));
    profile->exchange_bytes = (int64_t)group_sum(r->group, (double)operator_sent_bytes(a));
    return group_status(r->group, error);
}
