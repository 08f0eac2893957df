/* Loading back ends, and listing and opening their devices. */
#include "core/base/error.h"
#include "core/base/module.h"
#include "core/base/owned.h"
#include "core/base/pool.h"
#include "core/device/device.h"

#include <stdlib.h>
#include <string.h>

struct cantle_device_list {
    pool memory;
    cantle_device_info *entries;
    int count;
};

static cantle_status load_backend(backend_choice choice, const backend **out, cantle_error *error)
{
    *out = &cpu_backend;
    if (choice == BACKEND_CPU)
        return CANTLE_OK;
    char title[32];
    snprintf(title, sizeof title, "%s back end", backend_name(choice));
    return module_load(backend_name(choice), title, BACKEND_SYMBOL, CANTLE_DEVICE_ERROR, (const void **)out, error);
}

static cantle_status find_devices(backend_choice choice, const backend **out, int *count, cantle_error *error)
{
    TRY(load_backend(choice, out, error));
    TRY((*out)->count(count, error));
    return *count ? CANTLE_OK : FAIL(error, CANTLE_DEVICE_ERROR, "%s finds no device", backend_name(choice));
}

/* CANTLE_NO_FP64 makes a GPU back end's device look like one without fp64, to try what its users will meet. */
static cantle_status describe_device(const backend *source, int index, device_traits *traits, cantle_error *error)
{
    TRY(source->describe(index, traits, error));
    if (source != &cpu_backend && getenv("CANTLE_NO_FP64"))
        traits->has_fp64 = false;
    return CANTLE_OK;
}

static cantle_device_info info_of(backend_choice choice, int index, const char *name, const device_traits *traits)
{
    return (cantle_device_info){
        backend_name(choice), index,        name, NULL, traits->memory, traits->compute_units, traits->is_gpu,
        traits->has_fp64,     traits->cache};
}

static void append_entry(cantle_device_list *list, cantle_device_info entry)
{
    cantle_device_info *grown = pool_resize(&list->memory, list->entries, list->count + 1, sizeof entry);
    if (!grown)
        return;
    entry.name = pool_copy(&list->memory, entry.name, (int64_t)strlen(entry.name) + 1, 1);
    if (entry.problem)
        entry.problem = pool_copy(&list->memory, entry.problem, (int64_t)strlen(entry.problem) + 1, 1);
    list->entries = grown;
    grown[list->count++] = entry;
}

static void append_problem(cantle_device_list *list, backend_choice choice, const char *problem)
{
    append_entry(list,
                 (cantle_device_info){.backend = backend_name(choice), .index = -1, .name = "", .problem = problem});
}

static cantle_status try_device(const backend *source, int index, device_traits *traits, cantle_error *error)
{
    TRY(describe_device(source, index, traits, error));
    if (!source->try_kernels)
        return CANTLE_OK;
    queue *opened = NULL;
    TRY(source->open(index, 1, &opened, error));
    cantle_status status = source->try_kernels(opened, error);
    source->close(opened);
    return status;
}

static cantle_status append_devices(cantle_device_list *list, backend_choice choice, cantle_error *error)
{
    const backend *source = NULL;
    int count = 0;
    TRY(find_devices(choice, &source, &count, error));
    for (int index = 0; index < count; index++) {
        device_traits traits;
        if (try_device(source, index, &traits, error) == CANTLE_OK)
            append_entry(list, info_of(choice, index, traits.name, &traits));
        else
            append_problem(list, choice, error->message);
    }
    return CANTLE_OK;
}

cantle_status cantle_device_list_create(cantle_device_list **out, cantle_error *error)
{
    cantle_device_list *list = calloc(1, sizeof *list);
    for (backend_choice choice = BACKEND_CPU; list && choice <= BACKEND_OPENCL; choice++) {
        cantle_error problem;
        if (append_devices(list, choice, &problem) != CANTLE_OK)
            append_problem(list, choice, problem.message);
    }
    *out = list && !list->memory.failed ? list : NULL;
    if (*out)
        return CANTLE_OK;
    cantle_device_list_destroy(list);
    return OUT_OF_MEMORY(error, "a list of devices");
}

const cantle_device_info *cantle_device_list_at(const cantle_device_list *list, int index)
{
    return index >= 0 && index < list->count ? &list->entries[index] : NULL;
}

void cantle_device_list_destroy(cantle_device_list *list)
{
    if (list)
        pool_release(&list->memory);
    free(list);
}

/* Counts through the GPUs, round and round, and stops at number `turn`. The first device stands in if there is none. */
static int device_in_turn(const backend *source, int count, int turn)
{
    device_traits traits;
    for (int k = 0, passed = 0; k < count || passed; k++)
        if (describe_device(source, k % count, &traits, NULL) == CANTLE_OK && traits.is_gpu && passed++ == turn)
            return k % count;
    return turn % count;
}

/* The device that the options name, or else the one whose turn it is on this host: a GPU, if there is any. */
static cantle_status choose_device(backend_choice choice, int64_t wanted, int turn, cantle_device *device,
                                   cantle_error *error)
{
    int count = 0, index = (int)wanted;
    TRY(find_devices(choice, &device->backend, &count, error));
    if (wanted >= count)
        return FAIL(error, CANTLE_DEVICE_ERROR, "%s has no device %d; its last is %d", backend_name(choice), index,
                    count - 1);
    if (index < 0)
        index = count > 1 ? device_in_turn(device->backend, count, turn) : 0;
    TRY(describe_device(device->backend, index, &device->traits, error));
    device->info = info_of(choice, index, device->traits.name, &device->traits);
    return CANTLE_OK;
}

static cantle_status open_device(backend_choice choice, const cantle_options *options, bool only_gpu,
                                 cantle_device **out, cantle_error *error)
{
    *out = NULL;
    OWNED(cantle_device) device = NEW(cantle_device, .threads = options_rank_threads(options));
    if (!device)
        return OUT_OF_MEMORY(error, "a device");
    TRY(choose_device(choice, options->device, options->host_rank, device, error));
    if (only_gpu && !device->traits.is_gpu)
        return CANTLE_DEVICE_ERROR;
    TRY(device->backend->open(device->info.index, device->threads, &device->queue, error));
    *out = HAND_OVER(device);
    return CANTLE_OK;
}

void device_open_gpu(const cantle_options *options, cantle_device **out)
{
    *out = NULL;
    for (backend_choice choice = BACKEND_CUDA; !*out && choice <= BACKEND_OPENCL; choice++)
        (void)open_device(choice, options, true, out, NULL);
}

cantle_status cantle_device_open(const cantle_options *options, cantle_device **out, cantle_error *error)
{
    cantle_options settings = options_or_defaults(options);
    if (settings.backend != BACKEND_AUTO)
        return open_device(settings.backend, &settings, false, out, error);
    device_open_gpu(&settings, out);
    return *out ? CANTLE_OK : open_device(BACKEND_CPU, &settings, false, out, error);
}

cantle_status cantle_device_attach(const cantle_options *options, void *native_queue, cantle_device **out,
                                   cantle_error *error)
{
    *out = NULL;
    cantle_options settings = options_or_defaults(options);
    if (settings.backend == BACKEND_AUTO || settings.backend == BACKEND_CPU)
        return FAIL(error, CANTLE_BAD_INPUT, "set the option backend to that of the queue: cuda, hip or opencl");
    OWNED(cantle_device) device = NEW(cantle_device, .threads = options_threads(&settings));
    if (!device)
        return OUT_OF_MEMORY(error, "a device");
    int index = (int)settings.device;
    TRY(load_backend(settings.backend, &device->backend, error));
    TRY(device->backend->attach(native_queue, &index, &device->queue, error));
    TRY(choose_device(settings.backend, index, 0, device, error));
    *out = HAND_OVER(device);
    return CANTLE_OK;
}

void *cantle_device_queue(const cantle_device *device)
{
    return device->backend->native ? device->backend->native(device->queue) : NULL;
}

const cantle_device_info *cantle_device_describe(const cantle_device *device)
{
    return &device->info;
}

void cantle_device_close(cantle_device *device)
{
    if (!device)
        return;
    if (device->recording) {
        device_end_recording(device, &device->callers_recording);
        device_forget_recording(device, &device->callers_recording);
    }
    if (device->scratch)
        device->backend->memory.release(device->queue, device->scratch);
    if (device->queue)
        device->backend->close(device->queue);
    free(device);
}
