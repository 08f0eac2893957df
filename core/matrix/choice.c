#include "core/matrix/choice.h"

#include "core/base/clock.h"
#include "core/base/error.h"

#include <math.h>

enum { TIMED_PRODUCTS = 10, TIMED_ROUNDS = 3 };

typedef struct {
    arena memory;
    buffer x, y;
} trial_vectors;

static cantle_status make_trial_vectors(const chosen_layout *layout, trial_vectors *out, cantle_error *error)
{
    const device_matrix *a = &layout->product.stored;
    *out = (trial_vectors){.memory = {.device = layout->memory.device}};
    arena_request(&out->memory, &out->x, a->precision, a->cols, NULL);
    arena_request(&out->memory, &out->y, a->precision, a->rows, NULL);
    TRY(arena_commit(&out->memory, error));
    device_fill(out->memory.device, out->x, 1);
    return CANTLE_OK;
}

cantle_status layout_plan_vendor(chosen_layout *layout, int algorithm, cantle_error *error)
{
    cantle_device *device = layout->memory.device;
    matrix planned = layout->product;
    planned.stored.vendor_algorithm = algorithm;
    planned.stored.vendor_plan = NULL;
    trial_vectors trial;
    cantle_status status = make_trial_vectors(layout, &trial, error);
    if (status == CANTLE_OK)
        status = matrix_finish(device, &planned, trial.x, error);
    arena_release(&trial.memory);
    TRY(status);
    matrix_release(device, &layout->product);
    layout->product = planned;
    if (planned.stored.vendor_plan)
        device->backend->vendor->describe(device->queue, planned.stored.vendor_plan, layout->reason, REASON_SIZE);
    return CANTLE_OK;
}

static cantle_status build(cantle_device *device, const matrix_source *source, spmv_choice variant,
                           cantle_type precision, chosen_layout *out, cantle_error *error)
{
    *out = (chosen_layout){.memory = {.device = device}, .reason = "asked for by name"};
    int64_t held = device->bytes_held;
    TRY(matrix_request(&out->memory, source, (matrix_format){variant, precision, false}, &out->product, error));
    if (out->memory.requests || out->memory.staging.failed)
        TRY(arena_commit(&out->memory, error));
    out->owned_bytes = device->bytes_held - held;
    return variant == SPMV_VENDOR ? layout_plan_vendor(out, 0, error) : CANTLE_OK;
}

/* Gives up after one product that takes longer than `hopeless`. */
static cantle_status time_products(const chosen_layout *layout, const trial_vectors *trial, double hopeless,
                                   double *seconds, cantle_error *error)
{
    cantle_device *device = layout->memory.device;
    recording products;
    device_begin_recording(device, &products);
    for (int k = 0; k < TIMED_PRODUCTS; k++)
        matrix_multiply(device, &layout->product, 1, trial->x, 0, trial->y);
    device_end_recording(device, &products);
    cantle_status status = cantle_device_wait(device, error);
    *seconds = INFINITY;
    for (int round = 0; round < TIMED_ROUNDS && status == CANTLE_OK && (round < 2 || *seconds < hopeless); round++) {
        double began = clock_seconds();
        device_replay(device, &products);
        status = cantle_device_wait(device, error);
        *seconds = fmin(*seconds, (clock_seconds() - began) / TIMED_PRODUCTS);
    }
    device_forget_recording(device, &products);
    return status;
}

/* A variant that the back end lacks, or has no room for, is passed over. */
static cantle_status keep_fastest(const matrix_source *source, const trial_vectors *trial, chosen_layout *best,
                                  cantle_error *error)
{
    spmv_choice first = best->product.variant;
    double least = 0, seconds = 0;
    TRY(time_products(best, trial, INFINITY, &least, error));
    for (spmv_choice variant = SPMV_SCALAR; variant <= SPMV_VENDOR; variant++) {
        chosen_layout other;
        if (variant == first)
            continue;
        bool built = build(best->memory.device, source, variant, trial->x.type, &other, NULL) == CANTLE_OK;
        cantle_status status = built ? time_products(&other, trial, 2 * least, &seconds, error) : CANTLE_OK;
        if (built && status == CANTLE_OK && seconds < least) {
            layout_release(best);
            *best = other;
            least = seconds;
        } else {
            layout_release(&other);
        }
        TRY(status);
    }
    snprintf(best->reason, REASON_SIZE, "the fastest when timed, at %.0f ns", 1e9 * least);
    return CANTLE_OK;
}

cantle_status layout_choose(cantle_device *device, const matrix_source *source, spmv_choice wanted,
                            cantle_type precision, chosen_layout *out, cantle_error *error)
{
    if (wanted != SPMV_HEURISTIC && wanted != SPMV_MEASURE)
        return build(device, source, wanted, precision, out, error);
    char reason[REASON_SIZE];
    spmv_choice variant = choose_variant(source->entries, &device->traits, !source->borrowed, reason);
    TRY(build(device, source, variant, precision, out, error));
    snprintf(out->reason, REASON_SIZE, "%s", reason);
    if (wanted == SPMV_HEURISTIC)
        return CANTLE_OK;
    trial_vectors trial;
    cantle_status status = make_trial_vectors(out, &trial, error);
    if (status == CANTLE_OK)
        status = keep_fastest(source, &trial, out, error);
    arena_release(&trial.memory);
    return status;
}

cantle_status layout_refill(chosen_layout *layout, const matrix_source *source, cantle_error *error)
{
    __attribute__((cleanup(arena_release))) arena staged = {.device = layout->memory.device};
    matrix renewed;
    matrix_format format = {layout->product.variant, layout->product.stored.precision, false};
    TRY(matrix_request(&staged, source, format, &renewed, error));
    TRY(arena_commit_over(&staged, &renewed, &layout->product, error));
    layout->product.bytes = renewed.bytes;
    return CANTLE_OK;
}

void layout_release(chosen_layout *layout)
{
    matrix_release(layout->memory.device, &layout->product);
    arena_release(&layout->memory);
}
