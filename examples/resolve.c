/* Builds a small LP from arrays and solves it, then changes a price and solves again from the last point.
 *
 *     maximise  3 tables + 2 chairs
 *     timber:   2 tables + 1 chairs <= 100
 *     hours:    1 tables + 1 chairs <= 80
 *               0 <= tables <= 40,  0 <= chairs
 */
#include <cantle/cantle.h>
#include <math.h>
#include <stdio.h>

static const cantle_lp workshop = {
    .matrix = {.format = CANTLE_CSR,
               .rows = 2,
               .cols = 2,
               .nnz = 4,
               .row = (const int32_t[]){0, 2, 4},
               .col = (const int32_t[]){0, 1, 0, 1},
               .values = (const double[]){2, 1, 1, 1},
               .row_type = CANTLE_INT32,
               .col_type = CANTLE_INT32,
               .value_type = CANTLE_FP64},
    .cost = (const double[]){3, 2},
    .col_upper = (const double[]){40, INFINITY},
    .row_upper = (const double[]){100, 80},
    .maximize = true,
};

static cantle_status solve_and_print(cantle_solver *solver, cantle_error *error)
{
    cantle_result *result = NULL;
    cantle_status status = cantle_solver_run(solver, &result, error);
    if (status == CANTLE_OK)
        printf("%s: %.2f tables and %.2f chairs earn %.2f; one more unit of timber is worth %.2f\n",
               cantle_outcome_name(result->outcome), result->x[0], result->x[1], result->objective, result->y[0]);
    cantle_result_destroy(result);
    return status;
}

int main(void)
{
    cantle_options *options = NULL;
    cantle_model *model = NULL;
    cantle_solver *solver = NULL;
    cantle_error error;
    const double new_prices[] = {5, 2};

    /* CANTLE_OK is zero, so the first call that fails ends the chain. */
    bool failed = cantle_options_create(&options, &error) || cantle_options_set(options, "tol", "1e-8", &error) ||
                  cantle_options_set(options, "reusable", "on", &error) ||
                  cantle_model_create(&workshop, &model, &error) || cantle_solver_create(options, &solver, &error) ||
                  cantle_solver_set_model(solver, model, &error) || solve_and_print(solver, &error) ||
                  cantle_solver_set_costs(solver, new_prices, &error) || solve_and_print(solver, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);

    cantle_solver_destroy(solver);
    cantle_model_destroy(model);
    cantle_options_destroy(options);
    return failed;
}
