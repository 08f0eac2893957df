#include "core/matrix/pruned.h"

void pruned_request(arena *memory, const device_matrix *whole, pruned_matrix *out)
{
    const matrix_args *arrays = &whole->arrays;
    out->stored = *whole;
    arena_request(memory, &out->stored.arrays.slices, arrays->slices.type, arrays->slices.count, NULL);
    arena_request(memory, &out->stored.arrays.packed, arrays->packed.type, arrays->packed.count, NULL);
    arena_request(memory, &out->group_work, whole->precision, arrays->units / GROUP_SLICES, NULL);
}

void queue_pruning(cantle_device *device, const device_matrix *whole, buffer row_marks, buffer column_marks,
                   const pruned_matrix *out, buffer scratch, buffer work)
{
    const matrix_args *from = &whole->arrays, *to = &out->stored.arrays;
    prune_args args = {from->slices, from->packed, from->pieces, row_marks,
                       column_marks, to->slices,   to->packed,   out->group_work};
    device_phased(device, out->group_work.count, whole->nnz,
                  &(operation){OP_WITH(prune, &args), whole->precision, false});
    device_reduce(device, &(reduction){.fold = FOLD_PRODUCT, .x = out->group_work}, 1, scratch, work);
}
