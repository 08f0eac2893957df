/* A matrix in the caller's order, in a variant that was named, chosen from its pattern, or timed. */
#ifndef CANTLE_CORE_MATRIX_CHOICE_H
#define CANTLE_CORE_MATRIX_CHOICE_H

#include "core/matrix/matrix.h"
#include "core/matrix/row_lengths.h"

typedef struct {
    matrix product;
    arena memory;
    int64_t owned_bytes;
    char reason[REASON_SIZE];
} chosen_layout;

/* Waits. Release *out after a failure too. */
cantle_status layout_choose(cantle_device *device, const matrix_source *source, spmv_choice wanted,
                            cantle_type precision, chosen_layout *out, cantle_error *error);

/* Writes a source with the same pattern over the arrays that are there. Both must say that values change. Waits. */
cantle_status layout_refill(chosen_layout *layout, const matrix_source *source, cantle_error *error);

/* Makes the vendor's library analyse the matrix anew, for that algorithm. Waits. */
cantle_status layout_plan_vendor(chosen_layout *layout, int algorithm, cantle_error *error);

/* Accepts a zeroed one. */
void layout_release(chosen_layout *layout);

#endif
