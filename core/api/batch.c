#include <cantle/batch.h>

#include "core/base/error.h"
#include "core/base/owned.h"
#include "core/device/device.h"

#include <stdlib.h>

struct cantle_batch {
    cantle_device *device;
    recording launches;
};

cantle_status cantle_batch_begin(cantle_device *device, cantle_error *error)
{
    if (!device || device->recording)
        return FAIL(error, CANTLE_BAD_INPUT, "the device is NULL, or is recording a batch already");
    buffer scratch;
    TRY(device_scratch(device, CANTLE_FP32, &scratch, error)); /* a recording must not allocate */
    device->swaps = 0;
    device_begin_recording(device, &device->callers_recording);
    return CANTLE_OK;
}

static cantle_status keep_batch(cantle_batch recorded, cantle_batch **out, cantle_error *error)
{
    if (!recorded.launches.handle)
        return cantle_device_wait(recorded.device, error); /* which tells why */
    if (recorded.device->swaps)
        return FAIL(error, CANTLE_BAD_INPUT, "a batch must undo its swaps: record an even number of steps");
    *out = heap_copy(&recorded, sizeof recorded);
    return *out ? CANTLE_OK : OUT_OF_MEMORY(error, "a batch");
}

cantle_status cantle_batch_end(cantle_device *device, cantle_batch **out, cantle_error *error)
{
    *out = NULL;
    if (!device || !device->recording)
        return FAIL(error, CANTLE_BAD_INPUT, "the device is NULL, or is not recording a batch");
    cantle_batch recorded = {device, device->callers_recording};
    device_end_recording(device, &recorded.launches);
    cantle_status status = keep_batch(recorded, out, error);
    if (status != CANTLE_OK)
        device_forget_recording(device, &recorded.launches);
    return status;
}

cantle_status cantle_batch_run(const cantle_batch *recorded, cantle_error *error)
{
    if (!recorded)
        return FAIL(error, CANTLE_BAD_INPUT, "the batch is NULL");
    if (recorded->device->recording)
        return FAIL(error, CANTLE_BAD_INPUT, "a batch cannot be part of another");
    device_replay(recorded->device, &recorded->launches);
    return CANTLE_OK;
}

void cantle_batch_destroy(cantle_batch *recorded)
{
    if (recorded)
        device_forget_recording(recorded->device, &recorded->launches);
    free(recorded);
}
