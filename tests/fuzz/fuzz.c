#include "tests/fuzz/fuzz.h"

#include <sys/mman.h>
#include <unistd.h>

const char *file_holding(const uint8_t *data, size_t size)
{
    static int file = -1;
    static char path[32];
    if (file < 0) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    require(ftruncate(file, (off_t)size) == 0 && pwrite(file, data, size, 0) == (ssize_t)size, "writing the input");
    return path;
}

/* A short text can describe a vast empty matrix, which should meet a failed allocation and not the fuzzer's limit. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1:max_allocation_size_mb=32";
}
