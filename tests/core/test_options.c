#include "core/options.h"
#include "tests/support/support.h"

static void defaults_set_no_limit(void **state)
{
    cantle_options options = options_or_defaults(NULL);
    assert_close(options.tol, 1e-4, 0);
    assert_true(isinf(options.time_limit));
    assert_true(options.iteration_limit == INT64_MAX);
    assert_int_equal(options.presolve, SWITCH_ON);
    assert_int_equal(options.device, -1);
}

static void every_option_accepts_its_own_default(void **state)
{
    cantle_options options = options_or_defaults(NULL);
    for (int k = 0; cantle_option_at(k); k++)
        assert_ok(cantle_options_set(&options, cantle_option_at(k)->name, cantle_option_at(k)->default_value, &error));
}

static void choices_and_their_names_agree(void **state)
{
    cantle_options options = options_or_defaults(NULL);
    for (spmv_choice variant = SPMV_HEURISTIC; variant <= SPMV_VENDOR; variant++) {
        assert_ok(cantle_options_set(&options, "spmv", spmv_name(variant), &error));
        assert_int_equal(options.spmv, variant);
    }
    for (backend_choice backend = BACKEND_AUTO; backend <= BACKEND_OPENCL; backend++) {
        assert_ok(cantle_options_set(&options, "backend", backend_name(backend), &error));
        assert_int_equal(options.backend, backend);
    }
}

static void bad_values_are_named_and_change_nothing(void **state)
{
    cantle_options options = options_or_defaults(NULL);
    assert_ok(cantle_options_set(&options, "time_limit", "2.5", &error));
    assert_fails(cantle_options_set(&options, "time-limit", "4,5", &error), CANTLE_BAD_INPUT, "'4,5'");
    assert_fails(cantle_options_set(&options, "time-limit", "nan", &error), CANTLE_BAD_INPUT, "at least 0");
    assert_fails(cantle_options_set(&options, "threads", "1.5", &error), CANTLE_BAD_INPUT, "whole number");
    assert_fails(cantle_options_set(&options, "backend", "cud", &error), CANTLE_BAD_INPUT, "auto|cpu");
    assert_fails(cantle_options_set_number(&options, "tolerance", 1, &error), CANTLE_BAD_INPUT, "no option");
    assert_close(options.time_limit, 2.5, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(defaults_set_no_limit),
        cmocka_unit_test(every_option_accepts_its_own_default),
        cmocka_unit_test(choices_and_their_names_agree),
        cmocka_unit_test(bad_values_are_named_and_change_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
