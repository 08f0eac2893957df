/* Reflected Halpern PDHG. An iteration is two fused kernels inside a recording. */
#include "solver/pdlp/internal.h"

#include "core/base/parallel.h"

static const int run_lengths[RECORDINGS] = {
    [LONG_RUN] = 40, [SHORT_RUN] = 8, [CHECKED_STEP] = 1, [LONG_PRUNED_RUN] = 40, [SHORT_PRUNED_RUN] = 8};

/* With more entries than this a short run hides its own launch, and lets a stop be noticed sooner. */
enum { LONG_RUN_MAX_ENTRIES = 1 << 23 };

void queue_half_step(const pdhg_vectors *v, side_id id, int offset, bool checked, bool early)
{
    const pdhg_side *side = &v->side[id];
    buffer other = v->side[other_side(id)].current, next = checked ? side->next : (buffer){0};
    if (id == COLUMNS && v->curvature)
        queue_curved_step(v, offset, checked, early);
    else if (id == COLUMNS)
        v->a->ops->product(v->a, id, other,
                           OP(primal_step, side->steps, side->lower, side->upper, side->cost, side->anchor, v->control,
                              side->current, next, offset),
                           early);
    else
        v->a->ops->product(v->a, id, other,
                           OP(dual_step, side->steps, side->lower, side->upper, side->origin, side->anchor, v->control,
                              side->current, next, side->change, side->reflected_activity, offset),
                           early);
}

static void set_control(const pdhg *p, double primal_step, double dual_step, int64_t count)
{
    device_map(p->a.device, buffer_part(p->v.control, 0, 1),
               OP(set_control, p->v.control, primal_step, dual_step, (double)count));
}

void reset_control(const pdhg *p)
{
    const step_state *steps = &p->controller.steps;
    if (p->v.curvature)
        queue_damping(&p->v, steps);
    set_control(p, p->v.curvature ? steps->pace : primal_step_of(steps), dual_step_of(steps),
                p->controller.epoch.iterations);
}

static void queue_iterations(pdhg *p, int count, int kind)
{
    linear_operator a = p->a;
    pdhg_vectors v = p->v;
    v.a = &a;
    for (side_id id = 0; id < SIDE_COUNT && kind >= LONG_PRUNED_RUN; id++) {
        a.lines[id].stored = p->pruning.side[id].lines.stored;
        v.side[id].steps = p->pruning.side[id].steps;
    }
    bool checked = kind == CHECKED_STEP;
    /* A half-step may start early only behind the other side's, and an empty side launches nothing. */
    bool alternates = p->lp.rows && p->lp.cols;
    for (int k = 0; k < count; k++) {
        queue_half_step(&v, COLUMNS, k, checked, alternates && k > 0);
        queue_half_step(&v, ROWS, k, checked, alternates);
    }
    set_control(p, 0, 0, count);
    if (checked)
        queue_check(&p->v);
}

static void replay(pdhg *p, int which)
{
    recording *recorded = &p->recordings[which];
    if (p->a.shared) { /* a recording would end at every half-step's exchange */
        queue_iterations(p, run_lengths[which], which);
    } else if (!recorded->handle) {
        device_begin_recording(p->a.device, recorded);
        queue_iterations(p, run_lengths[which], which);
        device_end_recording(p->a.device, recorded);
    }
    device_replay(p->a.device, recorded);
    count_iterations(&p->controller, run_lengths[which]);
}

static void run_unchecked(pdhg *p, int64_t count, bool pruned, const method_limits *limits)
{
    bool short_runs = p->a.shared || p->a.lines[ROWS].stored.nnz > LONG_RUN_MAX_ENTRIES;
    int longer = pruned ? LONG_PRUNED_RUN : LONG_RUN, shorter = longer + 1;
    for (int which = short_runs ? shorter : longer; which <= shorter; which++)
        for (; count >= run_lengths[which]; count -= run_lengths[which]) {
            if (limits->should_stop(limits->user))
                return;
            replay(p, which);
        }
    if (count) { /* only before an iteration limit */
        queue_iterations(p, (int)count, shorter);
        count_iterations(&p->controller, count);
    }
}

cantle_status halpern_iterate(pdhg *p, const method_limits *limits, cantle_error *error)
{
    pdhg_epoch *epoch = &p->controller.epoch;
    bool fresh = epoch->iterations == 0;
    int64_t allowed = limits->iterations;
    if (fresh) {
        reset_control(p);
        replay(p, CHECKED_STEP);
        device_copy(p->a.device, buffer_part(p->v.totals, 0, CHECK_TOTALS),
                    buffer_part(p->v.totals, CHECK_TOTALS, CHECK_TOTALS));
        queue_pricing(p, true);
        allowed--;
    }
    if (!epoch->owed)
        epoch->owed = check_interval(p->controller.steps.iterations) + 1;
    bool pruned = allowed > 1 && queue_prunings(p);
    if (allowed) {
        int64_t due = epoch->iterations + epoch->owed;
        run_unchecked(p, min_int(epoch->owed, allowed) - 1, pruned, limits);
        replay(p, CHECKED_STEP);
        queue_pricing(p, false);
        epoch->owed = due - epoch->iterations;
    }
    double totals[2 * CHECK_TOTALS];
    TRY(operator_totals(&p->a, p->v.totals, CHECK_MAXIMA, totals, error));
    read_halpern_check(&p->controller, fresh ? totals + CHECK_TOTALS : NULL, totals);
    if (pruned)
        judge_pruning(p, totals);
    return CANTLE_OK;
}

/* Half-steps of one side follow each other here, so none may start early. */
static void queue_timed_step(void *user, side_id side)
{
    queue_half_step(&((pdhg *)user)->v, side, 0, false, false);
}

cantle_status pdhg_measure(pdhg *p, double seconds[SIDE_COUNT][SPMV_VENDOR + 1], cantle_error *error)
{
    reset_control(p);
    for (side_id side = 0; side < SIDE_COUNT; side++)
        TRY(operator_measure(&p->a, side, p->v.side[other_side(side)].current, queue_timed_step, p, seconds[side],
                             error));
    return CANTLE_OK;
}
