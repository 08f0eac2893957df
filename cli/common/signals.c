#include "cli/common/signals.h"

#include "cli/common/console.h"

#include <signal.h>
#include <stdatomic.h>

/* `timeout` and job schedulers signal both the process and its group, so signals this close together count as one. */
enum { REPEAT_MILLISECONDS = 1000 };

static atomic_llong first_signal_at; /* milliseconds; 0 before any signal */

static void handle_signal(int number)
{
    long long now = 1 + (long long)(1000 * clock_seconds()), first = 0;
    if (!atomic_compare_exchange_strong(&first_signal_at, &first, now) && now - first > REPEAT_MILLISECONDS) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

bool stop_was_asked(void)
{
    return first_signal_at != 0;
}

bool poll_stop(void *user)
{
    return stop_was_asked();
}

void stop_on_signals(cantle_options *options)
{
    struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    /* Ctrl-C also ends a `tee` that reads the log, and the solution has yet to be written. */
    signal(SIGPIPE, SIG_IGN);
    cantle_options_on_interrupt(options, poll_stop, NULL);
}
