/* How scattered a GPU's reads of x are. A load by 32 lanes takes a turn for each cache line that it touches. */
#ifndef CANTLE_CORE_MATRIX_LOCALITY_H
#define CANTLE_CORE_MATRIX_LOCALITY_H

#include "core/csr.h"

/* Lines an entry: where lanes take neighbouring rows, as in slices, and neighbouring entries, as in blocks. */
typedef struct {
    double across_rows, along_rows;
} gather_cost;

/* From a sample. The matrix needs at least 32 entries. */
gather_cost estimate_gathers(const csr *a);

#endif
