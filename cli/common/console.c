#include "cli/common/console.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const double PROGRESS_INTERVAL = 0.1; /* seconds: a shorter read shows nothing */

static bool progress_is_showing;
static double progress_shown_at;

static int exit_status_of_error(cantle_status status)
{
    if (status == CANTLE_NO_MEMORY || status == CANTLE_DEVICE_ERROR)
        return EXIT_DEVICE_FAILURE;
    return status == CANTLE_CANCELLED ? EXIT_UNPROVEN : EXIT_BAD_INPUT;
}

void raise_exit_status(invocation *call, int exit_status)
{
    if (exit_status > call->exit_status)
        call->exit_status = exit_status;
}

void report_error(invocation *call, const cantle_error *error)
{
    fprintf(stderr, "cantle: %s\n", error->message);
    raise_exit_status(call, exit_status_of_error(error->status));
}

bool is_proven(cantle_outcome outcome)
{
    return outcome == CANTLE_OPTIMAL || outcome == CANTLE_PRIMAL_INFEASIBLE || outcome == CANTLE_DUAL_INFEASIBLE;
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory) {
        fprintf(stderr, "cantle: no host memory for %zu bytes\n", size);
        exit(EXIT_DEVICE_FAILURE);
    }
    return memory;
}

static void clear_progress(void)
{
    if (progress_is_showing)
        fputs("\r\033[K", stderr);
    progress_is_showing = false;
}

void print_warning(const char *line)
{
    clear_progress();
    fprintf(stderr, "warning: %s\n", line);
}

static void print_only_warnings(void *user, cantle_log_level level, const char *line)
{
    if (level == CANTLE_LOG_WARNING)
        print_warning(line);
}

static void print_log_line(void *user, cantle_log_level level, const char *line)
{
    clear_progress();
    if (level == CANTLE_LOG_INFO)
        fprintf(stderr, "%s\n", line);
    print_only_warnings(user, level, line);
}

void show_log(cantle_options *options, bool all)
{
    cantle_options_on_log(options, all ? print_log_line : print_only_warnings, NULL);
}

static void print_progress(void *user, int64_t done, int64_t total)
{
    if (clock_seconds() - progress_shown_at < PROGRESS_INTERVAL)
        return;
    progress_shown_at = clock_seconds();
    clear_progress();
    fprintf(stderr, "Reading: %.1f MB", 1e-6 * (double)done);
    if (total > 0)
        fprintf(stderr, " of %.1f (%.0f%%)", 1e-6 * (double)total, 100 * (double)done / (double)total);
    progress_is_showing = true;
}

static const cantle_options *begin_reading(const invocation *call)
{
    progress_shown_at = clock_seconds();
    if (!call->quiet && isatty(STDERR_FILENO))
        cantle_options_on_read(call->options, print_progress, NULL);
    return call->options;
}

static cantle_status end_reading(cantle_status status)
{
    clear_progress();
    return status;
}

cantle_status read_model(const invocation *call, const char *path, cantle_model **out, cantle_error *error)
{
    return end_reading(cantle_model_read(path, begin_reading(call), out, error));
}

cantle_status read_matrix(const invocation *call, const char *path, cantle_host_matrix **out, cantle_error *error)
{
    return end_reading(cantle_matrix_market_read(path, begin_reading(call), out, error));
}

cantle_status read_graph(const invocation *call, const char *path, unsigned flags, cantle_graph **out,
                         cantle_error *error)
{
    return end_reading(cantle_graph_read_as(path, flags, flag_value(call, "columns"), flag_value(call, "comment"),
                                            begin_reading(call), out, error));
}
