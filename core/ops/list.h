/* The kernels of plain linear algebra. */
#ifndef CANTLE_CORE_OPS_LIST_H
#define CANTLE_CORE_OPS_LIST_H

#include "core/ops/operations.h"
#include "core/ops/prune.h"
#include "core/ops/spmm_teams.h"
#include "core/ops/transpose.h"
#include "core/ops/vector.h"

#define BASIC_KERNELS(EPILOGUE, MAP, PHASED) \
    EPILOGUE(scale_add, PLAIN) \
    EPILOGUE(fold_rows, PLAIN) \
    MAP(axpby_clamp, 0) \
    MAP(copy, 0) \
    MAP(fill, 0) \
    MAP(reduce, 1) \
    MAP(squares, 1) \
    MAP(spmm, 0) \
    PHASED(prune, PLAIN) \
    PHASED(transpose, PLAIN) \
    PHASED(spmm_teams, LEAN)

DECLARE_KERNEL_SET(BASIC_KERNELS, 0);

#endif
