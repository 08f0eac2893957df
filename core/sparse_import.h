/* Turning a caller's arrays into a host matrix whose lines are sorted and free of repeats. */
#ifndef CANTLE_CORE_SPARSE_IMPORT_H
#define CANTLE_CORE_SPARSE_IMPORT_H

#include "core/csr.h"

typedef enum { IMPORT_BY_ROWS, IMPORT_BY_COLUMNS } import_order;
typedef enum { IMPORT_KEEP_ZEROS, IMPORT_DROP_ZEROS } import_zeros;

static inline double sparse_value(const cantle_sparse *in, int64_t k)
{
    return in->value_type == CANTLE_FP64 ? ((const double *)in->values)[k] : ((const float *)in->values)[k];
}

/* Checks the format, the types, the sizes and that the arrays are there. Reads none of them. */
cantle_status sparse_check_description(const cantle_sparse *in, cantle_error *error);

/* Checks all of `in` (NaN and infinities are refused) and copies it: A for IMPORT_BY_ROWS, else its transpose. Repeats
 * are summed in the order given, at any thread count. After a failure `owner` may hold arrays, to be released. */
cantle_status sparse_import(const cantle_sparse *in, import_order order, import_zeros zeros, int threads, pool *owner,
                            csr *out, cantle_error *error);

/* The same for the edges of a graph: by rows, in no order within them, with repeats kept. Without values, a pattern. */
cantle_status sparse_import_edges(const cantle_sparse *in, int threads, pool *owner, csr *out, cantle_error *error);

/* Checks and copies only the offsets of CSR arrays. A failure leaves *out as it was. */
cantle_status sparse_import_offsets(const cantle_sparse *in, int threads, pool *owner, csr *out, cantle_error *error);

/* A description of `a`, which holds the matrix in the given order. */
cantle_sparse sparse_view(const csr *a, import_order order);

#endif
