#include "solver/linear/preconditioner.h"

#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/base/parallel.h"

#include <inttypes.h>
#include <stdlib.h>

enum { PIECE_PRODUCTS = 1 << 26 }; /* multiplications between two looks at the limits, in a first factorisation */

const char *preconditioner_name(preconditioner_choice kind)
{
    static const char *const names[] = {"none", "jacobi", "lu-sgs", "ilu"};
    return names[kind];
}

static buffer inverses_of(const cantle_preconditioner *m)
{
    int64_t count = m->a->info.rows * m->a->info.block_size;
    return buffer_part(m->values, m->values.count - count, count);
}

/* LU-SGS keeps A's own blocks. Jacobi has only its inverses to quantize. */
static void store_blocks(const cantle_preconditioner *m)
{
    cantle_device *device = m->a->device;
    int64_t size = m->a->info.block_size;
    if (m->kind == PRECONDITIONER_JACOBI && m->quantized)
        device_map(device, m->work, OP(quantize, .codes = m->codes, .from = m->values, .size = size));
    else if (m->quantized)
        device_map(device, buffer_part(m->values, 0, m->off_diagonal * size),
                   OP(quantize, m->codes, m->a->values, m->source, size));
    else
        device_map(device, buffer_part(m->values, 0, m->off_diagonal * size * size),
                   OP(pick_blocks, m->values, m->a->values, m->source, size));
}

static void queue_factor_steps(const cantle_preconditioner *m, int32_t first, int32_t end)
{
    bool is_ilu = m->kind == PRECONDITIONER_ILU;
    factor_rows_args args = {.update_start = m->update_start,
                             .updates = m->updates,
                             .source = is_ilu ? m->source : buffer_part(m->source, m->off_diagonal, 0),
                             .a = m->a->values,
                             .weights = m->weights,
                             .values = is_ilu ? m->values : inverses_of(m),
                             .lifted = m->lifted,
                             .diagonal = is_ilu ? m->off_diagonal : 0};
    queue_factor(m->a->device, &m->factor, args, !m->sweeps, first, end);
    if (!is_ilu && end == step_count(&m->factor))
        store_blocks(m);
}

static void queue_factors(const void *subject)
{
    const cantle_preconditioner *m = subject;
    queue_factor_steps(m, 0, step_count(&m->factor));
}

/* Forward, y = D^-1 (r - L y). Backward, x = y - D^-1 U x, where ILU has multiplied U by the inverse already. */
static void queue_solves(const void *subject)
{
    const cantle_preconditioner *m = subject;
    sweep_teams_args both = {
        .index = m->index, .values = m->values, .codes = m->codes, .x = m->work, .y = m->work, .alpha = -1};
    sweep_teams_args forward = both, backward = both;
    forward.inverses = inverses_of(m);
    forward.inside = backward.outside = 1;
    if (m->kind == PRECONDITIONER_LU_SGS)
        backward.inverses = forward.inverses;
    queue_sweep(m->a->device, &m->forward, forward);
    queue_sweep(m->a->device, &m->backward, backward);
}

void queue_preconditioner(cantle_preconditioner *m, buffer r, buffer z)
{
    cantle_device *device = m->a->device;
    if (m->kind == PRECONDITIONER_NONE) {
        device_copy(device, r, z);
        return;
    }
    if (m->gather.count) {
        device_map(device, m->work, OP(pick_blocks, m->work, r, m->gather, 1));
        r = m->work;
    } else if (m->kind != PRECONDITIONER_JACOBI || buffers_overlap(device, r, z)) {
        device_copy(device, r, m->work);
        r = m->work;
    }
    if (m->kind == PRECONDITIONER_JACOBI) {
        queue_sweep(
            device, &m->forward,
            (sweep_teams_args){.index = m->index, .values = m->values, .codes = m->codes, .x = r, .y = z, .alpha = 1});
        return;
    }
    if (m->vendor_plan)
        queue_vendor(device, device->backend->solves->solve, m->vendor_plan);
    else
        replay_or_record(device, &m->solving, queue_solves, m);
    device_copy(device, m->work, z);
}

cantle_status cantle_preconditioner_update(cantle_preconditioner *m, cantle_error *error)
{
    if (!m)
        return FAIL(error, CANTLE_BAD_INPUT, "the preconditioner is NULL");
    cantle_device *device = m->a->device;
    if (m->vendor_plan) {
        device_copy(device, m->a->values, m->values);
        queue_vendor(device, device->backend->solves->factor, m->vendor_plan);
    } else if (m->kind != PRECONDITIONER_NONE) {
        for (int64_t sweep = 0; sweep == 0 || sweep < m->sweeps; sweep++)
            replay_or_record(device, &m->factoring, queue_factors, m);
    }
    return CANTLE_OK;
}

cantle_status cantle_preconditioner_apply(cantle_preconditioner *m, const cantle_vector *r, cantle_vector *z,
                                          cantle_error *error)
{
    if (!m)
        return FAIL(error, CANTLE_BAD_INPUT, "the preconditioner is NULL");
    TRY(check_in_place(r, "r", z, "z", m->a->device, m->a->info.precision, m->a->info.rows, error));
    queue_preconditioner(m, r->elements, z->elements);
    return CANTLE_OK;
}

cantle_status cantle_preconditioner_lifted_pivots(const cantle_preconditioner *m, int64_t *count, cantle_error *error)
{
    if (!m || !count)
        return FAIL(error, CANTLE_BAD_INPUT, "the preconditioner or the count is NULL");
    double sum = 0;
    if (m->lifted.count) {
        buffer scratch, total = buffer_part(m->totals, 0, 1);
        TRY(device_may_wait(m->a->device, error));
        TRY(device_scratch(m->a->device, m->lifted.type, &scratch, error));
        device_reduce(m->a->device, &(reduction){.fold = FOLD_PRODUCT, .x = m->lifted}, 1, scratch, total);
        TRY(device_read(m->a->device, total, NULL, &sum, error));
    }
    *count = (int64_t)sum;
    return CANTLE_OK;
}

static cantle_status check_choices(const cantle_options *o, cantle_error *error)
{
    const char *kind = preconditioner_name(o->preconditioner);
    bool is_ilu = o->preconditioner == PRECONDITIONER_ILU;
    if (!is_ilu && (o->fill || o->sweeps))
        return FAIL(error, CANTLE_BAD_INPUT, "%s is for the preconditioner ilu, not %s", o->fill ? "fill" : "sweeps",
                    kind);
    if (o->quantized && (is_ilu || o->preconditioner == PRECONDITIONER_NONE))
        return FAIL(error, CANTLE_BAD_INPUT, "quantized is for the preconditioners jacobi and lu-sgs, not %s", kind);
    if (o->schedule == SCHEDULE_VENDOR && (!is_ilu || o->fill || o->sweeps || o->rcm_seeds))
        return FAIL(error, CANTLE_UNSUPPORTED, "the schedule 'vendor' has only exact ILU(0), in the given order");
    return CANTLE_OK;
}

static cantle_status plan_by_vendor(cantle_preconditioner *m, cantle_error *error)
{
    cantle_device *device = m->a->device;
    m->vendor.kind = VENDOR_ILU;
    m->vendor.block_size = m->a->info.block_size;
    m->vendor.values = m->values;
    m->vendor.b = m->work;
    device_copy(device, m->a->values, m->values);
    device_fill(device, m->lifted, 0);
    return device->backend->solves->plan(device->queue, &m->vendor, &m->vendor_plan, error);
}

static void log_statistics(const cantle_preconditioner *m, int64_t lifted, const cantle_options *options)
{
    const cantle_preconditioner_info *info = &m->info;
    double rows = m->a->pattern.rows;
    if (m->kind != PRECONDITIONER_JACOBI && rows > 0)
        log_line(options, CANTLE_LOG_INFO,
                 "%s: %" PRId64 " blocks; %" PRId64 " levels of %.1f rows forward, %" PRId64
                 " of %.1f backward; %" PRId64 " colours of %.1f rows",
                 info->kind, info->blocks, info->lower_levels, rows / (double)info->lower_levels, info->upper_levels,
                 rows / (double)info->upper_levels, info->colours, rows / (double)info->colours);
    if (lifted)
        log_line(options, CANTLE_LOG_WARNING,
                 "%" PRId64 " pivots were zero or nearly so, and were made larger; the preconditioner may be poor",
                 lifted);
}

/* A long factorisation runs in pieces, so that a limit can end it. */
static cantle_status factorise(cantle_preconditioner *m, setup_limits *limits, cantle_error *error)
{
    int64_t size = m->a->info.block_size, steps = step_count(&m->factor), sweeps = max_int(m->sweeps, 1);
    int64_t products = (m->updates.count / 2 + m->info.blocks) * size * size * size;
    if (m->vendor_plan || products < PIECE_PRODUCTS / sweeps)
        return cantle_preconditioner_update(m, error);
    int64_t pieces = min_int(divide_up(products, PIECE_PRODUCTS), steps);
    for (int64_t done = 0; done < sweeps * pieces; done++) {
        queue_factor_steps(m, (int32_t)share_start(steps, done % pieces, pieces),
                           (int32_t)share_start(steps, done % pieces + 1, pieces));
        TRY(cantle_device_wait(m->a->device, error));
        TRY(spend_work(limits, WORK_BETWEEN_POLLS, error));
    }
    return CANTLE_OK;
}

static cantle_status build(cantle_preconditioner *m, const cantle_options *options, cantle_error *error)
{
    cantle_device *device = m->a->device;
    TRY(choose_schedule(device, options->schedule, &m->schedule, error));
    m->info =
        (cantle_preconditioner_info){.kind = preconditioner_name(m->kind), .schedule = schedule_name(m->schedule)};
    if (m->kind == PRECONDITIONER_NONE)
        return CANTLE_OK;
    int64_t held = device->bytes_held, lifted = 0;
    setup_limits limits = {options, clock_seconds() + options->time_limit, 0};
    TRY(analyse_factors(m, options, &limits, error));
    m->info.device_bytes = device->bytes_held - held;
    if (m->schedule == SCHEDULE_VENDOR)
        TRY(plan_by_vendor(m, error));
    if (m->sweeps)
        device_fill(device, m->values, 0);
    TRY(factorise(m, &limits, error));
    TRY(cantle_device_wait(device, error));
    TRY(cantle_preconditioner_lifted_pivots(m, &lifted, error));
    log_statistics(m, (int64_t)group_sum(m->a->group, (double)lifted), options);
    return CANTLE_OK;
}

static cantle_status create(const cantle_block_matrix *a, const cantle_options *options, cantle_preconditioner **out,
                            cantle_error *error)
{
    cantle_options settings = options_or_defaults(options);
    TRY(check_choices(&settings, error));
    *out = NEW(cantle_preconditioner, .a = a, .kind = settings.preconditioner, .sweeps = settings.sweeps,
               .quantized = settings.quantized == SWITCH_ON, .memory = {.device = a->device});
    return *out ? build(*out, &settings, error) : OUT_OF_MEMORY(error, "a preconditioner");
}

cantle_status cantle_preconditioner_create(const cantle_block_matrix *a, const cantle_options *options,
                                           cantle_preconditioner **out, cantle_error *error)
{
    *out = NULL;
    if (!a)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    cantle_error problem;
    OWNED(cantle_preconditioner) m = NULL;
    TRY(group_conclude(a->group, create(a, options, &m, &problem), &problem, error));
    *out = HAND_OVER(m);
    return CANTLE_OK;
}

cantle_status preconditioner_from_factors(const cantle_block_matrix *a, const host_factors *factors,
                                          const cantle_options *options, cantle_preconditioner **out,
                                          cantle_error *error)
{
    cantle_preconditioner *m = *out = malloc(sizeof *m);
    if (!m)
        return OUT_OF_MEMORY(error, "a preconditioner");
    *m = (cantle_preconditioner){.a = a, .kind = PRECONDITIONER_ILU, .memory = {.device = a->device}};
    TRY(choose_schedule(a->device, options->schedule, &m->schedule, error));
    m->info = (cantle_preconditioner_info){.kind = "ilut", .schedule = schedule_name(m->schedule)};
    return adopt_factors(m, factors, error);
}

void cantle_preconditioner_destroy(cantle_preconditioner *m)
{
    if (!m)
        return;
    device_forget_recording(m->memory.device, &m->factoring);
    device_forget_recording(m->memory.device, &m->solving);
    forget_vendor(m->memory.device, &m->vendor_plan);
    arena_release(&m->memory);
    pool_release(&m->host);
    free(m);
}

const cantle_preconditioner_info *cantle_preconditioner_describe(const cantle_preconditioner *m)
{
    return &m->info;
}
