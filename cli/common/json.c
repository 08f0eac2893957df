#include "cli/common/json.h"

#include "cli/common/console.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

json_t *text_json(const char *text)
{
    json_t *value = text ? json_string(text) : json_null();
    if (value || !text)
        return value;
    size_t length = strlen(text);
    char *ascii = allocate(length + 1);
    for (size_t i = 0; i < length; i++)
        ascii[i] = text[i] & 0x80 ? '?' : text[i];
    value = json_string(ascii);
    free(ascii);
    return value;
}

json_t *number_json(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

/* The key is the field's name. */
#define SET(object, record, field, as_json) json_object_set_new(object, #field, as_json((record)->field))

json_t *size_json(const cantle_sparse *a)
{
    return json_pack("{sososo}", "rows", json_integer(a->rows), "cols", json_integer(a->cols), "nnz",
                     json_integer(a->nnz));
}

json_t *summary_json(const cantle_result *result)
{
    json_t *summary = json_pack("{ss}", "status", cantle_outcome_name(result->outcome));
    SET(summary, result, objective, number_json);
    SET(summary, result, dual_objective, number_json);
    SET(summary, result, primal_residual, number_json);
    SET(summary, result, dual_residual, number_json);
    SET(summary, result, gap, number_json);
    SET(summary, result, worst_row_error, number_json);
    SET(summary, result, worst_col_error, number_json);
    SET(summary, result, iterations, json_integer);
    SET(summary, result, pivots, json_integer);
    SET(summary, result, vertex, json_boolean);
    SET(summary, result, criterion, text_json);
    SET(summary, result, precision, text_json);
    SET(summary, result, backend, text_json);
    SET(summary, result, device, text_json);
    return summary;
}

static json_t *seconds_json(const cantle_profile *profile, double read_seconds)
{
    json_t *seconds = json_pack("{sf}", "read", read_seconds);
    SET(seconds, profile, startup, number_json);
    SET(seconds, profile, presolve, number_json);
    SET(seconds, profile, layout, number_json);
    SET(seconds, profile, scaling, number_json);
    SET(seconds, profile, iterate, number_json);
    SET(seconds, profile, simplex, number_json);
    SET(seconds, profile, postsolve, number_json);
    SET(seconds, profile, solve, number_json);
    return seconds;
}

static json_t *profile_json(const cantle_profile *profile)
{
    json_t *counts = json_object();
    SET(counts, profile, rows, json_integer);
    SET(counts, profile, cols, json_integer);
    SET(counts, profile, nnz, json_integer);
    SET(counts, profile, row_spmv, text_json);
    SET(counts, profile, column_spmv, text_json);
    SET(counts, profile, checks, json_integer);
    SET(counts, profile, restarts, json_integer);
    SET(counts, profile, launches, json_integer);
    SET(counts, profile, readbacks, json_integer);
    SET(counts, profile, fp32_iterations, json_integer);
    SET(counts, profile, device_bytes, json_integer);
    SET(counts, profile, iteration_bytes, json_integer);
    SET(counts, profile, ranks, json_integer);
    SET(counts, profile, exchange_bytes, json_integer);
    return counts;
}

json_t *report_json(const cantle_result *result, double read_seconds, bool with_profile)
{
    json_t *report = summary_json(result);
    json_object_set_new(report, "seconds", seconds_json(result->profile, read_seconds));
    if (with_profile)
        json_object_set_new(report, "profile", profile_json(result->profile));
    return report;
}

static json_t *device_json(const cantle_device_info *device)
{
    if (device->problem)
        return json_pack("{sssbso}", "backend", device->backend, "available", false, "problem",
                         text_json(device->problem));
    return json_pack("{sssbsisosbsbsosi}", "backend", device->backend, "available", true, "index", device->index,
                     "name", text_json(device->name), "gpu", device->is_gpu, "fp64", device->has_fp64, "memory_bytes",
                     json_integer(device->memory), "compute_units", device->compute_units);
}

json_t *devices_json(const cantle_device_list *list)
{
    json_t *devices = json_array();
    for (int i = 0; cantle_device_list_at(list, i); i++)
        json_array_append_new(devices, device_json(cantle_device_list_at(list, i)));
    return devices;
}

void print_json(json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2));
    putchar('\n');
    json_decref(value);
}
