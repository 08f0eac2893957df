/* The table of kernels that each GPU back end keeps. */
#ifndef CANTLE_BACKENDS_GPU_KERNEL_LIST_H
#define CANTLE_BACKENDS_GPU_KERNEL_LIST_H

#include "core/ops/list.h"

/* The includer defines KERNEL_ENTRY(name), and ALL_KERNELS then initialises a table. */
#define EPILOGUE_ENTRIES(name) \
    {KERNEL_ENTRY(rows_##name), KERNEL_ENTRY(blocks_##name), KERNEL_ENTRY(slices_##name), \
     KERNEL_ENTRY(many_slices_##name), KERNEL_ENTRY(partials_##name)},
#define MAP_ENTRIES(name, totals) {KERNEL_ENTRY(map_##name)},
#define ALL_KERNELS \
    { \
        EPILOGUES(EPILOGUE_ENTRIES) MAPS(MAP_ENTRIES) PHASED(MAP_ENTRIES) \
        { \
            KERNEL_ENTRY(finish_totals) \
        } \
    }

/* A table is indexed by operation and walk. Maps use walk 0, and finish_totals comes after the last operation. */
enum { FINISH_TOTALS = OP_COUNT, KERNEL_ROWS };

#endif
