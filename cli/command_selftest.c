#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/json.h"
#include "cli/device_report.h"
#include "core/base/owned.h"

static const char *const verdict_names[] = {
    [CANTLE_CHECK_PASSED] = "passed", [CANTLE_CHECK_FAILED] = "failed", [CANTLE_CHECK_SKIPPED] = "skipped"};

typedef struct {
    const invocation *call;
    int counts[sizeof verdict_names / sizeof *verdict_names];
    json_t *checks;
    const json_t *saved; /* NULL without --report */
} tally;

static void record_check(void *user, const cantle_check *check)
{
    tally *so_far = user;
    const char *verdict = verdict_names[check->verdict];
    so_far->counts[check->verdict]++;
    json_array_append_new(so_far->checks,
                          json_pack("{sssssssososo}", "name", check->name, "precision", check->precision, "verdict",
                                    verdict, "error", number_json(check->error), "tolerance",
                                    number_json(check->tolerance), "note", text_json(check->note)));
    if (so_far->saved)
        (void)save_report(so_far->saved, NULL); /* the last saving reports a failure */
    if (!so_far->call->json && (!so_far->call->quiet || check->verdict == CANTLE_CHECK_FAILED)) {
        printf("%-8s %-32s %s", verdict, check->name, check->precision);
        if (check->verdict != CANTLE_CHECK_SKIPPED)
            printf("  error %.1e, allowed %.1e", check->error, check->tolerance);
        printf("%s%s\n", *check->note ? "  " : "", check->note);
        fflush(stdout); /* if a driver crashes, the report shows how far it got */
    }
}

static cantle_status run_checks(invocation *call, cantle_device *device, json_t *report, cantle_error *error)
{
    const cantle_device_info *info = cantle_device_describe(device);
    if (!call->json)
        printf("Cantle %s on %s device %d: %s\n", cantle_version(), info->backend, info->index, info->name);
    tally total = {.call = call, .checks = json_array(), .saved = flag_value(call, "report") ? report : NULL};
    json_object_update_new(report, json_pack("{sssoso}", "backend", info->backend, "device", text_json(info->name),
                                             "checks", total.checks));
    TRY(cantle_selftest(device, call->options, record_check, &total, error));
    int passed = total.counts[CANTLE_CHECK_PASSED], failed = total.counts[CANTLE_CHECK_FAILED];
    int skipped = total.counts[CANTLE_CHECK_SKIPPED];
    json_object_update_new(report, json_pack("{sisisi}", "passed", passed, "failed", failed, "skipped", skipped));
    if (!call->json)
        printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
    if (failed)
        call->exit_status = EXIT_DEVICE_FAILURE;
    else if (!passed)
        call->exit_status = EXIT_UNPROVEN;
    return CANTLE_OK;
}

static cantle_status run_selftest(invocation *call, cantle_error *error)
{
    json_auto_t *report = json_pack("{ss}", "version", cantle_version());
    bool reports = flag_value(call, "report");
    if (reports)
        TRY(report_machine(report, error));
    OWNED(cantle_device) device = NULL;
    TRY(cantle_device_open(call->options, &device, error));
    TRY(run_checks(call, device, report, error));
    if (reports)
        TRY(report_speed(call, cantle_device_describe(device), report, error));
    if (call->json)
        print_json(json_incref(report));
    else if (reports)
        printf("The report is in " DEVICE_REPORT_FILE "\n");
    return CANTLE_OK;
}

static const flag selftest_flags[] = {
    {.name = "report", .help = "Also time a copy and some solves, and write everything to " DEVICE_REPORT_FILE "."},
    {0},
};

const command selftest_command = {
    .name = "selftest",
    .operands = "",
    .summary = "Check every operation on a device against a serial reference.",
    .example = "--backend opencl --device 0",
    .options = TAKES_DEVICE_OPTIONS,
    .flags = selftest_flags,
    .run = run_selftest,
};
