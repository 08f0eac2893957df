/* Transposing a dense row-major block. A group moves one square through local memory, so both sides go by whole lines.
 */
#ifndef CANTLE_CORE_OPS_TRANSPOSE_H
#define CANTLE_CORE_OPS_TRANSPOSE_H

#include "core/ops/phases.h"

#define TRANSPOSE_SIDE 32
#define transpose_FIELDS(ARRAY, INTEGER, REAL) ARRAY(real, to) ARRAY(const real, from) INTEGER(rows) INTEGER(columns)
DECLARE_FIELDS(transpose);
#define transpose_SHARED (TRANSPOSE_SIDE * (TRANSPOSE_SIDE + 1)) /* an odd stride spreads a column over the banks */

#ifdef REAL_BITS

FUNCTION void transpose_run(const transpose_view *op, int64_t group, LOCAL real *square)
{
    int64_t across = (op->columns + TRANSPOSE_SIDE - 1) / TRANSPOSE_SIDE;
    int64_t row = group / across * TRANSPOSE_SIDE, column = group % across * TRANSPOSE_SIDE;
    AWAIT_PREVIOUS_KERNEL();
    EACH_THREAD (thread, GROUP_SIZE) {
        UNROLLED
        for (int k = 0; k < TRANSPOSE_SIDE * TRANSPOSE_SIDE; k += GROUP_SIZE) {
            int i = (k + thread) / TRANSPOSE_SIDE, j = thread % TRANSPOSE_SIDE;
            bool inside = row + i < op->rows && column + j < op->columns;
            square[i * (TRANSPOSE_SIDE + 1) + j] = inside ? op->from[(row + i) * op->columns + column + j] : 0;
        }
    }
    END_PHASE();
    EACH_THREAD (thread, GROUP_SIZE) {
        for (int j = thread / TRANSPOSE_SIDE, i = thread % TRANSPOSE_SIDE; j < TRANSPOSE_SIDE;
             j += GROUP_SIZE / TRANSPOSE_SIDE)
            if (row + i < op->rows && column + j < op->columns)
                op->to[(column + j) * op->rows + row + i] = square[i * (TRANSPOSE_SIDE + 1) + j];
    }
}

#endif
#endif
