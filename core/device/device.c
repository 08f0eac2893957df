#include "core/device/device.h"

#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/base/pool.h"

/* Calls the back end unless an earlier call failed. */
#define QUEUE_CALL(device, function, ...) \
    ((device)->failure.status == CANTLE_OK \
         ? (void)(device)->backend->function((device)->queue, __VA_ARGS__, &(device)->failure) \
         : (void)0)

static cantle_status take_failure(cantle_device *device, cantle_error *error)
{
    cantle_status status = device->failure.status;
    if (status != CANTLE_OK && error)
        *error = device->failure;
    device->failure.status = CANTLE_OK;
    return status;
}

cantle_status device_may_wait(const cantle_device *device, cantle_error *error)
{
    if (device->recording)
        return FAIL(error, CANTLE_BAD_INPUT, "this call waits for the device, so it cannot be part of a batch");
    return CANTLE_OK;
}

cantle_status device_scratch(cantle_device *device, cantle_type precision, buffer *out, cantle_error *error)
{
    void *block = device->scratch;
    if (!block)
        TRY(device->backend->memory.allocate(device->queue, TOTALS_SCRATCH_SIZE * type_size(CANTLE_FP64), &block,
                                             error));
    device->scratch = block;
    *out = (buffer){block, 0, TOTALS_SCRATCH_SIZE, precision};
    return CANTLE_OK;
}

cantle_status cantle_device_wait(cantle_device *device, cantle_error *error)
{
    TRY(device_may_wait(device, error));
    device->backend->memory.wait(device->queue, device->failure.status == CANTLE_OK ? &device->failure : NULL);
    return take_failure(device, error);
}

cantle_status device_precision(const cantle_device *device, precision_choice choice, cantle_type *out,
                               cantle_error *error)
{
    if (choice == PRECISION_FP64 && !device->traits.has_fp64)
        return FAIL(error, CANTLE_UNSUPPORTED, "%s has no fp64", device->traits.name);
    bool fp64 = choice == PRECISION_FP64 || (choice == PRECISION_AUTO && device->traits.has_fp64);
    *out = fp64 ? CANTLE_FP64 : CANTLE_FP32;
    return CANTLE_OK;
}

void device_upload(cantle_device *device, const void *from, buffer to)
{
    if (to.count)
        QUEUE_CALL(device, memory.upload, from, to);
}

cantle_status device_download(cantle_device *device, buffer from, void *to, cantle_error *error)
{
    TRY(device_may_wait(device, error));
    device->readbacks++;
    if (from.count)
        QUEUE_CALL(device, memory.download, from, to);
    return take_failure(device, error);
}

void device_write(cantle_device *device, const double *from, const int32_t *order, buffer to)
{
    if (to.type == CANTLE_FP64 && !order) {
        device_upload(device, from, to);
        return;
    }
    SCRATCH_POOL(scratch);
    void *staged = pool_take(&scratch, to.count, (size_t)type_size(to.type));
    if (!staged) {
        (void)OUT_OF_MEMORY(&device->failure, "an upload");
        return;
    }
#pragma omp parallel for num_threads(threads_for(to.count, device->threads))
    for (int64_t k = 0; k < to.count; k++) {
        double value = from[order ? order[k] : k];
        if (to.type == CANTLE_FP64)
            ((double *)staged)[k] = value;
        else
            ((float *)staged)[k] = (float)value;
    }
    device_upload(device, staged, to);
}

cantle_status device_read(cantle_device *device, buffer from, const int32_t *order, double *to, cantle_error *error)
{
    if (from.type == CANTLE_FP64 && !order)
        return device_download(device, from, to, error);
    SCRATCH_POOL(scratch);
    void *staged = pool_take(&scratch, from.count, (size_t)type_size(from.type));
    if (!staged)
        return OUT_OF_MEMORY(error, "a download");
    TRY(device_download(device, from, staged, error));
#pragma omp parallel for num_threads(threads_for(from.count, device->threads))
    for (int64_t k = 0; k < from.count; k++)
        to[order ? order[k] : k] = from.type == CANTLE_FP64 ? ((double *)staged)[k] : ((float *)staged)[k];
    return CANTLE_OK;
}

void device_spmv(cantle_device *device, const device_matrix *a, double alpha, buffer x, double beta, buffer y)
{
    device->launches++;
    QUEUE_CALL(device, core->spmv, a, x, &(scale_add_args){y, alpha, beta});
}

void device_vendor_multiply(cantle_device *device, void *plan, buffer x, const scale_add_args *into)
{
    device->launches++;
    QUEUE_CALL(device, vendor->multiply, plan, x, into);
}

void device_axpby_clamp(cantle_device *device, const axpby_clamp_args *args)
{
    device->launches++;
    QUEUE_CALL(device, core->axpby_clamp, args);
}

void device_reduce(cantle_device *device, const reduction *list, int count, buffer scratch, buffer results)
{
    device->launches += 2 * (int64_t)count;
    QUEUE_CALL(device, core->reduce, list, count, scratch, results);
}

void device_copy(cantle_device *device, buffer from, buffer to)
{
    device->launches++;
    QUEUE_CALL(device, core->copy, from, to);
}

void device_swap(cantle_device *device, buffer *a, buffer *b)
{
    device->backend->core->swap(a, b);
}

void device_fill(cantle_device *device, buffer to, double value)
{
    device_map(device, to, OP(fill, to, value));
}

void device_fused(cantle_device *device, const device_matrix *a, buffer x, op_call op, bool early)
{
    device_matrix walked = *a;
    if (a->vendor_plan && op.id != OP_fold_rows) {
        device_spmv(device, a, 1, x, 0, a->arrays.partial);
        walked.walk = WALK_PARTIALS;
        walked.arrays.log_lanes = 0;
        early = false;
    }
    device->launches += a->pieces && !device->queue->last_piece_finishes ? 2 : 1;
    QUEUE_CALL(device, fused, &walked, x, &(operation){op, a->precision, early});
}

void device_fold(cantle_device *device, const device_matrix *a, int fold, buffer x, buffer y)
{
    device_fused(device, a, x, OP(fold_rows, y, fold), false);
}

void device_map(cantle_device *device, buffer like, op_call op)
{
    device->launches++;
    QUEUE_CALL(device, launch, &(span_args){.count = like.count}, &(operation){op, like.type, false});
}

void device_map_totals(cantle_device *device, int64_t count, op_call op, int sums, buffer scratch, buffer totals)
{
    device->launches += 2;
    span_args span = {.partial = scratch, .totals = totals, .count = count, .sums = sums};
    QUEUE_CALL(device, launch, &span, &(operation){op, totals.type, false});
}

void device_phased(cantle_device *device, int64_t groups, int64_t work, const operation *op)
{
    if (!groups)
        return;
    device->launches++;
    QUEUE_CALL(device, launch, &(span_args){.count = work, .groups = groups}, op);
}

/* While recording, the handle is a mark that the back end has begun, and `launches` the count before. */
void device_begin_recording(cantle_device *device, recording *recorded)
{
    bool begun = device->failure.status == CANTLE_OK &&
                 device->backend->recording.begin(device->queue, &device->failure) == CANTLE_OK;
    device->recording = true;
    *recorded = (recording){begun ? device : NULL, device->launches};
}

void device_end_recording(cantle_device *device, recording *recorded)
{
    bool begun = recorded->handle != NULL;
    device->recording = false;
    *recorded = (recording){NULL, device->launches - recorded->launches};
    device->launches -= recorded->launches;
    if (begun)
        device->backend->recording.end(device->queue, &recorded->handle,
                                       device->failure.status == CANTLE_OK ? &device->failure : NULL);
    if (device->failure.status != CANTLE_OK)
        device_forget_recording(device, recorded);
}

void device_replay(cantle_device *device, const recording *recorded)
{
    device->launches += recorded->launches;
    if (recorded->handle)
        QUEUE_CALL(device, recording.replay, recorded->handle);
}

void device_forget_recording(cantle_device *device, recording *recorded)
{
    if (recorded->handle)
        device->backend->recording.forget(device->queue, recorded->handle);
    *recorded = (recording){0};
}
