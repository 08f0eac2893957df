/* A scratch folder for tests that write files, and a record of what the library logs. */
#ifndef CANTLE_TESTS_SUPPORT_FILES_H
#define CANTLE_TESTS_SUPPORT_FILES_H

#include "core/options.h"

/* A group's set-up and tear-down: its tests run in a new, empty working directory. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

void put_file(const char *path, const char *text);
/* The start of a file, valid until the next call. */
const char *file_start(const char *path);
/* How many the working directory holds, hidden ones too. */
int count_files(void);

/* Default options whose log goes to `logged`, which this call empties. */
cantle_options *logging_options(void);
extern char logged[4096];

#define assert_logged(words) \
    do { \
        if (!strstr(logged, words)) \
            fail_msg("the log '%s' lacks '%s'", logged, words); \
    } while (0)

#endif
