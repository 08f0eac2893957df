/* Vectors, batches and callers' queues. */
#include "tests/api/each_device.h"

static void transfers_convert_both_ways(void **state)
{
    for (cantle_type type = real_type; type <= CANTLE_FP32; type++) {
        cantle_vector *x = NULL;
        double wide[2] = {7, 7};
        float narrow[2];
        assert_ok(cantle_vector_create(device, type, 2, &x, &error));
        assert_ok(cantle_vector_download(x, wide, CANTLE_FP64, &error));
        assert_true(wide[0] == 0 && wide[1] == 0);
        assert_ok(cantle_vector_upload(x, (float[]){1.5F, -2}, CANTLE_FP32, &error));
        assert_ok(cantle_vector_download(x, wide, CANTLE_FP64, &error));
        assert_true(wide[0] == 1.5 && wide[1] == -2);
        assert_ok(cantle_vector_upload(x, (double[]){0.25, 3}, CANTLE_FP64, &error));
        assert_ok(cantle_vector_download(x, narrow, CANTLE_FP32, &error));
        assert_true(narrow[0] == 0.25 && narrow[1] == 3);
        cantle_vector_destroy(x);
    }
}

static void a_wrapped_part_shares_its_memory(void **state)
{
    cantle_vector *whole = VECTOR(1, 2, 3, 4), *part = NULL, *head = NULL;
    int64_t offset = 0, size = real_type == CANTLE_FP64 ? 8 : 4;
    void *memory = cantle_vector_memory(whole, &offset);
    assert_ok(cantle_vector_wrap(device, real_type, 2, memory, offset + size, &part, &error));
    assert_ok(cantle_vector_wrap(device, real_type, 2, memory, offset, &head, &error));
    assert_ok(cantle_fill(9, part, &error));
    assert_vector(whole, 1, 9, 9, 4);
    assert_fails(cantle_copy(head, part, &error), CANTLE_BAD_INPUT, "overlaps part of the output");
    cantle_vector_destroy(part);
    cantle_vector_destroy(head);
    assert_fails(cantle_vector_wrap(device, real_type, 2, memory, 1, &part, &error), CANTLE_BAD_INPUT, "aligned");
}

static void axpby_clamps_and_skips_what_it_need_not_read(void **state)
{
    cantle_vector *x = VECTOR(1, 2, 3), *y = VECTOR(10, -10, 0);
    assert_ok(cantle_axpby_clamp(2, x, 1, y, VECTOR(0, 0, 0), VECTOR(11, 11, 11), y, &error));
    assert_vector(y, 11, 0, 6);
    assert_ok(cantle_axpby_clamp(-1, x, 0, NULL, NULL, NULL, y, &error));
    assert_vector(y, -1, -2, -3);
    assert_fails(cantle_axpby_clamp(1, VECTOR(1), 0, NULL, NULL, NULL, y, &error), CANTLE_BAD_INPUT,
                 "x must have 3 elements, not 1");
}

static void reductions_have_their_definitions(void **state)
{
    cantle_vector *x = VECTOR(3, -4), *y = VECTOR(2, 1), *results = VECTOR(0, 0, 0, 7);
    double value = 0, norms[] = {7, 5, 4};
    assert_ok(cantle_dot(x, y, &value, &error));
    assert_close(value, 2, 0);
    for (cantle_norm_kind kind = CANTLE_NORM_1; kind <= CANTLE_NORM_MAX; kind++) {
        assert_ok(cantle_norm(x, kind, &value, &error));
        assert_close(value, norms[kind], 0);
        assert_ok(cantle_norm(vector_of(NULL, 0), kind, &value, &error));
        assert_close(value, 0, 0);
    }
    cantle_reduction list[] = {
        {CANTLE_SUM, x, NULL}, {CANTLE_SUM_OF_MAGNITUDES, x, y}, {CANTLE_LARGEST_MAGNITUDE, x, y}};
    assert_ok(cantle_reduce(list, 3, results, &error));
    assert_vector(results, -1, 10, 6, 7);
    assert_fails(cantle_reduce(list, 3, x, &error), CANTLE_BAD_INPUT, "as many elements");
}

static void the_2_norm_neither_overflows_nor_underflows(void **state)
{
    double sizes[] = {real_type == CANTLE_FP64 ? 1e200 : 1e30, real_type == CANTLE_FP64 ? 1e-200 : 1e-30}, value = 0;
    for (int k = 0; k < 2; k++) {
        assert_ok(cantle_norm(VECTOR(3 * sizes[k], -4 * sizes[k]), CANTLE_NORM_2, &value, &error));
        assert_close(value / sizes[k], 5, 1e-6);
    }
}

static void step_fibonacci(cantle_vector *older, cantle_vector *newer)
{
    assert_ok(cantle_axpby_clamp(1, older, 1, newer, NULL, NULL, older, &error));
    assert_ok(cantle_swap(older, newer, &error));
}

static void a_batch_runs_only_when_asked(void **state)
{
    cantle_vector *older = VECTOR(0), *newer = VECTOR(1);
    cantle_batch *steps = NULL;
    assert_ok(cantle_batch_begin(device, &error));
    step_fibonacci(older, newer);
    step_fibonacci(older, newer);
    assert_ok(cantle_batch_end(device, &steps, &error));
    assert_vector(newer, 1);
    for (int k = 0; k < 5; k++)
        assert_ok(cantle_batch_run(steps, &error));
    cantle_batch_destroy(steps);
    assert_vector(newer, 89);
}

static void a_batch_refuses_waits_and_odd_swaps(void **state)
{
    cantle_vector *older = VECTOR(0), *newer = VECTOR(1), *made = NULL;
    cantle_batch *steps = NULL;
    double value = 0;
    assert_fails(cantle_batch_end(device, &steps, &error), CANTLE_BAD_INPUT, "not recording");
    assert_ok(cantle_batch_begin(device, &error));
    assert_fails(cantle_batch_begin(device, &error), CANTLE_BAD_INPUT, "already");
    assert_fails(cantle_dot(older, newer, &value, &error), CANTLE_BAD_INPUT, "part of a batch");
    assert_fails(cantle_vector_upload(older, &value, CANTLE_FP64, &error), CANTLE_BAD_INPUT, "part of a batch");
    assert_fails(cantle_vector_create(device, real_type, 1, &made, &error), CANTLE_BAD_INPUT, "part of a batch");
    step_fibonacci(older, newer);
    assert_fails(cantle_batch_end(device, &steps, &error), CANTLE_BAD_INPUT, "undo its swaps");
    assert_null(steps);
    assert_ok(cantle_batch_begin(device, &error));
    assert_ok(cantle_batch_end(device, &steps, &error));
    assert_ok(cantle_batch_run(steps, &error));
    cantle_batch_destroy(steps);
    assert_vector(older, 1);
}

static void double_through(void *queue, cantle_vector *x)
{
    cantle_device *guest = NULL;
    cantle_vector *borrowed = NULL;
    cantle_batch *doubling = NULL;
    int64_t offset = 0;
    void *memory = cantle_vector_memory(x, &offset);
    assert_ok(cantle_device_attach(options, queue, &guest, &error));
    assert_ptr_equal(cantle_device_queue(guest), queue);
    assert_string_equal(cantle_device_describe(guest)->name, cantle_device_describe(device)->name);
    assert_ok(cantle_vector_wrap(guest, real_type, 2, memory, offset, &borrowed, &error));
    assert_fails(cantle_copy(x, borrowed, &error), CANTLE_BAD_INPUT, "another device");
    assert_ok(cantle_batch_begin(guest, &error));
    assert_ok(cantle_axpby_clamp(2, borrowed, 0, NULL, NULL, NULL, borrowed, &error));
    assert_ok(cantle_batch_end(guest, &doubling, &error));
    assert_ok(cantle_batch_run(doubling, &error));
    cantle_batch_destroy(doubling);
    cantle_vector_destroy(borrowed);
    cantle_device_close(guest);
}

static void an_attached_device_works_on_the_callers_queue(void **state)
{
    cantle_device *guest = NULL;
    if (backend_is("cpu") || backend_is("opencl"))
        assert_fails(cantle_device_attach(options, NULL, &guest, &error), CANTLE_BAD_INPUT, "queue");
    if (backend_is("cpu"))
        return;
    cantle_vector *x = VECTOR(1, 2);
    double_through(cantle_device_queue(device), x);
    assert_vector(x, 2, 4);
    if (backend_is("opencl"))
        return;
    double_through(NULL, x);
    assert_vector(x, 4, 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transfers_convert_both_ways),
        cmocka_unit_test(a_wrapped_part_shares_its_memory),
        cmocka_unit_test(axpby_clamps_and_skips_what_it_need_not_read),
        cmocka_unit_test(reductions_have_their_definitions),
        cmocka_unit_test(the_2_norm_neither_overflows_nor_underflows),
        cmocka_unit_test(a_batch_runs_only_when_asked),
        cmocka_unit_test(a_batch_refuses_waits_and_odd_swaps),
        cmocka_unit_test(an_attached_device_works_on_the_callers_queue),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
