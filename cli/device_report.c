#include "cli/device_report.h"

#include "bench/covering.h"
#include "bench/stopwatch.h"
#include "cli/common/console.h"
#include "cli/common/files.h"
#include "cli/common/json.h"
#include "core/base/owned.h"

#include <math.h>
#include <sys/utsname.h>

/* From an LP that is bound by launches to one that is bound by memory. */
static const int64_t solve_nonzeros[] = {400000, 4000000, 16000000};
#define SOLVE_SECONDS 5.0
#define GROWTH_MARGIN 4 /* the next LP is at least this much slower */

static void write_json(FILE *stream, const void *value)
{
    json_dumpf(value, stream, JSON_INDENT(2));
    fputc('\n', stream);
}

cantle_status save_report(const json_t *report, cantle_error *error)
{
    return replace_file(DEVICE_REPORT_FILE, write_json, report, error);
}

cantle_status report_machine(json_t *report, cantle_error *error)
{
    struct utsname system = {0};
    uname(&system);
    json_object_set_new(report, "system",
                        json_pack("{sososo}", "name", text_json(system.sysname), "release", text_json(system.release),
                                  "processor", text_json(system.machine)));
    TRY(save_report(report, error));
    cantle_device_list *list = NULL;
    TRY(cantle_device_list_create(&list, error));
    json_object_set_new(report, "devices", devices_json(list));
    cantle_device_list_destroy(list);
    return save_report(report, error);
}

static json_t *failure_json(invocation *call, const cantle_error *failure)
{
    raise_exit_status(call, EXIT_DEVICE_FAILURE);
    if (!call->json)
        printf("failed: %s\n", failure->message);
    return json_pack("{so}", "problem", text_json(failure->message));
}

static json_t *measure_copy(invocation *call)
{
    stopwatch watch;
    cantle_error failure;
    cantle_status status = stopwatch_open(call, &watch, &failure);
    double rate = watch.copy_rate;
    stopwatch_close(&watch);
    if (status != CANTLE_OK)
        return failure_json(call, &failure);
    if (!call->json)
        printf("A large copy moves %.1f GB/s\n", rate / 1e9);
    return json_pack("{so}", "bytes_a_second", number_json(rate));
}

/* *seconds is infinite after a failure. */
static json_t *measure_solve(invocation *call, int64_t nonzeros, double *seconds)
{
    OWNED(cantle_model) model = NULL;
    OWNED(cantle_result) result = NULL;
    cantle_error failure;
    cantle_status status = make_covering(nonzeros / COLUMN_ENTRIES, &model, &failure);
    if (status == CANTLE_OK)
        status = cantle_solve(model, call->options, &result, &failure);
    *seconds = status == CANTLE_OK ? result->profile->solve : INFINITY;
    if (status != CANTLE_OK)
        return failure_json(call, &failure);
    if (!call->json)
        printf("An LP of %lld nonzeros in %s: %s after %lld iterations and %.3f s\n", (long long)nonzeros,
               result->precision, cantle_outcome_name(result->outcome), (long long)result->iterations, *seconds);
    return report_json(result, 0, true);
}

/* The smallest LP is solved twice, since the first solve may build kernels. */
static cantle_status add_solves(invocation *call, const char *precision, json_t *report, cantle_error *error)
{
    TRY(cantle_options_set(call->options, "precision", precision, error));
    json_t *runs = json_object_get(report, "solves");
    double seconds = 0;
    json_array_append_new(runs, measure_solve(call, solve_nonzeros[0], &seconds));
    for (size_t k = 0; k < sizeof solve_nonzeros / sizeof *solve_nonzeros; k++) {
        if (isinf(seconds) || (k && GROWTH_MARGIN * seconds > SOLVE_SECONDS))
            break;
        json_array_append_new(runs, measure_solve(call, solve_nonzeros[k], &seconds));
        TRY(save_report(report, error));
    }
    return save_report(report, error);
}

cantle_status report_speed(invocation *call, const cantle_device_info *device, json_t *report, cantle_error *error)
{
    TRY(cantle_options_set(call->options, "backend", device->backend, error));
    TRY(cantle_options_set_number(call->options, "device", device->index, error));
    TRY(cantle_options_set_number(call->options, "time-limit", SOLVE_SECONDS, error));
    TRY(cantle_options_set(call->options, "vertex", "off", error));
    json_object_set_new(report, "copy", measure_copy(call));
    json_object_set_new(report, "solves", json_array());
    TRY(save_report(report, error));
    const char *named = flag_value(call, "precision");
    if (!named && device->has_fp64)
        TRY(add_solves(call, "fp64", report, error));
    return add_solves(call, named ? named : "mixed", report, error);
}
