/* How calls fail. The library never prints, exits or aborts. */
#ifndef CANTLE_STATUS_H
#define CANTLE_STATUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define CANTLE_API extern "C" __attribute__((visibility("default")))
#else
#define CANTLE_API __attribute__((visibility("default")))
#endif

typedef enum {
    CANTLE_OK = 0,
    CANTLE_BAD_INPUT = 1,    /* an argument, an option or a file's content */
    CANTLE_FILE_ERROR = 2,   /* a file cannot be opened, read or written */
    CANTLE_UNSUPPORTED = 3,  /* this back end or build lacks what was asked for by name */
    CANTLE_NO_MEMORY = 4,    /* on the host or on the device */
    CANTLE_DEVICE_ERROR = 5, /* no such device, or its driver failed */
    CANTLE_CANCELLED = 6     /* the interrupt callback stopped a call that has no partial result */
} cantle_status;

/** The last argument of every fallible call; may be NULL. It is written only when the call fails. */
typedef struct {
    cantle_status status;
    char message[1020];
} cantle_error;

/** The library's version, as "major.minor.patch". */
CANTLE_API const char *cantle_version(void);

#endif
