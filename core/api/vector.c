/* Making vectors, and moving their elements from and to the host. */
#include "core/api/handles.h"
#include "core/base/error.h"
#include "core/base/owned.h"

#include <inttypes.h>
#include <stdlib.h>

static const int64_t MAX_ELEMENTS = INT64_MAX / 64; /* so that no count of bytes overflows */

static const char *type_name(cantle_type type)
{
    return type == CANTLE_FP64 ? "fp64" : "fp32";
}

cantle_status vector_check(const cantle_vector *vector, const char *role, const cantle_device *device, cantle_type type,
                           int64_t size, cantle_error *error)
{
    if (!vector)
        return FAIL(error, CANTLE_BAD_INPUT, "%s is NULL", role);
    if (vector->device != device)
        return FAIL(error, CANTLE_BAD_INPUT, "%s belongs to another device handle", role);
    if (vector->elements.type != type)
        return FAIL(error, CANTLE_BAD_INPUT, "%s must be %s, not %s", role, type_name(type),
                    type_name(vector->elements.type));
    if (vector->elements.count != size)
        return FAIL(error, CANTLE_BAD_INPUT, "%s must have %" PRId64 " elements, not %" PRId64, role, size,
                    vector->elements.count);
    return CANTLE_OK;
}

bool buffers_overlap(const cantle_device *device, buffer a, buffer b)
{
    if (!a.count || !b.count || (device->backend->opaque_blocks && a.block != b.block))
        return false;
    uintptr_t a_first = (uintptr_t)a.block + a.offset, b_first = (uintptr_t)b.block + b.offset;
    return a_first < b_first + buffer_bytes(b) && b_first < a_first + buffer_bytes(a);
}

static cantle_status check_real(cantle_type type, cantle_error *error)
{
    if (type != CANTLE_FP64 && type != CANTLE_FP32)
        return FAIL(error, CANTLE_BAD_INPUT, "the type must be CANTLE_FP64 or CANTLE_FP32");
    return CANTLE_OK;
}

static cantle_status new_handle(cantle_device *device, buffer elements, cantle_vector **out, cantle_error *error)
{
    if (!device)
        return FAIL(error, CANTLE_BAD_INPUT, "the device is NULL");
    TRY(check_real(elements.type, error));
    if (elements.type == CANTLE_FP64)
        TRY(device_precision(device, PRECISION_FP64, &elements.type, error));
    if (elements.count < 0 || elements.count > MAX_ELEMENTS)
        return FAIL(error, CANTLE_BAD_INPUT, "a vector cannot have %" PRId64 " elements", elements.count);
    *out = NEW(cantle_vector, device, elements, {.device = device});
    return *out ? CANTLE_OK : OUT_OF_MEMORY(error, "a vector");
}

cantle_status cantle_vector_create(cantle_device *device, cantle_type type, int64_t size, cantle_vector **out,
                                   cantle_error *error)
{
    OWNED(cantle_vector) vector = *out = NULL;
    TRY(new_handle(device, (buffer){.count = size, .type = type}, &vector, error));
    arena_request(&vector->memory, &vector->elements, type, size, NULL);
    TRY(arena_commit(&vector->memory, error));
    device_fill(device, vector->elements, 0);
    TRY(cantle_device_wait(device, error));
    *out = HAND_OVER(vector);
    return CANTLE_OK;
}

cantle_status cantle_vector_wrap(cantle_device *device, cantle_type type, int64_t size, void *memory, int64_t offset,
                                 cantle_vector **out, cantle_error *error)
{
    *out = NULL;
    if (!memory && size > 0)
        return FAIL(error, CANTLE_BAD_INPUT, "the memory to wrap is NULL");
    if (offset < 0 || ((uintptr_t)memory + offset) % type_size(type))
        return FAIL(error, CANTLE_BAD_INPUT, "the memory to wrap must be aligned for its type, at an offset from 0 on");
    return new_handle(device, (buffer){memory, offset, size, type}, out, error);
}

void cantle_vector_destroy(cantle_vector *vector)
{
    if (vector)
        arena_release(&vector->memory);
    free(vector);
}

int64_t cantle_vector_size(const cantle_vector *vector)
{
    return vector->elements.count;
}

cantle_type cantle_vector_type(const cantle_vector *vector)
{
    return vector->elements.type;
}

void *cantle_vector_memory(const cantle_vector *vector, int64_t *offset)
{
    bool opaque = vector->device->backend->opaque_blocks;
    if (offset)
        *offset = opaque ? vector->elements.offset : 0;
    return opaque ? vector->elements.block : buffer_address(vector->elements);
}

static cantle_status check_transfer(const cantle_vector *vector, const void *values, cantle_type type,
                                    cantle_error *error)
{
    if (!vector || (!values && vector->elements.count))
        return FAIL(error, CANTLE_BAD_INPUT, "the vector or the host's array is NULL");
    TRY(check_real(type, error));
    return device_may_wait(vector->device, error);
}

cantle_status cantle_vector_upload(cantle_vector *vector, const void *values, cantle_type type, cantle_error *error)
{
    TRY(check_transfer(vector, values, type, error));
    buffer to = vector->elements;
    if (type == to.type) {
        device_upload(vector->device, values, to);
    } else if (type == CANTLE_FP64) {
        device_write(vector->device, values, NULL, to);
    } else {
        SCRATCH_POOL(scratch);
        double *widened = POOL_ARRAY(&scratch, double, to.count);
        if (!widened)
            return OUT_OF_MEMORY(error, "an upload");
        for (int64_t k = 0; k < to.count; k++)
            widened[k] = ((const float *)values)[k];
        device_upload(vector->device, widened, to);
    }
    return cantle_device_wait(vector->device, error);
}

cantle_status cantle_vector_download(const cantle_vector *vector, void *values, cantle_type type, cantle_error *error)
{
    TRY(check_transfer(vector, values, type, error));
    buffer from = vector->elements;
    if (type == from.type)
        return device_download(vector->device, from, values, error);
    if (type == CANTLE_FP64)
        return device_read(vector->device, from, NULL, values, error);
    SCRATCH_POOL(scratch);
    double *wide = POOL_ARRAY(&scratch, double, from.count);
    cantle_status status =
        wide ? device_download(vector->device, from, wide, error) : OUT_OF_MEMORY(error, "a download");
    for (int64_t k = 0; status == CANTLE_OK && k < from.count; k++)
        ((float *)values)[k] = (float)wide[k];
    return status;
}
