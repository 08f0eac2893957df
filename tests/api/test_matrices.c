#include "selftest/problems.h"
#include "tests/api/each_device.h"
#include "tests/support/allocation_faults.h"

#include <sys/mman.h>
#include <unistd.h>

static const char *const choices[] = {"heuristic", "measure", "scalar", "warp", "block", "sliced", "vendor", NULL};

/* Three forms of [1 0 2; 0 3 0], with entries out of order and repeated. */
static const cantle_sparse forms[] = {
    {CANTLE_CSR, 2, 3, 4, (const int64_t[]){0, 3, 4}, (const int32_t[]){2, 0, 2, 1}, (const double[]){0.5, 1, 1.5, 3},
     CANTLE_INT64, CANTLE_INT32, CANTLE_FP64},
    {CANTLE_CSC, 2, 3, 4, (const int64_t[]){0, 1, 1, 0}, (const int32_t[]){0, 1, 3, 4}, (const float[]){1, 4, -1, 2},
     CANTLE_INT64, CANTLE_INT32, CANTLE_FP32},
    {CANTLE_COO, 2, 3, 4, (const int32_t[]){1, 0, 0, 1}, (const int64_t[]){1, 2, 0, 1}, (const double[]){1, 2, 1, 2},
     CANTLE_INT32, CANTLE_INT64, CANTLE_FP64},
};

static bool choose(const char *choice)
{
    assert_ok(cantle_options_set(options, "spmv", choice, &error));
    cantle_matrix *a = NULL;
    cantle_status status = cantle_matrix_create(device, forms, options, &a, NULL);
    cantle_matrix_destroy(a);
    assert_true(status == CANTLE_OK || (status == CANTLE_UNSUPPORTED && strcmp(choice, "vendor") == 0));
    return status == CANTLE_OK;
}

static int64_t size_of(cantle_type type)
{
    return type == CANTLE_FP64 || type == CANTLE_INT64 ? 8 : 4;
}

static cantle_sparse on_device(cantle_sparse a)
{
    a.row = device_copy_of(a.row, (a.format == CANTLE_CSR ? a.rows + 1 : a.nnz) * size_of(a.row_type));
    a.col = device_copy_of(a.col, (a.format == CANTLE_CSC ? a.cols + 1 : a.nnz) * size_of(a.col_type));
    a.values = device_copy_of(a.values, a.nnz * size_of(a.value_type));
    return a;
}

static void assert_is_the_example(cantle_matrix *a, double scale)
{
    cantle_matrix *flipped = NULL, *back = NULL;
    cantle_vector *y = VECTOR(1, 1), *x = VECTOR(NAN, NAN, NAN), *block = vector_of(NULL, 4);
    assert_ok(cantle_spmv(2 / scale, a, VECTOR(1, 10, 100), -1, y, &error));
    assert_vector(y, 401, 59);
    assert_ok(cantle_spmm(1 / scale, a, VECTOR(1, 2, 10, 20, 100, 200), 0, block, 2, &error));
    assert_vector(block, 201, 402, 30, 60);
    assert_ok(cantle_matrix_transpose(a, &flipped, &error));
    assert_ok(cantle_spmv(1 / scale, flipped, VECTOR(1, 10), 0, x, &error));
    assert_vector(x, 1, 30, 2);
    assert_ok(cantle_matrix_transpose(flipped, &back, &error));
    assert_ptr_equal(back, a);
    cantle_matrix_destroy(flipped);
}

static void every_form_and_memory_gives_one_matrix(void **state)
{
    for (size_t k = 0; k < 2 * sizeof forms / sizeof *forms; k++) {
        cantle_matrix *a = NULL;
        cantle_sparse arrays = k % 2 ? on_device(forms[k / 2]) : forms[k / 2];
        assert_ok((k % 2 ? cantle_matrix_create_from_device : cantle_matrix_create)(device, &arrays, NULL, &a, &error));
        assert_int_equal(cantle_matrix_describe(a)->nnz, 3);
        assert_ok(cantle_matrix_update(a, &arrays, &error));
        assert_is_the_example(a, 1);
        cantle_matrix_destroy(a);
    }
}

static void borrowed_values_change_in_place(void **state)
{
    for (const char *const *choice = choices; *choice; choice++) {
        if (!choose(*choice))
            continue;
        cantle_vector *values = VECTOR(1, 2, 3);
        cantle_sparse arrays = {CANTLE_CSR,
                                2,
                                3,
                                3,
                                device_copy_of((int32_t[]){0, 2, 3}, 12),
                                device_copy_of((int32_t[]){0, 2, 1}, 12),
                                cantle_vector_memory(values, NULL),
                                CANTLE_INT32,
                                CANTLE_INT32,
                                real_type};
        cantle_matrix *a = NULL;
        if (strcmp(*choice, "sliced") == 0) {
            assert_fails(cantle_matrix_wrap(device, &arrays, options, &a, &error), CANTLE_UNSUPPORTED, "is a copy");
            continue;
        }
        assert_ok(cantle_matrix_wrap(device, &arrays, options, &a, &error));
        assert_is_the_example(a, 1);
        assert_ok(cantle_axpby_clamp(4, values, 0, NULL, NULL, NULL, values, &error));
        assert_ok(cantle_matrix_update(a, NULL, &error));
        assert_is_the_example(a, 4);
        cantle_matrix_destroy(a);
    }
}

static void borrowing_by_name_needs_no_set_up(void **state)
{
    cantle_sparse arrays = on_device(forms[1]);
    cantle_matrix *a = NULL;
    cantle_batch *nothing = NULL;
    assert_fails(cantle_matrix_wrap(device, &arrays, NULL, &a, &error), CANTLE_BAD_INPUT, "only CSR");
    arrays = forms[0];
    arrays.values = forms[1].values;
    arrays.value_type = CANTLE_FP32;
    arrays = on_device(arrays);
    choose("warp");
    assert_ok(cantle_batch_begin(device, &error)); /* which refuses any wait */
    assert_ok(cantle_matrix_wrap(device, &arrays, options, &a, &error));
    assert_ok(cantle_batch_end(device, &nothing, &error));
    assert_int_equal(cantle_matrix_describe(a)->device_bytes, 0);
    cantle_batch_destroy(nothing);
    cantle_matrix_destroy(a);
    arrays.nnz = 3;
    assert_fails(cantle_matrix_wrap(device, &arrays, NULL, &a, &error), CANTLE_BAD_INPUT, "must end at nnz");
}

static cantle_sparse view_of(const csr *a)
{
    return (cantle_sparse){CANTLE_CSR, a->rows,  a->cols,      csr_nnz(a),   a->start,
                           a->index,   a->value, CANTLE_INT64, CANTLE_INT32, CANTLE_FP64};
}

enum { HEIGHT = 9000, WIDTH = 8000 };

/* From all ones, which the sliced layout does not store, to all different. Whole numbers keep the sums exact. */
static void assert_batch_survives_new_values(csr host)
{
    static double ones[WIDTH], expected[HEIGHT];
    cantle_sparse arrays = view_of(&host);
    for (int k = 0; k < WIDTH; k++)
        ones[k] = 1;
    cantle_vector *x = vector_of(ones, WIDTH), *y = vector_of(NULL, HEIGHT);
    for (const char *const *choice = choices; *choice; choice++) {
        if (!choose(*choice))
            continue;
        cantle_matrix *a = NULL;
        cantle_batch *product = NULL;
        for (int64_t spread = 1; spread <= 1000; spread *= 10) {
            for (int64_t k = 0; k < arrays.nnz; k++)
                host.value[k] = (double)(1 + k % spread);
            assert_ok(a ? cantle_matrix_update(a, &arrays, &error)
                        : cantle_matrix_create(device, &arrays, options, &a, &error));
            if (!product) {
                assert_ok(cantle_batch_begin(device, &error));
                assert_ok(cantle_spmv(1, a, x, 0, y, &error));
                assert_ok(cantle_batch_end(device, &product, &error));
            }
            assert_ok(cantle_batch_run(product, &error));
            csr_multiply(&host, ones, expected, 1);
            assert_elements(y, expected, HEIGHT);
        }
        cantle_batch_destroy(product);
        cantle_matrix_destroy(a);
    }
}

static void a_batch_survives_new_values(void **state)
{
    pool memory = {0};
    matrix_recipe recipe = {"", HEIGHT, WIDTH, 0, 9, 3, 7000, VALUES_ONE};
    assert_batch_survives_new_values(random_matrix(&memory, &recipe, 1));
    recipe.shortest = 7;
    assert_batch_survives_new_values(random_diagonals(&memory, &recipe, 1));
    pool_release(&memory);
}

static void a_cpu_stores_no_indices_for_diagonals(void **state)
{
    if (!backend_is("cpu"))
        skip();
    pool memory = {0};
    csr host = random_diagonals(&memory, &(matrix_recipe){"", HEIGHT, HEIGHT, 24, 25, 0, 0, VALUES_ONE}, 1);
    cantle_sparse arrays = view_of(&host);
    cantle_matrix *a = NULL;
    assert_ok(cantle_matrix_create(device, &arrays, NULL, &a, &error));
    assert_string_equal(cantle_matrix_describe(a)->variant, "sliced");
    assert_true(cantle_matrix_describe(a)->product_bytes < arrays.nnz);
    cantle_matrix_destroy(a);
    pool_release(&memory);
}

static void multiply_on_threads(const cantle_sparse *arrays, const double *x, int threads, double *y)
{
    cantle_device *own = NULL;
    cantle_matrix *a = NULL;
    cantle_vector *from = NULL, *to = NULL;
    assert_ok(cantle_options_set_number(options, "threads", threads, &error));
    assert_ok(cantle_device_open(options, &own, &error));
    assert_ok(cantle_matrix_create(own, arrays, options, &a, &error));
    assert_ok(cantle_vector_wrap(own, CANTLE_FP64, arrays->cols, (void *)x, 0, &from, &error));
    assert_ok(cantle_vector_wrap(own, CANTLE_FP64, arrays->rows, y, 0, &to, &error));
    assert_ok(cantle_spmv(1, a, from, 0, to, &error));
    cantle_vector_destroy(from);
    cantle_vector_destroy(to);
    cantle_matrix_destroy(a);
    cantle_device_close(own);
}

/* Uneven rows are sorted in windows that end where the threads' shares do. */
static void products_have_the_same_bits_on_any_number_of_threads(void **state)
{
    if (!backend_is("cpu"))
        skip();
    static double x[WIDTH], alone[HEIGHT], shared[HEIGHT];
    pool memory = {0};
    csr host = random_matrix(&memory, &(matrix_recipe){"", HEIGHT, WIDTH, 0, 150, 16, 7000, VALUES_RANDOM}, 1);
    cantle_sparse arrays = view_of(&host);
    for (int k = 0; k < WIDTH; k++)
        x[k] = sin(k);
    choose("sliced");
    multiply_on_threads(&arrays, x, 1, alone);
    for (int threads = 2; threads <= 7; threads += 5) {
        multiply_on_threads(&arrays, x, threads, shared);
        assert_memory_equal(shared, alone, sizeof alone);
    }
    pool_release(&memory);
}

/* Diagonals are read 32 elements at a time, whether or not each has an entry. */
static void a_product_reads_nothing_outside_x(void **state)
{
    if (!backend_is("cpu"))
        skip();
    long page = sysconf(_SC_PAGESIZE);
    int32_t cols = (int32_t)(page / sizeof(double));
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
    double *x = (double *)(pages + page);
    for (int k = 0; k < cols; k++)
        x[k] = k;
    pool memory = {0};
    csr host = random_diagonals(&memory, &(matrix_recipe){"", cols + 9, cols, 7, 7, 0, 0, VALUES_FEW}, 1);
    cantle_sparse arrays = view_of(&host);
    double *y = POOL_ARRAY(&memory, double, host.rows), *expected = POOL_ARRAY(&memory, double, host.rows);
    choose("sliced");
    multiply_on_threads(&arrays, x, 1, y);
    csr_multiply(&host, x, expected, 1);
    assert_memory_equal(y, expected, host.rows * sizeof *y);
    pool_release(&memory);
    munmap(pages, 3 * page);
}

/* Each row is one run of columns: far from its neighbours' at first, and then next to them. */
static void a_gpu_reads_along_rows_where_their_columns_are_closer(void **state)
{
    enum { LONG_SIDE = 80000, RUN = 8 };
    pool memory = {0};
    csr host = random_matrix(&memory, &(matrix_recipe){"", LONG_SIDE, LONG_SIDE + RUN, RUN, RUN, 0, 0, VALUES_ONE}, 1);
    cantle_sparse arrays = view_of(&host);
    cantle_variant_choice cpu, gpu;
    for (int64_t stride = 1009; stride > 0; stride -= 1008) {
        for (int64_t k = 0; k < arrays.nnz; k++)
            host.index[k] = (int32_t)(k / RUN * stride % LONG_SIDE + k % RUN);
        assert_ok(cantle_choose_variants(&arrays, NULL, &cpu, &gpu, &error));
        assert_string_equal(gpu.variant, stride > 1 ? "block" : "sliced");
    }
    pool_release(&memory);
}

static void new_values_reach_the_transpose_and_dense_products(void **state)
{
    cantle_matrix *a = NULL;
    cantle_sparse arrays = forms[2];
    choose("sliced");
    assert_ok(cantle_matrix_create(device, forms, options, &a, &error));
    assert_is_the_example(a, 1);
    arrays.values = (double[]){2, 4, 2, 4};
    assert_ok(cantle_matrix_update(a, &arrays, &error));
    assert_is_the_example(a, 2);
    arrays.values = (double[]){7, 7, 7, NAN};
    assert_fails(cantle_matrix_update(a, &arrays, &error), CANTLE_BAD_INPUT, "NaN");
    arrays.nnz = 2;
    assert_fails(cantle_matrix_update(a, &arrays, &error), CANTLE_BAD_INPUT, "own pattern");
    assert_is_the_example(a, 2);
    cantle_matrix_destroy(a);
}

static void wrong_operands_are_named(void **state)
{
    cantle_matrix *a = NULL;
    cantle_batch *nothing = NULL;
    cantle_vector *x = VECTOR(1, 2, 3), *y = VECTOR(1, 2), *inside = NULL, *wide_x = vector_of(NULL, 6),
                  *wide_y = vector_of(NULL, 4);
    assert_ok(cantle_matrix_create(device, forms, NULL, &a, &error));
    assert_fails(cantle_spmv(1, a, y, 0, y, &error), CANTLE_BAD_INPUT, "x must have 3 elements, not 2");
    assert_fails(cantle_spmv(1, a, x, 0, NULL, &error), CANTLE_BAD_INPUT, "y is NULL");
    assert_fails(cantle_spmm(1, a, x, 0, y, -1, &error), CANTLE_BAD_INPUT, "not -1");
    assert_fails(cantle_matrix_set_vendor_algorithm(a, 1, &error), CANTLE_BAD_INPUT, "vendor");
    assert_ok(cantle_vector_wrap(device, real_type, 2, cantle_vector_memory(x, NULL), 0, &inside, &error));
    assert_fails(cantle_spmv(1, a, x, 0, inside, &error), CANTLE_BAD_INPUT, "overlap");
    assert_ok(cantle_batch_begin(device, &error));
    assert_fails(cantle_spmm(1, a, wide_x, 0, wide_y, 2, &error), CANTLE_BAD_INPUT, "once before the batch");
    assert_ok(cantle_batch_end(device, &nothing, &error));
    cantle_batch_destroy(nothing);
    cantle_vector_destroy(inside);
    cantle_matrix_destroy(a);
}

/* Array libraries give an empty array no address. */
static void matrix_with_no_columns_reads_no_x(void **state)
{
    cantle_sparse empty = {CANTLE_CSR,   2,          0, 0, (const int32_t[]){0, 0, 0}, NULL, NULL, CANTLE_INT32,
                           CANTLE_INT32, CANTLE_FP64};
    cantle_vector *x = NULL;
    assert_ok(cantle_vector_wrap(device, real_type, 0, NULL, 0, &x, &error));
    for (const char *const *choice = choices; *choice; choice++) {
        if (!choose(*choice))
            continue;
        cantle_matrix *a = NULL;
        cantle_vector *y = VECTOR(1, 2);
        assert_ok(cantle_matrix_create(device, &empty, options, &a, &error));
        assert_ok(cantle_spmv(1, a, x, 3, y, &error));
        assert_vector(y, 3, 6);
        cantle_matrix_destroy(a);
    }
    cantle_vector_destroy(x);
}

static void the_choice_is_known_without_a_device(void **state)
{
    cantle_matrix *a = NULL;
    cantle_variant_choice cpu, gpu;
    assert_ok(cantle_matrix_create(device, forms, NULL, &a, &error));
    assert_ok(cantle_choose_variants(forms + 1, NULL, &cpu, &gpu, &error));
    cantle_variant_choice choice = cantle_device_describe(device)->is_gpu ? gpu : cpu;
    assert_string_equal(choice.variant, cantle_matrix_describe(a)->variant);
    assert_string_equal(choice.reason, cantle_matrix_describe(a)->reason);
    assert_non_null(strstr(choice.reason, "1.5 entries on average and 2 at most"));
    cantle_matrix_destroy(a);
}

static cantle_status use_everything(void *user, cantle_error *error)
{
    cantle_device *own = NULL;
    cantle_matrix *a = NULL, *flipped = NULL;
    cantle_vector *x = NULL, *y = NULL;
    cantle_batch *product = NULL;
    bool failed = cantle_device_open(options, &own, error) ||
                  cantle_matrix_create_from_device(own, forms, options, &a, error) ||
                  cantle_matrix_transpose(a, &flipped, error) || cantle_vector_create(own, CANTLE_FP64, 6, &x, error) ||
                  cantle_vector_create(own, CANTLE_FP64, 4, &y, error) || cantle_spmm(1, a, x, 0, y, 2, error) ||
                  cantle_matrix_update(a, forms + 1, error) || cantle_batch_begin(own, error) ||
                  cantle_spmm(1, a, x, 0, y, 2, error) || cantle_batch_end(own, &product, error);
    cantle_batch_destroy(product);
    cantle_vector_destroy(x);
    cantle_vector_destroy(y);
    cantle_matrix_destroy(a);
    cantle_device_close(own);
    return failed ? error->status : CANTLE_OK;
}

static void failed_allocations_are_survived(void **state)
{
    if (!backend_is("cpu"))
        skip();
    choose("sliced");
    assert_survives_failed_allocations(use_everything, NULL);
    choose("block");
    assert_survives_failed_allocations(use_everything, NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_and_memory_gives_one_matrix),
        cmocka_unit_test(borrowed_values_change_in_place),
        cmocka_unit_test(borrowing_by_name_needs_no_set_up),
        cmocka_unit_test(a_batch_survives_new_values),
        cmocka_unit_test(a_cpu_stores_no_indices_for_diagonals),
        cmocka_unit_test(products_have_the_same_bits_on_any_number_of_threads),
        cmocka_unit_test(a_product_reads_nothing_outside_x),
        cmocka_unit_test(a_gpu_reads_along_rows_where_their_columns_are_closer),
        cmocka_unit_test(new_values_reach_the_transpose_and_dense_products),
        cmocka_unit_test(wrong_operands_are_named),
        cmocka_unit_test(matrix_with_no_columns_reads_no_x),
        cmocka_unit_test(the_choice_is_known_without_a_device),
        cmocka_unit_test(failed_allocations_are_survived),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
