/* The conformance suite: every operation of a device against the serial references. */
#ifndef CANTLE_SELFTEST_SUITE_H
#define CANTLE_SELFTEST_SUITE_H

#include "core/base/error.h"
#include "core/matrix/matrix.h"
#include "selftest/problems.h"

/* One check in one precision. Its cases each start with empty memory. */
typedef struct {
    cantle_device *device;
    cantle_type precision;
    matrix_format format;
    bool quick; /* only the small cases, for simulators */
    pool host;
    arena memory;
    const char *case_name, *worst_case;
    double worst_error;
} suite;

typedef struct {
    bool quick;
    const char *only; /* the name of one check, that after a ! for all others, or NULL for all */
} suite_scope;

cantle_status run_suite(cantle_device *device, precision_choice precision, suite_scope scope,
                        cantle_check_callback report, void *user, cantle_error *error);

static inline bool never_stop(void *user)
{
    return false;
}

void begin_case(suite *s, const char *name);
void note_error(suite *s, double error);
/* A buffer with these values, or with NaN for NULL. */
cantle_status make_vector(suite *s, const double *values, int64_t count, buffer *out, cantle_error *error);
/* Compares with `expected`, relative to 1 + sizes, or to 1 + |expected| where that is NULL. */
cantle_status compare(suite *s, buffer actual, const int32_t *order, const double *expected, const double *sizes,
                      cantle_error *error);

cantle_status check_spmv(suite *s, cantle_error *error);
cantle_status check_spmm(suite *s, cantle_error *error);
cantle_status check_pagerank(suite *s, cantle_error *error);
cantle_status check_folds(suite *s, cantle_error *error);
cantle_status check_axpby_clamp(suite *s, cantle_error *error);
cantle_status check_reduce(suite *s, cantle_error *error);
cantle_status check_copy_and_swap(suite *s, cantle_error *error);
cantle_status check_transposes(suite *s, cantle_error *error);
cantle_status check_batches(suite *s, cantle_error *error);
cantle_status check_scaling(suite *s, cantle_error *error);
cantle_status check_halpern(suite *s, cantle_error *error);
cantle_status check_classic(suite *s, cantle_error *error);
cantle_status check_quadratic(suite *s, cantle_error *error);
cantle_status check_rays(suite *s, cantle_error *error);
cantle_status check_pdhg_batch(suite *s, cantle_error *error);
cantle_status check_triangular(suite *s, cantle_error *error);
cantle_status check_block_product(suite *s, cantle_error *error);
cantle_status check_relaxations(suite *s, cantle_error *error);
cantle_status check_ilu(suite *s, cantle_error *error);
cantle_status check_krylov(suite *s, cantle_error *error);

#endif
