/* Running a group of tests on each back end that has a device here. CANTLE_TEST_BACKEND picks one and makes it
 * required. */
#ifndef CANTLE_TESTS_API_EACH_DEVICE_H
#define CANTLE_TESTS_API_EACH_DEVICE_H

#include "tests/support/support.h"

/* Of the test that is running. The options name its back end, and the type is that device's widest. */
extern cantle_device *device;
extern cantle_options *options;
extern cantle_type real_type;

int run_on_each_device(const struct CMUnitTest *tests, size_t count);
#define RUN_ON_EACH_DEVICE(tests) run_on_each_device(tests, sizeof(tests) / sizeof *(tests))

bool backend_is(const char *name);

/* These last until the test ends. `values` may be NULL for zeros. */
cantle_vector *vector_of(const double *values, int64_t size);
void *device_copy_of(const void *bytes, int64_t size);

#define VECTOR(...) vector_of((const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

void assert_elements(const cantle_vector *vector, const double *expected, int64_t size);
#define assert_vector(vector, ...) \
    assert_elements(vector, (const double[]){__VA_ARGS__}, sizeof((const double[]){__VA_ARGS__}) / sizeof(double))

#endif
