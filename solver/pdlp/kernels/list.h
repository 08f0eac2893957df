/* PDHG's kernels. */
#ifndef CANTLE_SOLVER_PDLP_KERNELS_LIST_H
#define CANTLE_SOLVER_PDLP_KERNELS_LIST_H

#include "core/ops/operations.h"
#include "solver/pdlp/kernels/pdhg_adapt.h"
#include "solver/pdlp/kernels/pdhg_check.h"
#include "solver/pdlp/kernels/pdhg_classic.h"
#include "solver/pdlp/kernels/pdhg_each.h"
#include "solver/pdlp/kernels/pdhg_quadratic.h"
#include "solver/pdlp/kernels/pdhg_rays.h"
#include "solver/pdlp/kernels/pdhg_rest.h"
#include "solver/pdlp/kernels/pdhg_step.h"
#include "solver/pdlp/kernels/scaling.h"
#include "solver/pdlp/kernels/unread.h"

#define PDLP_KERNELS(EPILOGUE, MAP, PHASED) \
    EPILOGUE(primal_step, REPEATED) \
    EPILOGUE(dual_step, REPEATED) \
    MAP(rescale, 0) \
    MAP(adapt, 1) \
    MAP(set_reference, 0) \
    MAP(check_each, EACH_TOTALS) \
    MAP(find_resting, 0) \
    MAP(set_control, 0) \
    MAP(restart, 0) \
    MAP(check_columns, COLUMN_TOTALS) \
    MAP(check_rows, ROW_TOTALS) \
    MAP(make_ray, RAY_TOTALS) \
    MAP(test_ray, RAY_TOTALS) \
    MAP(attempt, ATTEMPT_TOTALS) \
    EPILOGUE(curved_step, REPEATED) \
    MAP(damp_steps, 0) \
    MAP(check_curvature, CURVED_TOTALS) \
    MAP(bend, BEND_TOTALS) \
    MAP(adapt_spread, TRAVEL_TOTALS)

DECLARE_KERNEL_SET(PDLP_KERNELS, 1);

#endif
