/* From one check to the next. The rules and the launches are those of solver/pdlp; marks say which members each is for.
 */
#include "solver/batch/fleet_internal.h"

#include "core/parallel.h"

enum {
    RUN_LENGTH = 8,        /* iterations in the recording, which is made anew as the fleet shrinks */
    RULE_WORK = 256,       /* what a member's rules take, in the units of threads_for */
    UNASKED_WORK = 1 << 26 /* entries times members times iterations between two questions whether to stop */
};

static int rule_threads(const fleet *f)
{
    return threads_for(RULE_WORK * (f->tiles.end - f->tiles.first), f->all.device->threads);
}

static int64_t whole_tiles(const fleet *f, int64_t members)
{
    return divide_up(members, 1 << f->tiles.log_width) << f->tiles.log_width;
}

static buffer taken_controls(const fleet *f, buffer controls)
{
    return buffer_part(controls, f->tiles.first * CONTROL_SIZE,
                       whole_tiles(f, f->tiles.end - f->tiles.first) * CONTROL_SIZE);
}

static int32_t marks_after_check(pdhg_course *c)
{
    if (!c->epoch.iterations)
        return 0;
    if (must_retreat(c))
        return RETREAT | RESTART;
    return restart_is_due(c) ? RESTART | REWEIGH | (restart_adapts_steps(c) ? ADAPT : 0) : 0;
}

/* Returns the marks that any member has. */
static int32_t mark_members(fleet *f)
{
    int32_t any = 0;
    for (int64_t place = f->tiles.first; place < f->tiles.end; place++)
        any |= f->marks[place] |= marks_after_check(&f->courses[place]);
    if (any)
        device_upload(f->all.device, f->marks + f->tiles.first, taken_part(f, f->tiles.marks, 1));
    return any;
}

static void queue_marked(fleet *f, int32_t any)
{
    const pdhg *p = &f->all;
    for (side_id id = 0; id < SIDE_COUNT; id++) {
        const pdhg_side *side = &p->side[id];
        if ((f->tiles.mark = any & KEEP_BEST))
            side_map(p, id, OP_copy, &(copy_args){side->best, side->next});
        if ((f->tiles.mark = any & RETREAT))
            side_map(p, id, OP_copy, &(copy_args){side->next, side->anchor});
    }
    if ((f->tiles.mark = any & ADAPT))
        queue_adaptation(p);
    if ((f->tiles.mark = any & RESTART))
        queue_restart(p);
    f->tiles.mark = 0;
}

static void follow_marks(fleet *f, int64_t place)
{
    pdhg_course *c = &f->courses[place];
    if (f->marks[place] & ADAPT)
        memcpy(c->motion.travel, f->totals + place * CHECK_TOTALS, sizeof c->motion.travel);
    if (f->marks[place] & REWEIGH)
        update_weight(c);
    if (f->marks[place] & RESTART)
        clear_epoch(c);
    c->epoch.last_merit = c->epoch.merit;
    *control_of(f, place, CONTROL_PRIMAL_STEP) = primal_step_of(&c->state.pace);
    *control_of(f, place, CONTROL_DUAL_STEP) = dual_step_of(&c->state.pace);
    *control_of(f, place, CONTROL_COUNT) = (double)c->epoch.iterations;
}

/* *fresh says that an epoch begins for some member. */
static cantle_status restart_members(fleet *f, bool *fresh, cantle_error *error)
{
    int32_t any = mark_members(f);
    *fresh = any & RESTART || !f->courses[f->tiles.first].state.pace.iterations;
    queue_marked(f, any);
    if (any & ADAPT)
        TRY(read_totals(f, f->all.totals, f->totals, error));
#pragma omp parallel for num_threads(rule_threads(f))
    for (int64_t place = f->tiles.first; place < f->tiles.end; place++)
        follow_marks(f, place);
    device_write(f->all.device, f->control + f->tiles.first * CONTROL_SIZE, NULL, taken_controls(f, f->all.control));
    return CANTLE_OK;
}

static void queue_iterations(const fleet *f, int count, bool checked)
{
    for (int k = 0; k < count; k++) {
        queue_half_step(&f->all, COLUMNS, k, checked, false);
        queue_half_step(&f->all, ROWS, k, checked, false);
    }
    buffer control = taken_controls(f, f->all.control);
    device_axpby_clamp(f->all.device,
                       &(axpby_clamp_args){control, control, taken_controls(f, f->tick), .alpha = 1, .beta = count});
    if (checked)
        queue_check(&f->all);
}

/* A CPU takes a tile at a time, which then stays in its cache. Other devices take all. */
static bool goes_by_tiles(const fleet *f)
{
    return device_is_host(f->all.device);
}

/* The members that a recording takes. Those past the fleet's end have left, and do no harm. */
static int64_t recorded_members(const fleet *f)
{
    int64_t width = tile_width(f->all.device, f->count);
    return divide_up(f->count, width) * width;
}

static void queue_run(fleet *f)
{
    cantle_device *device = f->all.device;
    if (goes_by_tiles(f)) {
        queue_iterations(f, RUN_LENGTH, false);
        return;
    }
    if (!f->recording.handle || f->recorded_count != recorded_members(f)) {
        device_forget_batch(device, &f->recording);
        f->tiles.end = f->recorded_count = recorded_members(f);
        device_begin_batch(device, &f->recording);
        queue_iterations(f, RUN_LENGTH, false);
        device_end_batch(device, &f->recording);
        take_all(f);
    }
    device_replay(device, &f->recording);
}

/* Takes `count` iterations, or fewer if asked to stop. */
static cantle_status run_unchecked(fleet *f, int64_t count, const pdhg_limits *limits, int64_t *taken,
                                   cantle_error *error)
{
    int64_t run_work = RUN_LENGTH * f->tiles.lines[ROWS].stored.nnz * (f->tiles.end - f->tiles.first), work = 0;
    for (; count >= RUN_LENGTH; count -= RUN_LENGTH, *taken += RUN_LENGTH, work += run_work) {
        if (work > (goes_by_tiles(f) ? UNASKED_WORK : 64 * (int64_t)UNASKED_WORK)) {
            work = 0;
            TRY(cantle_device_wait(f->all.device, error));
            if (limits->should_stop(limits->user))
                return CANTLE_OK;
        }
        queue_run(f);
    }
    if (count)
        queue_iterations(f, (int)count, false);
    *taken += count;
    return CANTLE_OK;
}

/* Every member takes the same steps, whichever of them have restarted, so none depends on its company. */
static cantle_status advance_taken(fleet *f, const pdhg_limits *limits, cantle_error *error)
{
    pdhg *p = &f->all;
    bool fresh = false;
    TRY(restart_members(f, &fresh, error));
    int64_t taken = 1, interval = check_interval(f->courses[f->tiles.first].state.pace.iterations);
    queue_iterations(f, 1, fresh || limits->iterations == 1);
    if (fresh)
        device_copy(p->device, taken_part(f, p->totals, CHECK_TOTALS), taken_part(f, f->first_totals, CHECK_TOTALS));
    if (limits->iterations > 1) {
        TRY(run_unchecked(f, min_int(interval, limits->iterations - 2), limits, &taken, error));
        queue_iterations(f, 1, true);
        taken++;
    }
    if (fresh)
        TRY(read_totals(f, f->first_totals, f->first_host_totals, error));
    TRY(read_totals(f, p->totals, f->totals, error));
#pragma omp parallel for num_threads(rule_threads(f))
    for (int64_t place = f->tiles.first; place < f->tiles.end; place++) {
        pdhg_course *c = &f->courses[place];
        const double *first = c->epoch.iterations ? NULL : f->first_host_totals + place * CHECK_TOTALS;
        count_iterations(c, taken);
        read_halpern_check(c, first, f->totals + place * CHECK_TOTALS);
        f->marks[place] = conclude_check(c) ? KEEP_BEST : 0;
    }
    return CANTLE_OK;
}

cantle_status fleet_advance(fleet *f, const pdhg_limits *limits, cantle_error *error)
{
    int64_t at_once = goes_by_tiles(f) ? tile_width(f->all.device, f->count) : f->count;
    for (f->tiles.first = 0; f->tiles.first < f->count; f->tiles.first += at_once) {
        f->tiles.end = min_int(f->tiles.first + at_once, f->count);
        TRY(advance_taken(f, limits, error));
    }
    return CANTLE_OK;
}
