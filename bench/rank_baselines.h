/* PageRank as one would write it on CUDA's libraries: Thrust with CUB, and cuSPARSE with separate vector kernels. Both
 * keep their totals on the device and run as graphs. */
#ifndef CANTLE_BENCH_RANK_BASELINES_H
#define CANTLE_BENCH_RANK_BASELINES_H

#include "bench/stopwatch.h"

enum { TIMED_ITERATIONS = 50, MOST_TIMINGS = 16 };

typedef struct {
    const char *name;
    enum { OURS, BASELINE, PART } kind; /* a part of an iteration, or a copy to compare with */
    bool chosen;
    double seconds;
    int64_t bytes;
    double error; /* the 1-norm of its scores' difference from the reference; NaN for a part */
} rank_timing;

typedef struct {
    rank_timing entries[MOST_TIMINGS];
    int count;
} rank_timings;

double distance_between(const double *a, const double *b, int64_t count);

/* Adds both, and their stages. `expected` are the scores after TIMED_ITERATIONS. Fails with CANTLE_UNSUPPORTED where
 * they cannot run. */
cantle_status time_rank_baselines(const invocation *call, const stopwatch *watch, const cantle_sparse *edges,
                                  const cantle_ranking *expected, rank_timings *out, cantle_error *error);

#endif
