/* Reporting failures. */
#ifndef CANTLE_CORE_BASE_ERROR_H
#define CANTLE_CORE_BASE_ERROR_H

#include <cantle/status.h>
#include <stdarg.h>
#include <stdio.h>

/* Inline, because back-end modules use it and link to nothing of the library. */
__attribute__((format(printf, 3, 4))) static inline void describe_failure(cantle_error *error, cantle_status status,
                                                                          const char *format, ...)
{
    if (!error)
        return;
    va_list arguments;
    va_start(arguments, format);
    error->status = status;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
}

/* Fills `error` and yields `status`, which is read twice. A macro, so that analysers see the value. */
#define FAIL(error, status, ...) (describe_failure(error, status, __VA_ARGS__), (status))

#define OUT_OF_MEMORY(error, purpose) FAIL(error, CANTLE_NO_MEMORY, "out of host memory for %s", purpose)

/* Passes a failure up. What the function owns then must be a SCRATCH_POOL or OWNED. */
#define TRY(call) \
    do { \
        cantle_status tried = (call); \
        if (tried != CANTLE_OK) \
            return tried; \
    } while (0)

#endif
