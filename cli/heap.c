/* Most arrays of a mid-sized LP are too small for huge pages of their own. Faults on small pages then take a third of
 * the host's set-up, and more on many threads, since they wait for each other. */
#include "cli/heap.h"

#include <stdlib.h>

#ifdef __GLIBC__
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { RESERVED_BYTES = 512 << 20, LARGEST_HEAP_ARRAY = 32 << 20, USUAL_TOP_PAD = 128 << 10, PROBE_BYTES = 1 << 20 };

static bool is_limited(int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY;
}

void prefer_huge_heap(void)
{
    if (is_limited(RLIMIT_AS) || is_limited(RLIMIT_DATA)) /* the reserve takes no memory, but would count */
        return;
    char *first = sbrk(0);
    first -= (uintptr_t)first % (uintptr_t)sysconf(_SC_PAGESIZE);
    mallopt(M_MMAP_THRESHOLD, LARGEST_HEAP_ARRAY);
    mallopt(M_TRIM_THRESHOLD, 2 * RESERVED_BYTES);
    mallopt(M_TOP_PAD, RESERVED_BYTES);
    void *volatile probe = malloc(PROBE_BYTES); /* makes the heap grow */
    free(probe);
    mallopt(M_TOP_PAD, USUAL_TOP_PAD);
    madvise(first, (size_t)((char *)sbrk(0) - first), MADV_HUGEPAGE);
}
#else
void prefer_huge_heap(void)
{
}
#endif
