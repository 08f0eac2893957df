/* Taking in a caller's square matrix. */
#ifndef CANTLE_SOLVER_LINEAR_SQUARE_H
#define CANTLE_SOLVER_LINEAR_SQUARE_H

#include "core/csr.h"

/* As sparse_import by rows, keeping zeros. */
cantle_status import_square(const cantle_sparse *arrays, int threads, pool *owner, csr *out, cantle_error *error);

/* Fills `order` for a square pattern, as cantle_rcm does. False when memory ran out. */
bool order_pattern(const csr *a, int64_t seeds, int32_t *order);

#endif
