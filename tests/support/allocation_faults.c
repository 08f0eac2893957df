#include "tests/support/allocation_faults.h"

#include "tests/support/support.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>

static _Atomic int64_t successes_left = -1, live;
static atomic_bool has_failed;

void fail_allocation_after(int64_t successes)
{
    has_failed = false;
    successes_left = successes;
}

bool allocation_has_failed(void)
{
    return has_failed;
}

int64_t live_allocations(void)
{
    return live;
}

static bool must_fail(void)
{
    if (atomic_fetch_sub(&successes_left, 1) != 0)
        return false;
    has_failed = true;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block)
{
    live += block != NULL;
    return block;
}

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *block, size_t size);
void *__real_aligned_alloc(size_t alignment, size_t size);
int __real_posix_memalign(void **out, size_t alignment, size_t size);
char *__real_strdup(const char *text);
char *__real_strndup(const char *text, size_t most);
void __real_free(void *block);

void *__wrap_malloc(size_t size)
{
    return must_fail() ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size)
{
    if (must_fail())
        return NULL;
    return block ? __real_realloc(block, size) : counted(__real_realloc(NULL, size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size)
{
    return must_fail() ? NULL : counted(__real_aligned_alloc(alignment, size));
}

int __wrap_posix_memalign(void **out, size_t alignment, size_t size)
{
    int outcome = must_fail() ? ENOMEM : __real_posix_memalign(out, alignment, size);
    live += outcome == 0;
    return outcome;
}

char *__wrap_strdup(const char *text)
{
    return must_fail() ? NULL : counted(__real_strdup(text));
}

char *__wrap_strndup(const char *text, size_t most)
{
    return must_fail() ? NULL : counted(__real_strndup(text, most));
}

void __wrap_free(void *block)
{
    live -= block != NULL;
    __real_free(block);
}

void assert_survives_failed_allocations(fallible_work work, void *user)
{
    for (int64_t successes = 0;; successes++) {
        cantle_error error = {0};
        int64_t before = live;
        fail_allocation_after(successes);
        cantle_status status = work(user, &error);
        bool failed = has_failed;
        fail_allocation_after(-1);
        if (live != before)
            fail_msg("%" PRId64 " blocks leak when allocation %" PRId64 " fails", live - before, successes + 1);
        if (failed ? status != CANTLE_NO_MEMORY || !error.message[0] : status != CANTLE_OK)
            fail_msg("status %d ('%s') with allocation %" PRId64 " set to fail", status, error.message, successes + 1);
        if (!failed) {
            assert_true(successes > 0);
            return;
        }
    }
}
