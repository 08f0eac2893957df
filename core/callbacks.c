/* Setting and calling the callbacks that options carry. */
#include "core/options.h"

#include <stdarg.h>
#include <stdio.h>

void cantle_options_on_log(cantle_options *options, cantle_log_callback callback, void *user)
{
    options->log = callback;
    options->log_user = user;
}

void cantle_options_on_interrupt(cantle_options *options, cantle_interrupt_callback callback, void *user)
{
    options->interrupt = callback;
    options->interrupt_user = user;
}

void cantle_options_on_read(cantle_options *options, cantle_read_callback callback, void *user)
{
    options->read = callback;
    options->read_user = user;
}

void cantle_options_on_progress(cantle_options *options, cantle_progress_callback callback, void *user)
{
    options->progress = callback;
    options->progress_user = user;
}

void cantle_options_on_checkpoint(cantle_options *options, cantle_checkpoint_callback callback, void *user)
{
    options->checkpoint = callback;
    options->checkpoint_user = user;
}

bool options_interrupted(const cantle_options *options)
{
    return options->interrupt && options->interrupt(options->interrupt_user);
}

void log_line(const cantle_options *options, cantle_log_level level, const char *format, ...)
{
    if (!options->log)
        return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    options->log(options->log_user, level, line);
}
