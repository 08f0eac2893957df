/* Sorting the rows of a host matrix and summing its repeated entries, in place. */
#ifndef CANTLE_CORE_CSR_TIDY_H
#define CANTLE_CORE_CSR_TIDY_H

#include "core/csr.h"

/* Sums run in the order stored, and one that overflows is refused. `repeats` receives how many entries were added
 * to an earlier one. */
cantle_status csr_tidy(csr *a, bool drop_zeros, int threads, int64_t *repeats, cantle_error *error);

#endif
