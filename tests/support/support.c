#include "tests/support/support.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

const char *public_data_path(const char *relative)
{
    static char path[PATH_MAX];
    const char *root = getenv("CANTLE_TEST_DATA");
    snprintf(path, sizeof path, "%s/%s", root ? root : CANTLE_SOURCE_DIR "/../shared/data", relative);
    if (access(path, R_OK) != 0)
        skip();
    return path;
}
