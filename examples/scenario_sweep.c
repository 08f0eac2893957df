/* Solves one LP for every pair of a gas price and a demand, as one batch. The highest demand cannot be met.
 *
 *     minimise  30 coal + PRICE gas
 *     supply:   wind + coal +     gas >= DEMAND
 *     carbon:          coal + 0.4 gas <= 56
 *               0 <= wind <= 40,  0 <= coal <= 50,  0 <= gas <= 60
 */
#include <cantle/cantle.h>
#include <math.h>
#include <stdio.h>

enum { WIND, COAL, GAS, PLANTS };
enum { SUPPLY, CARBON, ROWS };
enum { PRICES = 2, DEMANDS = 4, SCENARIOS = PRICES * DEMANDS };

static const cantle_lp dispatch = {
    .matrix = {.format = CANTLE_COO,
               .rows = ROWS,
               .cols = PLANTS,
               .nnz = 5,
               .row = (const int32_t[]){SUPPLY, SUPPLY, SUPPLY, CARBON, CARBON},
               .col = (const int32_t[]){WIND, COAL, GAS, COAL, GAS},
               .values = (const double[]){1, 1, 1, 1, 0.4},
               .row_type = CANTLE_INT32,
               .col_type = CANTLE_INT32,
               .value_type = CANTLE_FP64},
    .col_upper = (const double[]){40, 50, 60},
    .row_upper = (const double[]){INFINITY, 56},
};

static void print_scenario(double price, double demand, const cantle_result *result)
{
    printf("gas at %.0f, demand %3.0f: ", price, demand);
    if (result->outcome == CANTLE_OPTIMAL)
        printf("costs %4.0f, and one more unit %.2f\n", result->objective, result->y[SUPPLY]);
    else
        printf("%s\n", cantle_outcome_name(result->outcome));
}

static cantle_status sweep(cantle_solver *solver, cantle_error *error)
{
    const double prices[PRICES] = {20, 50}, demands[DEMANDS] = {60, 85, 120, 150};
    double cost[SCENARIOS][PLANTS], row_lower[SCENARIOS][ROWS];
    for (int k = 0; k < SCENARIOS; k++) {
        cost[k][WIND] = 0, cost[k][COAL] = 30, cost[k][GAS] = prices[k / DEMANDS];
        row_lower[k][SUPPLY] = demands[k % DEMANDS], row_lower[k][CARBON] = -INFINITY;
    }

    /* The vectors that are left out are the solver's own. */
    cantle_lp_batch batch = {.count = SCENARIOS, .cost.host = cost[0], .row_lower.host = row_lower[0]};
    cantle_result *results[SCENARIOS];
    cantle_error member_errors[SCENARIOS];
    cantle_status status = cantle_solver_run_batch(solver, &batch, results, member_errors, error);
    for (int k = 0; status == CANTLE_OK && k < SCENARIOS; k++) {
        if (results[k])
            print_scenario(cost[k][GAS], row_lower[k][SUPPLY], results[k]);
        else
            printf("scenario %d is malformed: %s\n", k, member_errors[k].message);
        cantle_result_destroy(results[k]);
    }
    return status;
}

int main(void)
{
    cantle_options *options = NULL;
    cantle_model *model = NULL;
    cantle_solver *solver = NULL;
    cantle_error error;

    bool failed = cantle_options_create(&options, &error) || cantle_options_set(options, "tol", "1e-8", &error) ||
                  cantle_model_create(&dispatch, &model, &error) || cantle_solver_create(options, &solver, &error) ||
                  cantle_solver_set_model(solver, model, &error) || sweep(solver, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);

    cantle_solver_destroy(solver);
    cantle_model_destroy(model);
    cantle_options_destroy(options);
    return failed;
}
