#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/base/parallel.h"
#include "core/ordering/ordering.h"
#include "solver/linear/host_setup.h"
#include "solver/linear/slots.h"
#include <cantle/triangular.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_COLUMNS = 1 << 24,
    STAGES_WORTH_RECORDING = 4,
    WIDEST_SLICE = 128 /* of a CPU's thread: its recent rows should stay in the cache */
};

/* A recording or a vendor's plan holds addresses, so it serves only while no memory has been given back. */
typedef struct {
    buffer b, x;
    int64_t columns, releases;
} operands;

struct cantle_triangular {
    cantle_device *device;
    cantle_triangular_info info;
    bool upper, unit;
    schedule_choice schedule;
    pool host;
    csr pattern; /* each row ends with its diagonal */
    slot_list packed;
    arena memory;
    buffer start, index, slots, weights;
    vendor_system vendor;
    operands last;
    recording recording;
    void *vendor_plan;
};

static cantle_status copy_row(const cantle_triangular *t, const csr *a, int32_t row, csr *out, cantle_error *error)
{
    int64_t end = out->start[row], diagonal = find_entry(a, row, row);
    if (!t->unit && (diagonal < 0 || a->value[diagonal] == 0))
        return FAIL(error, CANTLE_BAD_INPUT, "the diagonal of row %d (counting from 0) is %s", row,
                    diagonal < 0 ? "missing" : "zero");
    for (int64_t k = a->start[row]; k < a->start[row + 1]; k++) {
        if (t->upper ? a->index[k] <= row : a->index[k] >= row)
            continue;
        out->index[end] = a->index[k];
        out->value[end++] = a->value[k];
    }
    out->index[end] = row;
    out->value[end] = t->unit ? 1 : a->value[diagonal];
    out->start[row + 1] = end + 1;
    return CANTLE_OK;
}

/* Turns a row's entries into the weights of solver/linear/kernels/triangular.h. */
static cantle_status weigh_row(const cantle_triangular *t, csr *triangle, int32_t row, cantle_error *error)
{
    int64_t last = triangle->start[row + 1] - 1;
    double diagonal = triangle->value[last];
    TRY(check_range(diagonal, t->info.precision, row, error));
    for (int64_t k = triangle->start[row]; k <= last; k++) {
        triangle->value[k] = (k == last ? 1 : -triangle->value[k]) / diagonal;
        TRY(check_range(triangle->value[k], t->info.precision, row, error));
    }
    return CANTLE_OK;
}

static cantle_status import_triangle(const cantle_triangular *t, const cantle_sparse *arrays, pool *scratch, csr *out,
                                     cantle_error *error)
{
    csr a;
    TRY(import_square(arrays, t->device->threads, scratch, &a, error));
    if (!csr_allocate(scratch, a.rows, a.rows, csr_nnz(&a) + a.rows, out))
        return OUT_OF_MEMORY(error, "a triangle");
    for (int32_t row = 0; row < a.rows; row++) {
        TRY(copy_row(t, &a, row, out, error));
        if (t->schedule != SCHEDULE_VENDOR)
            TRY(weigh_row(t, out, row, error));
    }
    return CANTLE_OK;
}

static cantle_status upload_weights(cantle_triangular *t, const double *entries, pool *scratch, cantle_error *error)
{
    const int64_t *origins = t->packed.origins;
    double *weights = origins ? POOL_ARRAY(scratch, double, t->weights.count) : NULL;
    if (origins && !weights)
        return OUT_OF_MEMORY(error, "a triangle");
    int64_t count = origins ? t->weights.count : 0;
#pragma omp parallel for num_threads(threads_for(count, t->device->threads))
    for (int64_t k = 0; k < count; k++)
        weights[k] = origins[k] >= 0 ? entries[origins[k]] : origins[k] == ORIGIN_ONE;
    device_write(t->device, origins ? weights : entries, NULL, t->weights);
    return cantle_device_wait(t->device, error);
}

static cantle_status request_layout(cantle_triangular *t, const row_groups *levels, cantle_error *error)
{
    int64_t weights = t->info.nnz;
    t->info.stages = 1;
    if (t->schedule == SCHEDULE_VENDOR) {
        TRY(request_vendor_pattern(&t->memory, &t->pattern, &t->vendor, error));
    } else if (t->schedule == SCHEDULE_ROWS) {
        arena_request(&t->memory, &t->start, CANTLE_INT64, t->info.rows + 1, t->pattern.start);
        arena_request(&t->memory, &t->index, CANTLE_INT32, t->info.nnz, t->pattern.index);
    } else {
        if (!pack_slots(&t->pattern, levels, t->schedule, &t->host, &t->packed))
            return OUT_OF_MEMORY(error, "a triangle's analysis");
        arena_request(&t->memory, &t->slots, CANTLE_INT32,
                      t->packed.count * (int64_t)(sizeof(solve_slot) / sizeof(int32_t)), t->packed.slots);
        weights = t->packed.count * SLOT_WEIGHTS;
        t->info.stages = t->packed.stage_count;
    }
    arena_request(&t->memory, &t->weights, t->info.precision, weights, NULL);
    return CANTLE_OK;
}

static cantle_status analyse(cantle_triangular *t, const cantle_sparse *arrays, const cantle_options *options,
                             cantle_error *error)
{
    SCRATCH_POOL(scratch);
    TRY(device_precision(t->device, options->precision, &t->info.precision, error));
    TRY(choose_schedule(t->device, options->schedule, &t->schedule, error));
    csr triangle;
    TRY(import_triangle(t, arrays, &scratch, &triangle, error));
    int32_t rows = triangle.rows;
    t->pattern = (csr){rows, rows, pool_copy(&t->host, triangle.start, (int64_t)rows + 1, sizeof(int64_t)),
                       pool_copy(&t->host, triangle.index, csr_nnz(&triangle), sizeof(int32_t)), NULL};
    row_groups levels;
    if (t->host.failed || !find_levels(&triangle, t->upper, &scratch, &levels))
        return OUT_OF_MEMORY(error, "a triangle's analysis");
    t->info = (cantle_triangular_info){
        rows, csr_nnz(&triangle), t->info.precision, schedule_name(t->schedule), levels.count, 0};
    TRY(request_layout(t, &levels, error));
    TRY(arena_commit(&t->memory, error));
    pool_drop(&t->host, t->packed.slots);
    t->packed.slots = NULL;
    return upload_weights(t, triangle.value, &scratch, error);
}

cantle_status cantle_triangular_create(cantle_device *device, const cantle_sparse *arrays, cantle_triangle triangle,
                                       cantle_diagonal diagonal, const cantle_options *options, cantle_triangular **out,
                                       cantle_error *error)
{
    *out = NULL;
    if (!device)
        return FAIL(error, CANTLE_BAD_INPUT, "the device is NULL");
    if ((unsigned)triangle > CANTLE_UPPER || (unsigned)diagonal > CANTLE_UNIT_DIAGONAL)
        return FAIL(error, CANTLE_BAD_INPUT, "there is no such triangle or kind of diagonal");
    OWNED(cantle_triangular) t = NEW(cantle_triangular, .device = device, .memory = {.device = device});
    if (!t)
        return OUT_OF_MEMORY(error, "a triangle");
    t->upper = triangle == CANTLE_UPPER;
    t->unit = diagonal == CANTLE_UNIT_DIAGONAL;
    cantle_options settings = options_or_defaults(options);
    TRY(analyse(t, arrays, &settings, error));
    *out = HAND_OVER(t);
    return CANTLE_OK;
}

static void forget_operands(cantle_triangular *t)
{
    device_forget_recording(t->device, &t->recording);
    forget_vendor(t->device, &t->vendor_plan);
}

void cantle_triangular_destroy(cantle_triangular *t)
{
    if (!t)
        return;
    forget_operands(t);
    arena_release(&t->memory);
    pool_release(&t->host);
    free(t);
}

cantle_status cantle_triangular_set_values(cantle_triangular *t, const cantle_sparse *arrays, cantle_error *error)
{
    if (!t)
        return FAIL(error, CANTLE_BAD_INPUT, "the triangular matrix is NULL");
    SCRATCH_POOL(scratch);
    csr triangle;
    const csr *old = &t->pattern;
    TRY(device_may_wait(t->device, error));
    TRY(import_triangle(t, arrays, &scratch, &triangle, error));
    if (triangle.rows != old->rows)
        return FAIL(error, CANTLE_BAD_INPUT, "the new values have %d rows, not %d", triangle.rows, old->rows);
    for (int32_t row = 0; row < old->rows; row++)
        if (triangle.start[row + 1] != old->start[row + 1] ||
            memcmp(triangle.index + old->start[row], old->index + old->start[row],
                   (size_t)csr_length(old, row) * sizeof *old->index) != 0)
            return FAIL(error, CANTLE_BAD_INPUT, "the new values have another pattern in row %d (counting from 0)",
                        row);
    forget_vendor(t->device, &t->vendor_plan);
    return upload_weights(t, triangle.value, &scratch, error);
}

const cantle_triangular_info *cantle_triangular_describe(const cantle_triangular *t)
{
    return &t->info;
}

static void queue_solve(const void *subject)
{
    const cantle_triangular *t = subject;
    const operands *on = &t->last;
    if (t->schedule != SCHEDULE_ROWS) {
        queue_slots(t->device, &t->packed,
                    (solve_tiles_args){t->slots, t->weights, on->b, on->x, .columns = on->columns});
        return;
    }
    int64_t width = min_int(divide_up(on->columns, (int64_t)t->device->threads * 8) * 8, WIDEST_SLICE);
    solve_rows_args args = {t->start, t->index, t->weights, on->b, on->x, t->info.rows, t->upper, on->columns, width};
    device_phased(t->device, divide_up(on->columns, width), on->columns > width ? t->info.nnz * on->columns : 0,
                  &(operation){OP_WITH(solve_rows, &args), t->info.precision, true});
}

static cantle_status solve_by_vendor(cantle_triangular *t, cantle_error *error)
{
    cantle_device *device = t->device;
    t->vendor.kind = t->upper ? VENDOR_UPPER : VENDOR_LOWER;
    t->vendor.values = t->weights;
    t->vendor.columns = t->last.columns;
    t->vendor.b = t->last.b;
    t->vendor.x = t->last.x;
    TRY(device_may_wait(device, error));
    if (!t->vendor_plan)
        TRY(device->backend->solves->plan(device->queue, &t->vendor, &t->vendor_plan, error));
    queue_vendor(device, device->backend->solves->solve, t->vendor_plan);
    return CANTLE_OK;
}

cantle_status cantle_triangular_solve(cantle_triangular *t, int64_t columns, const cantle_vector *b, cantle_vector *x,
                                      cantle_error *error)
{
    if (!t)
        return FAIL(error, CANTLE_BAD_INPUT, "the triangular matrix is NULL");
    if (columns < 0 || columns > MAX_COLUMNS)
        return FAIL(error, CANTLE_BAD_INPUT, "a solve takes 0 to %d columns, not %" PRId64, MAX_COLUMNS, columns);
    TRY(check_in_place(b, "b", x, "x", t->device, t->info.precision, t->info.rows * columns, error));
    if (!x->elements.count)
        return CANTLE_OK;
    if (t->device->recording && t->schedule != SCHEDULE_VENDOR) { /* forgetting a recording would wait */
        cantle_triangular once = *t;
        once.last = (operands){b->elements, x->elements, columns, 0};
        queue_solve(&once);
        return CANTLE_OK;
    }
    bool repeats = same_buffer(b->elements, t->last.b) && same_buffer(x->elements, t->last.x) &&
                   t->last.releases == t->device->releases;
    if (!repeats)
        forget_operands(t);
    t->last = (operands){b->elements, x->elements, columns, t->device->releases};
    if (t->schedule == SCHEDULE_VENDOR)
        return solve_by_vendor(t, error);
    if (repeats && t->info.stages >= STAGES_WORTH_RECORDING)
        replay_or_record(t->device, &t->recording, queue_solve, t);
    else
        queue_solve(t);
    return CANTLE_OK;
}
