/* Sharing host work between threads. */
#ifndef CANTLE_CORE_BASE_PARALLEL_H
#define CANTLE_CORE_BASE_PARALLEL_H

#include <stdint.h>

/* A pass over fewer items than this ends before more threads have woken. */
enum { PARALLEL_MIN_WORK = 1 << 16 };

/* All the threads or one: OpenMP runtimes end and recreate threads whenever a team's size changes. */
static inline int threads_for(int64_t work, int threads)
{
    return work < PARALLEL_MIN_WORK ? 1 : threads;
}

/* A pass over lines that branches on each takes as long for one as a product does for this many entries. */
static inline int threads_for_lines(int64_t lines, int threads)
{
    return threads_for(4 * lines, threads);
}

/* Where share `part` of `parts` equal shares of `count` items begins. */
static inline int64_t share_start(int64_t count, int64_t part, int64_t parts)
{
    return count / parts * part + count % parts * part / parts;
}

static inline int64_t divide_up(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

/* The least power of two that holds `count`, as an exponent of at most `most`. */
static inline int log_to_hold(int64_t count, int most)
{
    int log = 0;
    while (log < most && INT64_C(1) << log < count)
        log++;
    return log;
}

static inline int64_t min_int(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_int(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

#endif
