#include "core/base/pool.h"

#include "core/base/owned.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef struct pool_block {
    struct pool_block *older, *newer;
    max_align_t data[];
} pool_block;

enum { PAGE_BYTES = 4096, HUGE_PAGE_BYTES = 2 << 20 };

static pool_block *block_of(void *array)
{
    return (pool_block *)((char *)array - offsetof(pool_block, data));
}

/* SIZE_MAX where the request overflows. */
static size_t block_bytes(int64_t count, size_t size)
{
    size_t bytes = 0;
    if (count < 0 || __builtin_mul_overflow((size_t)count, size, &bytes) || bytes > PTRDIFF_MAX / 2)
        return SIZE_MAX;
    return sizeof(pool_block) + bytes;
}

/* First touches of small pages cost more than the passes that fill a large array. The advice covers whole pages, so
 * that it splits no mapping, which would make realloc copy. */
static void prefer_huge_pages(pool_block *block, size_t bytes)
{
#ifdef MADV_HUGEPAGE
    size_t lead = (uintptr_t)block % PAGE_BYTES;
    if (bytes >= HUGE_PAGE_BYTES)
        madvise((char *)block - lead, bytes + lead, MADV_HUGEPAGE);
#endif
}

static void *adopt(pool *owner, pool_block *block, size_t bytes)
{
    if (!block) {
        owner->failed = true;
        return NULL;
    }
    prefer_huge_pages(block, bytes);
    block->older = owner->newest;
    block->newer = NULL;
    if (owner->newest)
        owner->newest->newer = block;
    owner->newest = block;
    return block->data;
}

static void disown(pool *owner, pool_block *block)
{
    if (block->older)
        block->older->newer = block->newer;
    if (block->newer)
        block->newer->older = block->older;
    else
        owner->newest = block->older;
}

void *pool_take(pool *owner, int64_t count, size_t size)
{
    size_t bytes = block_bytes(count, size);
    return adopt(owner, bytes == SIZE_MAX ? NULL : malloc(bytes), bytes);
}

void *pool_take_zeroed(pool *owner, int64_t count, size_t size)
{
    size_t bytes = block_bytes(count, size);
    return adopt(owner, bytes == SIZE_MAX ? NULL : calloc(1, bytes), bytes);
}

void *pool_copy(pool *owner, const void *source, int64_t count, size_t size)
{
    void *copy = pool_take(owner, count, size);
    if (copy && count > 0)
        memcpy(copy, source, (size_t)count * size);
    return copy;
}

void *pool_resize(pool *owner, void *array, int64_t count, size_t size)
{
    if (!array)
        return pool_take(owner, count, size);
    size_t bytes = block_bytes(count, size);
    pool_block *block = block_of(array);
    disown(owner, block);
    pool_block *moved = bytes == SIZE_MAX ? NULL : realloc(block, bytes);
    if (!moved)
        adopt(owner, block, 0);
    return adopt(owner, moved, bytes);
}

void pool_drop(pool *owner, void *array)
{
    if (!array)
        return;
    disown(owner, block_of(array));
    free(block_of(array));
}

void pool_release(pool *owner)
{
    for (pool_block *block = owner->newest, *older = NULL; block; block = older) {
        older = block->older;
        free(block);
    }
    *owner = (pool){0};
}

void *heap_copy(const void *source, size_t size)
{
    void *copy = malloc(size);
    return copy ? memcpy(copy, source, size) : NULL;
}
