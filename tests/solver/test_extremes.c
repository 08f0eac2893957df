/* LPs at the edges: of fp64's range, and of having anything to solve. */
#include "core/base/random.h"
#include "solver/lp/model.h"
#include "tests/solver/cases.h"

#include <stdio.h>
#include <stdlib.h>

static const char *const ways[] = {"presolve=on", "presolve=off", "presolve=off method=classic",
                                   "presolve=off precision=mixed", "presolve=off precision=fp32"};
enum { WAYS = sizeof ways / sizeof *ways };

static void expect_in_every_way(const char *text, cantle_outcome outcome, double objective)
{
    cantle_model *model = NULL;
    assert_ok(cantle_model_parse(text, strlen(text), "model.lp", NULL, &model, &error));
    for (int way = 0; way < WAYS; way++) {
        cantle_result *result = solve_checked(cantle_model_view(model), options_of("tol=1e-6 %s", ways[way]));
        if (result->outcome != outcome)
            fail_msg("%s with %s on\n%s", cantle_outcome_name(result->outcome), ways[way], text);
        if (outcome == CANTLE_OPTIMAL)
            assert_close(result->objective, objective, 1e-4);
        cantle_result_destroy(result);
    }
    cantle_model_destroy(model);
}

static void solves_without_rows(void **state)
{
    expect_in_every_way("max\n x - y + 0 z + 1\nst\nbounds\n x <= 1e15\n y >= -2\n z free\nend", CANTLE_OPTIMAL, 1e15);
    expect_in_every_way("max\n x - y\nst\nend", CANTLE_DUAL_INFEASIBLE, 0);
}

static void solves_without_columns(void **state)
{
    const double lower[] = {-1, 0, 1};
    for (int64_t rows = 0; rows <= 3; rows++) {
        cantle_lp lp = {.matrix = {CANTLE_COO, rows, 0, 0, NULL, NULL, NULL, CANTLE_INT32, CANTLE_INT32, CANTLE_FP64},
                        .row_lower = lower,
                        .offset = 5};
        cantle_model *model = NULL;
        assert_ok(cantle_model_create(&lp, &model, &error));
        for (int way = 0; way < WAYS; way++) {
            cantle_result *result = solve_checked(cantle_model_view(model), options_of("%s", ways[way]));
            assert_close(result->objective, 5, 0);
            expect_outcome(result, rows < 3 ? CANTLE_OPTIMAL : CANTLE_PRIMAL_INFEASIBLE);
        }
        cantle_model_destroy(model);
    }
}

static void proves_that_an_empty_line_is_at_fault(void **state)
{
    expect_in_every_way("min\n x + y\nst\n x + 2 y >= 1\n 0 x >= 1\nend", CANTLE_PRIMAL_INFEASIBLE, 0);
    expect_in_every_way("min\n x + y - z\nst\n x + 2 y >= 1\nend", CANTLE_DUAL_INFEASIBLE, 0);
}

static void log_names_the_conflict(void **state)
{
    static const char *const cases[][2] = {
        {"min\n x\nst\n low: x + y >= 3\n high: x + y <= 1\n idle: z <= 9\nend", "row low >= 3"},
        {"min\n x\nst\n c: x + y >= 3\nbounds\n 2 <= y <= 1\nend", "column y, 2, is above"},
        {"max\n x\nst\n c: x - y <= 3\nend", "column x can rise"}};
    for (int k = 0; k < 3; k++) {
        cantle_model *model = NULL;
        assert_ok(cantle_model_parse(cases[k][0], strlen(cases[k][0]), "model.lp", NULL, &model, &error));
        log_record log;
        cantle_options options = options_of("presolve=on");
        record_log(&options, &log);
        expect_outcome(solve_checked(cantle_model_view(model), options),
                       k < 2 ? CANTLE_PRIMAL_INFEASIBLE : CANTLE_DUAL_INFEASIBLE);
        assert_in_log(&log, cases[k][1]);
        assert_null(strstr(log.text, "idle"));
        cantle_model_destroy(model);
    }
}

static void crossed_bounds_are_infeasible_until_mended(void **state)
{
    lp_case c = plant_case(&TINY_LP, PLANT_OPTIMUM, 1), crossed = plant_case(&TINY_LP, PLANT_OPTIMUM, 1);
    crossed.row_lower[3] = 1e-9, crossed.row_upper[3] = 0;
    cantle_options options = options_of("tol=1e-8");
    cantle_solver *solver = solver_for(&crossed.lp, &options);
    expect_outcome(run_checked(solver, &crossed.lp), CANTLE_PRIMAL_INFEASIBLE);
    assert_ok(cantle_solver_set_row_bounds(solver, c.row_lower, c.row_upper, &error));
    expect_objective(run_checked(solver, &c.lp), c.planted.objective, 1e-5);
    cantle_solver_destroy(solver);
    release_case(&crossed);
    release_case(&c);
}

static void huge_bounds_that_stand_for_none_do_no_harm(void **state)
{
    for (int k = 0; k < 4 * WAYS; k++) {
        lp_case c = plant_case(k % 2 ? &SPARSE_LP : &MEDIUM_LP, PLANT_OPTIMUM, (uint64_t)k);
        double huge = k / 2 % 2 ? 1e10 : 9e19;
        for (int64_t j = 0; j < c.lp.matrix.cols; j++) {
            c.col_lower[j] = fmax(c.col_lower[j], -huge);
            c.col_upper[j] = fmin(c.col_upper[j], huge);
        }
        expect_objective(solve_checked(&c.lp, options_of("%s", ways[k / 4])), c.planted.objective, 1e-3);
        release_case(&c);
    }
}

static void huge_bound_that_binds_is_reached(void **state)
{
    cantle_model *model = NULL;
    const char *text = "max\n x + y\nst\n x - y <= 1\n y - 2 x <= 1\nbounds\n x <= 1e12\nend";
    assert_ok(cantle_model_parse(text, strlen(text), "model.lp", NULL, &model, &error));
    for (int way = 0; way < 2; way++)
        expect_objective(solve_checked(cantle_model_view(model), options_of("%s", ways[way])), 3e12, 1e-3);
    cantle_model_destroy(model);
}

/* The same LP in other units, so that its coefficients span 10^-2d to 10^2d. */
static void change_units(lp_case *c, double digits, uint64_t seed)
{
    const csr *a = &c->planted.lp.by_col;
    double *row_digits = random_vector(&c->memory, a->cols, -digits, digits, &seed);
    for (int32_t i = 0; i < a->cols; i++) {
        c->row_lower[i] *= pow(10, row_digits[i]);
        c->row_upper[i] *= pow(10, row_digits[i]);
    }
    for (int32_t j = 0; j < a->rows; j++) {
        double unit = pow(10, random_between(&seed, -digits, digits));
        c->cost[j] *= unit;
        c->col_lower[j] /= unit;
        c->col_upper[j] /= unit;
        for (int64_t k = a->start[j]; k < a->start[j + 1]; k++)
            c->values[k] *= unit * pow(10, row_digits[a->index[k]]);
    }
}

static void scaling_undoes_any_choice_of_units(void **state)
{
    for (int k = 0; k < 16; k++) {
        lp_case c = plant_case(k % 2 ? &SPARSE_LP : &MEDIUM_LP, PLANT_OPTIMUM, (uint64_t)k);
        change_units(&c, 6, (uint64_t)k);
        expect_objective(solve_checked(&c.lp, options_of("tol=1e-8 %s", ways[k / 4])), c.planted.objective, 1e-3);
        release_case(&c);
    }
}

/* No scaling mends these, so any outcome will do that the checker accepts. */
static void wild_coefficients_get_an_honest_status(void **state)
{
    for (int k = 0; k < 12 * WAYS; k++) {
        uint64_t random = (uint64_t)k;
        lp_case c = plant_case(k % 2 ? &SPARSE_LP : &TINY_LP, PLANT_OPTIMUM, random);
        double digits = k % 3 ? 12 : 100;
        for (int64_t entry = 0; entry < c.lp.matrix.nnz; entry++)
            c.values[entry] *= pow(10, random_between(&random, -digits, digits));
        cantle_result_destroy(solve_checked(&c.lp, options_of("iteration-limit=5000 %s", ways[k / 12])));
        release_case(&c);
    }
}

static void start_that_overflows_is_given_up(void **state)
{
    lp_case c = plant_case(&MEDIUM_LP, PLANT_OPTIMUM, 1);
    double *start = POOL_ARRAY(&c.memory, double, MEDIUM_LP.cols);
    for (int32_t j = 0; j < MEDIUM_LP.cols; j++)
        start[j] = j % 2 ? 1e300 : -1e300;
    for (int way = 0; way < WAYS; way++) {
        cantle_options options = options_of("%s", ways[way]);
        cantle_solver *solver = solver_for(&c.lp, &options);
        assert_ok(cantle_solver_set_start(solver, start, start, &error));
        expect_objective(run_checked(solver, &c.lp), c.planted.objective, 1e-1);
        cantle_solver_destroy(solver);
    }
    release_case(&c);
}

/* Each start passes if its sums are taken as fp64 rounds them: the dual objective, a column's, and a row's. */
static void start_whose_huge_terms_cancel_is_not_taken_for_optimal(void **state)
{
    const struct {
        const char *text;
        double x[3], y[3], optimum;
    } starts[] = {
        {"min\n - a + 0 b\nst\n b >= 1\n a + b <= 9\nbounds\n a <= 5\n b <= 1\nend\n", {0, 1}, {1e20, 0}, -5},
        {"min\n 0 a - b + 0 c\nst\n a - c = 0\n b - a <= 0\n a - c = 0\nbounds\n b <= 5\nend\n",
         {0},
         {1e20, -1, -1e20},
         -5},
        {"min\n 0 a - b + 0 c\nst\n a + b - c <= 1\n a - c = 0\nbounds\n b <= 5\nend\n", {1e20, 5, 1e20}, {0}, -1},
    };
    for (size_t k = 0; k < 2 * sizeof starts / sizeof *starts; k++) {
        cantle_model *model = NULL;
        assert_ok(cantle_model_parse(starts[k / 2].text, strlen(starts[k / 2].text), "start.lp", NULL, &model, &error));
        cantle_options options = options_of("%s", k % 2 ? "vertex=auto" : "criterion=norm presolve=off");
        cantle_solver *solver = solver_with(model, &options);
        assert_ok(cantle_solver_set_start(solver, starts[k / 2].x, starts[k / 2].y, &error));
        expect_objective(run_checked(solver, cantle_model_view(model)), starts[k / 2].optimum, 1e-3);
        cantle_solver_destroy(solver);
        cantle_model_destroy(model);
    }
}

/* Each x may be `growth` times the one before, and the first is 0. So all are, but the least violation frees them. */
static cantle_model *chain_model(int links, double growth)
{
    printed_model printed;
    FILE *file = begin_printing(&printed);
    fputs("min\n", file);
    for (int t = 0; t < links; t++)
        fprintf(file, " + %d z%d + %d w%d\n", 1 + t % 3, t, 2 + t % 2, t);
    fputs("st\n x0 <= 0\n", file);
    for (int t = 0; t < links; t++)
        fprintf(file, " x%d + z%d + 2 w%d + z%d >= %d\n x%d - %g x%d <= 0\n", t, t, t, (t + 1) % links, 1 + t % 4,
                t + 1, growth, t);
    fputs("bounds\n", file);
    for (int t = 0; t < links; t++)
        fprintf(file, " x%d <= 1\n", t);
    fputs("end\n", file);
    return parse_printed(&printed);
}

static double reversed_dual_residual(const cantle_model *model, const cantle_result *result)
{
    const csr *a = &model->by_col;
    double largest = 0;
    for (int32_t col = 0; col < a->rows; col++) {
        double reduced = model->lp.cost[col];
        for (int64_t k = a->start[col + 1] - 1; k >= a->start[col]; k--)
            reduced -= a->value[k] * result->y[a->index[k]];
        largest = fmax(largest, fabs(reduced - result->reduced_costs[col]));
    }
    return largest;
}

/* The optimum, from the simplex method with a growth of 1, does not depend on the growth. */
static void steep_chain_of_zeros_gets_multipliers_that_hold_in_any_order(void **state)
{
    const double growths[] = {1, 1.5, 3.5, 3.7, 40};
    for (size_t k = 0; k < sizeof growths / sizeof *growths; k++) {
        cantle_model *model = chain_model(60, growths[k]);
        cantle_result *result =
            solve_checked(cantle_model_view(model), options_of("tol=1e-8 vertex=off iteration_limit=20000"));
        assert_close(reversed_dual_residual(model, result), 0, 1e-7);
        expect_objective(result, 127.5, 1e-7);
        cantle_model_destroy(model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(solves_without_rows),
        cmocka_unit_test(solves_without_columns),
        cmocka_unit_test(proves_that_an_empty_line_is_at_fault),
        cmocka_unit_test(log_names_the_conflict),
        cmocka_unit_test(crossed_bounds_are_infeasible_until_mended),
        cmocka_unit_test(huge_bounds_that_stand_for_none_do_no_harm),
        cmocka_unit_test(huge_bound_that_binds_is_reached),
        cmocka_unit_test(scaling_undoes_any_choice_of_units),
        cmocka_unit_test(wild_coefficients_get_an_honest_status),
        cmocka_unit_test(start_that_overflows_is_given_up),
        cmocka_unit_test(start_whose_huge_terms_cancel_is_not_taken_for_optimal),
        cmocka_unit_test(steep_chain_of_zeros_gets_multipliers_that_hold_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
