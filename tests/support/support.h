/* CMocka, and the assertions and paths that all tests share. */
#ifndef CANTLE_TESTS_SUPPORT_H
#define CANTLE_TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <cantle/cantle.h>
#include <math.h>
#include <string.h>

/* CMocka's own assert_float_equal rounds to float. The tolerance is relative to 1 + |expected|. */
#define assert_close(actual, expected, tolerance) \
    do { \
        double actual_ = (actual), expected_ = (expected); \
        if (actual_ != expected_ && \
            !(isfinite(expected_) && fabs(actual_ - expected_) <= (tolerance) * (1 + fabs(expected_)))) \
            fail_msg("%s is %.17g, not %.17g", #actual, actual_, expected_); \
    } while (0)

/* For a call that was given `&error`. */
#define assert_ok(call) \
    do { \
        cantle_error error = {0}; \
        if ((call) != CANTLE_OK) \
            fail_msg("%s failed: %s", #call, error.message); \
    } while (0)

#define assert_fails(call, expected_status, words) \
    do { \
        cantle_error error = {0}; \
        assert_int_equal((call), expected_status); \
        if (!strstr(error.message, words)) \
            fail_msg("'%s' lacks '%s'", error.message, words); \
    } while (0)

/* The path of a public test file under CANTLE_TEST_DATA (by default ../shared/data), valid until the next call.
 * Skips the test where it is missing. */
const char *public_data_path(const char *relative);

#endif
