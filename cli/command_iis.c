#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/files.h"
#include "cli/common/json.h"
#include "cli/common/signals.h"
#include "cli/outputs.h"
#include "core/base/owned.h"

#include <inttypes.h>

typedef struct {
    const char *kind;
    int64_t count;
    const uint8_t *sides;
    const char *const *names;
    const double *lower, *upper;
} bounded_lines;

static json_t *members_json(const bounded_lines *lines)
{
    json_t *list = json_array();
    for (int64_t k = 0; k < lines->count; k++)
        if (lines->sides[k])
            json_array_append_new(list,
                                  json_pack("{sososs}", "index", json_integer(k), "name", text_json(lines->names[k]),
                                            "side", cantle_side_name(lines->sides[k])));
    return list;
}

static void print_members(const bounded_lines *lines)
{
    for (int64_t k = 0; k < lines->count; k++) {
        if (lines->sides[k] & CANTLE_SIDE_LOWER)
            printf("  %s %s >= %.15g\n", lines->kind, lines->names[k], lines->lower[k] + 0.0);
        if (lines->sides[k] & CANTLE_SIDE_UPPER)
            printf("  %s %s <= %.15g\n", lines->kind, lines->names[k], lines->upper[k] + 0.0);
    }
}

static void print_report(const invocation *call, const cantle_lp *lp, const cantle_iis *iis, const char *problem)
{
    bounded_lines rows = {"row", iis->rows, iis->row_sides, lp->row_names, lp->row_lower, lp->row_upper};
    bounded_lines cols = {"column", iis->cols, iis->col_sides, lp->col_names, lp->col_lower, lp->col_upper};
    const char *status = iis->outcome == CANTLE_OPTIMAL ? "feasible" : cantle_outcome_name(iis->outcome);
    if (call->json) {
        json_t *report = json_pack("{sssososososs}", "status", status, "rows", members_json(&rows), "columns",
                                   members_json(&cols), "iterations", json_integer(iis->iterations), "pivots",
                                   json_integer(iis->pivots), "backend", iis->backend);
        if (problem)
            json_object_set_new(report, "error", text_json(problem));
        print_json(report);
        return;
    }
    printf("%s%s\n", status, iis->model ? ": these cannot all hold, but without any one of them the rest can" : "");
    print_members(&rows);
    print_members(&cols);
}

/* The subsystem is reported even if its file cannot be written. */
static void deliver(invocation *call, const cantle_model *model, const cantle_iis *iis)
{
    const char *path = flag_value(call, "output");
    cantle_error error = {0};
    call->exit_status = is_proven(iis->outcome) ? EXIT_PROVEN : EXIT_UNPROVEN;
    if (path && !iis->model)
        print_warning("there is no subsystem to write");
    else if (path && cantle_model_write(iis->model, path, call->options, &error) != CANTLE_OK)
        report_error(call, &error);
    print_report(call, cantle_model_view(model), iis, error.status == CANTLE_OK ? NULL : error.message);
}

static cantle_status run_iis(invocation *call, cantle_error *error)
{
    const char *path = flag_value(call, "output");
    if (path && !names_a_model(path))
        return FAIL(error, CANTLE_BAD_INPUT, "--output needs a name that ends in .lp or .mps, not '%s'", path);
    TRY(check_outputs(&(file_plan){{call->operands[0]}, {{"--output", path, .kind = FILE_MODEL}}}, error));
    stop_on_signals(call->options);
    OWNED(cantle_model) model = NULL;
    TRY(read_model(call, call->operands[0], &model, error));
    OWNED(cantle_iis) iis = NULL;
    TRY(cantle_find_iis(model, call->options, &iis, error));
    deliver(call, model, iis);
    return CANTLE_OK;
}

static const flag iis_flags[] = {
    {.name = "output", .values = "FILE", .help = "Write the subsystem as a model, to FILE.lp or FILE.mps."},
    {.name = "time-limit"},
    {.name = "relax"},
    {0},
};

const command iis_command = {
    .name = "iis",
    .operands = "MODEL",
    .summary = "Explain an infeasible model: name rows and bounds that conflict, none of which can be spared.",
    .example = "model.mps --output conflict.lp",
    .options = TAKES_DEVICE_OPTIONS,
    .flags = iis_flags,
    .run = run_iis,
};
