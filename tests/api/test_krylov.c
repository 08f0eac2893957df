/* How each method ends. The conformance suite checks their answers. */
#include "tests/api/each_device.h"

enum { MOST_ROWS = 60 };
static const char *const methods[] = {"gmres", "bicgstab", "cg"};

#define SET(name, value) assert_ok(cantle_options_set(options, name, value, &error))

/* False past the last. */
static bool use_method(int k)
{
    if (k < 3)
        SET("krylov", methods[k]);
    return k < 3;
}

/* With these three on each row's places before, on and after the diagonal; the corners close a ring. */
static cantle_block_matrix *ring_of(int32_t rows, double before, double diagonal, double after)
{
    int32_t row[3 * MOST_ROWS], col[3 * MOST_ROWS];
    double values[3 * MOST_ROWS];
    for (int32_t k = 0; k < 3 * rows; k++) {
        row[k] = k / 3;
        col[k] = (k / 3 + k % 3 - 1 + rows) % rows;
        values[k] = (double[]){before, diagonal, after}[k % 3];
    }
    cantle_sparse arrays = {CANTLE_COO, rows, rows, 3 * (int64_t)rows, row, col, values, CANTLE_INT32, CANTLE_INT32, 0};
    cantle_block_matrix *a = NULL;
    assert_ok(cantle_block_matrix_create(device, &arrays, 1, options, &a, &error));
    return a;
}

/* Solves for `scale` in the first row and 0 in the rest, checks the reported residual, and destroys the matrix. */
static cantle_krylov_result solve(cantle_block_matrix *a, double scale)
{
    int64_t rows = cantle_block_matrix_describe(a)->rows;
    cantle_vector *b = vector_of((double[MOST_ROWS]){scale}, rows), *x = vector_of(NULL, rows);
    cantle_krylov *solver = NULL;
    const cantle_krylov_result *result = NULL;
    assert_ok(cantle_krylov_create(a, NULL, options, &solver, &error));
    assert_ok(cantle_krylov_solve(solver, b, x, &result, &error));
    cantle_krylov_result copy = *result;
    double norm = 0;
    assert_ok(cantle_block_spmv(-1 / scale, a, x, 1 / scale, b, &error));
    assert_ok(cantle_dot(b, b, &norm, &error));
    assert_close(copy.residual, sqrt(norm), real_type == CANTLE_FP64 ? 1e-14 : 1e-6);
    assert_true(copy.residual <= 1);
    assert_int_equal(copy.outcome == CANTLE_KRYLOV_CONVERGED, copy.residual <= copy.tolerance);
    cantle_krylov_destroy(solver);
    cantle_block_matrix_destroy(a);
    return copy;
}

/* A symmetric ring of 8 has 5 distinct eigenvalues. */
static void each_method_ends_with_the_last_eigenvalue_at_any_scale(void **state)
{
    double huge = real_type == CANTLE_FP64 ? 1e200 : 1e25, scales[] = {1, huge, 1 / huge};
    for (int k = 0; use_method(k); k++) {
        for (int s = 0; s < 3; s++) {
            cantle_krylov_result result = solve(ring_of(8, -1, 2.5, -1), scales[s]);
            assert_int_equal(result.outcome, CANTLE_KRYLOV_CONVERGED);
            assert_int_equal(result.iterations, 5);
            assert_string_equal(result.method, methods[k]);
        }
    }
}

/* A shift of 9 places gives GMRES nothing before its ninth iteration, and the others a zero to divide by. */
static void stagnation_and_breakdown_end_a_solve(void **state)
{
    SET("restart", "8");
    for (int k = 0; use_method(k); k++) {
        cantle_krylov_result result = solve(ring_of(9, 1, 0, 0), 1);
        assert_int_equal(result.outcome, k == 0 ? CANTLE_KRYLOV_STAGNATED : CANTLE_KRYLOV_BREAKDOWN);
        assert_int_equal(result.iterations, k == 0 ? 8 : 0);
    }
    SET("krylov", "gmres");
    SET("restart", "9");
    assert_int_equal(solve(ring_of(9, 1, 0, 0), 1).outcome, CANTLE_KRYLOV_CONVERGED);
}

static void a_system_with_no_solution_is_given_up(void **state)
{
    for (int k = 0; use_method(k); k++) {
        assert_in_range(solve(ring_of(12, -1, 2, -1), 1).outcome, CANTLE_KRYLOV_STAGNATED, CANTLE_KRYLOV_BREAKDOWN);
        assert_int_equal(solve(ring_of(3, 0, 0, 0), 1).outcome, CANTLE_KRYLOV_BREAKDOWN);
    }
}

static bool always(void *user)
{
    return true;
}

static void limits_stop_at_once(void **state)
{
    SET("iteration-limit", "3");
    for (int k = 0; use_method(k); k++) {
        cantle_krylov_result result = solve(ring_of(MOST_ROWS, -1, 2.5, -1), 1);
        assert_int_equal(result.outcome, CANTLE_KRYLOV_ITERATION_LIMIT);
        assert_true(result.iterations == 3 && result.residual < 0.5);
    }
    cantle_options_on_interrupt(options, always, NULL);
    assert_int_equal(solve(ring_of(8, -1, 3, -1), 1).outcome, CANTLE_KRYLOV_INTERRUPTED);
    SET("time-limit", "0");
    assert_int_equal(solve(ring_of(8, -1, 3, -1), 1).outcome, CANTLE_KRYLOV_TIME_LIMIT);
}

static void the_start_and_the_right_hand_side_are_looked_at_first(void **state)
{
    cantle_block_matrix *a = ring_of(3, -1, 4, -1);
    cantle_krylov *solver = NULL;
    const cantle_krylov_result *result = NULL;
    cantle_vector *x = VECTOR(1, 1, 1);
    assert_ok(cantle_krylov_create(a, NULL, options, &solver, &error));
    assert_fails(cantle_krylov_solve(solver, VECTOR(1, NAN, 1), x, &result, &error), CANTLE_BAD_INPUT, "b is not");
    assert_fails(cantle_krylov_solve(solver, x, VECTOR(1, NAN, 1), &result, &error), CANTLE_BAD_INPUT, "start");
    assert_fails(cantle_krylov_solve(solver, x, x, &result, &error), CANTLE_BAD_INPUT, "overlap");
    assert_ok(cantle_krylov_solve(solver, VECTOR(2, 2, 2), x, &result, &error));
    assert_true(result->outcome == CANTLE_KRYLOV_CONVERGED && result->iterations == 0);
    assert_ok(cantle_krylov_solve(solver, VECTOR(0, 0, 0), x, &result, &error));
    assert_vector(x, 0, 0, 0);
    cantle_krylov_destroy(solver);
    cantle_block_matrix_destroy(a);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_method_ends_with_the_last_eigenvalue_at_any_scale),
        cmocka_unit_test(stagnation_and_breakdown_end_a_solve),
        cmocka_unit_test(a_system_with_no_solution_is_given_up),
        cmocka_unit_test(limits_stop_at_once),
        cmocka_unit_test(the_start_and_the_right_hand_side_are_looked_at_first),
    };
    return RUN_ON_EACH_DEVICE(tests);
}
