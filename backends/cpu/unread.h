/* A vectorised PDHG step reads each of a line's numbers, needed or not. Where no line of a run needs one of the arrays,
 * its place is taken by an array that is being read anyway. */
#ifndef CANTLE_BACKENDS_CPU_UNREAD_H
#define CANTLE_BACKENDS_CPU_UNREAD_H

#include "backends/cpu/prelude.h"

#include "core/ops/pdhg_step.h"

FUNCTION uint32_t flags_of_any(const float *steps, int32_t count)
{
    uint32_t flags = 0;
    for (int32_t k = 0; k < count; k++)
        flags |= bits_of(steps[k]);
    return flags;
}

FUNCTION void spare_column_reads(primal_step_view *op, int32_t first, int32_t count, real *control)
{
    uint32_t flags = flags_of_any(op->steps + first, count);
    op->lower = flags & LOWER_STORED ? op->lower : op->reflected;
    op->upper = flags & UPPER_STORED ? op->upper : op->reflected;
    op->cost = flags & COST_STORED ? op->cost : op->reflected;
    op->anchor = flags & ANCHOR_STORED ? op->anchor : op->reflected;
    op->control = memcpy(control, op->control, CONTROL_SIZE * sizeof *control);
}

FUNCTION void spare_row_reads(dual_step_view *op, int32_t first, int32_t count, real *control)
{
    uint32_t flags = flags_of_any(op->steps + first, count);
    op->lower = flags & LOWER_STORED ? op->lower : op->y;
    op->upper = flags & UPPER_STORED ? op->upper : op->y;
    op->anchor = flags & ANCHOR_STORED ? op->anchor : op->y;
    op->control = memcpy(control, op->control, CONTROL_SIZE * sizeof *control);
}

FUNCTION void spare_no_reads(const void *op, int32_t first, int32_t count, void *control)
{
}

/* `control` is room for a copy that the compiler can see no store changes. */
#define SPARE_READS(op, first, count, control) \
    _Generic(op, primal_step_view * \
             : spare_column_reads, dual_step_view * \
             : spare_row_reads, default \
             : spare_no_reads)(op, first, count, control)

#endif
