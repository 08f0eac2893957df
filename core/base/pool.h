/* Host arrays that are released together. */
#ifndef CANTLE_CORE_BASE_POOL_H
#define CANTLE_CORE_BASE_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. `failed` stays set once a request has returned NULL, so a run of requests needs one test. */
typedef struct {
    struct pool_block *newest;
    bool failed;
} pool;

void *pool_take(pool *owner, int64_t count, size_t size);
void *pool_take_zeroed(pool *owner, int64_t count, size_t size);
void *pool_copy(pool *owner, const void *source, int64_t count, size_t size);
/* As realloc: `array` may be NULL, and stays valid after a failure. */
void *pool_resize(pool *owner, void *array, int64_t count, size_t size);
/* Releases one array early; accepts NULL. */
void pool_drop(pool *owner, void *array);
/* Releases everything and leaves the pool as new. */
void pool_release(pool *owner);

/* The capacity for a growing array that has to hold `count` items now. An array's unused end takes addresses but no
 * memory, while each move stalls all threads of the process, so the steps are long until that could run short. */
static inline int64_t pool_growth(int64_t count)
{
    enum { LEAP = 8, MOST_SPARE_IN_LEAP = 1 << 23, LEAST = 256 };
    int64_t spare = (LEAP - 1) * count < MOST_SPARE_IN_LEAP ? (LEAP - 1) * count : MOST_SPARE_IN_LEAP;
    return count + (spare > count / 2 ? spare : count / 2) + LEAST;
}

/* Declares a pool that is released when its scope ends. */
#define SCRATCH_POOL(name) __attribute__((cleanup(pool_release))) pool name = {0}

#define POOL_ARRAY(owner, type, count) ((type *)pool_take(owner, count, sizeof(type)))
#define POOL_ZEROS(owner, type, count) ((type *)pool_take_zeroed(owner, count, sizeof(type)))

#endif
