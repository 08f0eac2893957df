/* The stages of the PageRank baselines, in Thrust and CUB: a module that the benchmark loads where CUDA was built.
 * Each queues its work on `stream` and returns 0, or a CUDA error. None waits. */
#ifndef CANTLE_BENCH_RANK_STAGES_H
#define CANTLE_BENCH_RANK_STAGES_H

#include <stddef.h>
#include <stdint.h>

/* Arrays in device memory. */
typedef struct {
    int32_t nodes;
    const int32_t *start, *index; /* the in-edges */
    void *spread;                 /* 1 / out-degree, or 0 */
    void *score, *next, *share, *received;
    void *totals; /* the dangling mass and the residual */
    void *workspace;
    size_t workspace_bytes;
    double damping;
} rank_arrays;

typedef enum {
    STAGE_SCALE,
    STAGE_SEGMENTED_SUM,
    STAGE_DANGLING,
    STAGE_COMBINE,
    STAGE_RESIDUAL,
    STAGE_COUNT
} rank_stage;

typedef int (*rank_stage_function)(const rank_arrays *arrays, rank_stage stage, int is_fp64, void *stream);
#define RANK_STAGE_SYMBOL "cantle_rank_stage"

#endif
