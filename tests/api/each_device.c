#include "tests/api/each_device.h"

#include "core/device/arena.h"

#include <stdlib.h>

cantle_device *device;
cantle_options *options;
cantle_type real_type;

enum { MOST_HELD = 256 };
static const char *current;
static cantle_vector *vectors[MOST_HELD];
static int vector_count;
static arena copies;

bool backend_is(const char *name)
{
    return strcmp(current, name) == 0;
}

cantle_vector *vector_of(const double *values, int64_t size)
{
    assert_true(vector_count < MOST_HELD);
    assert_ok(cantle_vector_create(device, real_type, size, &vectors[vector_count], &error));
    if (values)
        assert_ok(cantle_vector_upload(vectors[vector_count], values, CANTLE_FP64, &error));
    return vectors[vector_count++];
}

void *device_copy_of(const void *bytes, int64_t size)
{
    buffer copy;
    copies.device = device;
    arena_request(&copies, &copy, CANTLE_INT32, size / 4, bytes);
    assert_ok(arena_commit(&copies, &error));
    return copy.block;
}

void assert_elements(const cantle_vector *vector, const double *expected, int64_t size)
{
    assert_int_equal(cantle_vector_size(vector), size);
    double *values = test_malloc(size * sizeof *values);
    assert_ok(cantle_vector_download(vector, values, CANTLE_FP64, &error));
    for (int64_t k = 0; k < size; k++)
        assert_close(values[k], expected[k], real_type == CANTLE_FP64 ? 1e-13 : 1e-5);
    test_free(values);
}

static void skip_for_lack_of_a_device(void **state)
{
    assert_null(getenv("CANTLE_TEST_BACKEND"));
    skip();
}

static int reset(void **state)
{
    while (vector_count)
        cantle_vector_destroy(vectors[--vector_count]);
    arena_release(&copies);
    copies.device = NULL; /* the next reset may follow its closing */
    cantle_options_destroy(options);
    return cantle_options_create(&options, NULL) || cantle_options_set(options, "backend", current, NULL);
}

static int run_group(const struct CMUnitTest *tests, size_t count)
{
    if (reset(NULL) || cantle_device_open(options, &device, NULL) != CANTLE_OK)
        return cmocka_run_group_tests_name(current, (struct CMUnitTest[]){cmocka_unit_test(skip_for_lack_of_a_device)},
                                           NULL, NULL);
    real_type = cantle_device_describe(device)->has_fp64 ? CANTLE_FP64 : CANTLE_FP32;
    struct CMUnitTest tidy[MOST_HELD];
    for (size_t k = 0; k < count; k++)
        tidy[k] = (struct CMUnitTest){tests[k].name, tests[k].test_func, NULL, reset, NULL};
    int failed = _cmocka_run_group_tests(current, tidy, count, NULL, NULL);
    cantle_device_close(device);
    return failed;
}

int run_on_each_device(const struct CMUnitTest *tests, size_t count)
{
    static const char *const backends[] = {"cpu", "cuda", "hip", "opencl"};
    const char *only = getenv("CANTLE_TEST_BACKEND");
    int failed = 0;
    for (size_t k = 0; k < sizeof backends / sizeof *backends; k++) {
        current = backends[k];
        if (!only || backend_is(only)) {
            print_message("On %s:\n", current);
            failed += run_group(tests, count);
        }
    }
    return failed;
}
