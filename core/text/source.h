/* The bytes of a file, of standard input or of memory, as they are stored. */
#ifndef CANTLE_CORE_TEXT_SOURCE_H
#define CANTLE_CORE_TEXT_SOURCE_H

#include "core/options.h"
#include "core/text/span.h"

#include <stdio.h>

typedef struct {
    const char *label; /* what messages call it */
    FILE *file;        /* NULL for memory */
    span memory;
    int64_t done, total;
    const cantle_options *options;
} byte_source;

/* The path "-" is standard input. */
cantle_status source_open(const char *path, const cantle_options *options, byte_source *out, cantle_error *error);
byte_source source_in_memory(span memory, const char *label, const cantle_options *options);

/* *size is 0 at the end. Calls the read callback. */
cantle_status source_read(byte_source *source, char *to, size_t capacity, size_t *size, cantle_error *error);
void source_close(byte_source *source);

/* Fails with "cannot `action` `path`" and the cause that errno holds. */
cantle_status file_failure(const char *action, const char *path, cantle_error *error);

#endif
