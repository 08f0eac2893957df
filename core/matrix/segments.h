/* Cuts long rows into segments for a product with a dense block. Later passes add up their partial sums, in a tree
 * whose shape is fixed. */
#ifndef CANTLE_CORE_MATRIX_SEGMENTS_H
#define CANTLE_CORE_MATRIX_SEGMENTS_H

#include "core/csr.h"
#include "core/ops/spmm.h"

enum { MAX_SPMM_PASSES = 16 };

typedef struct {
    int64_t usual; /* entries in a segment, and the most in a row that stays whole */
    int64_t most;  /* in a segment, where that saves a pass */
    int64_t group; /* segments in a work-group, which no team leaves; 1 for no teams */
} segment_sizes;

typedef struct {
    int passes;
    int64_t pass_start[MAX_SPMM_PASSES + 1]; /* in the segments, at whole groups */
    int64_t partials;
} segment_passes;

/* NULL without memory. */
row_segment *cut_segments(const csr *rows, segment_sizes sizes, pool *owner, segment_passes *out);

#endif
