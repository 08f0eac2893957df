/* What the libFuzzer harnesses share. docs/formats.md says how to run them. */
#ifndef CANTLE_TESTS_FUZZ_FUZZ_H
#define CANTLE_TESTS_FUZZ_FUZZ_H

#include <cantle/status.h>

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory, whose content the next call replaces. */
const char *file_holding(const uint8_t *data, size_t size);

static inline void require(bool holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "broken: %s\n", what);
        abort();
    }
}

static inline void require_explained(cantle_status status, const cantle_error *error)
{
    require(status == CANTLE_BAD_INPUT || status == CANTLE_NO_MEMORY, "the status of a refusal");
    require(error->status == status && error->message[0], "the message of a refusal");
}

#endif
