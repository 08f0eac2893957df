/* A sliced matrix on a GPU without some of its lines; core/ops/prune.h says which. It can be made anew, on the device,
 * in the time of a product or two. */
#ifndef CANTLE_CORE_MATRIX_PRUNED_H
#define CANTLE_CORE_MATRIX_PRUNED_H

#include "core/matrix/matrix.h"

typedef struct {
    device_matrix stored; /* shares the whole one's dictionary and pieces */
    buffer group_work;
} pruned_matrix;

/* `whole` has the solver's order of rows. *out must not move before the arena's commit. */
void pruned_request(arena *memory, const device_matrix *whole, pruned_matrix *out);
/* Leaves in `work` what a product now costs, in the units of unpruned_work. `scratch` is that of device_reduce. */
void queue_pruning(cantle_device *device, const device_matrix *whole, buffer row_marks, buffer column_marks,
                   const pruned_matrix *out, buffer scratch, buffer work);

static inline int64_t unpruned_work(const device_matrix *whole)
{
    return whole->nnz + PRUNED_ROW_WORK * (int64_t)whole->rows;
}

#endif
