/* Each reduction, on a few lines added to an LP that cannot be reduced. */
#include "tests/presolve/dense_lp.h"

enum { CORE = 3 };

#define ENTRIES(...) ((const double[DENSE_MAX]){__VA_ARGS__})

/* Until `reduce`, `cost` holds the reduced costs at the optimum. */
static dense_lp core(void)
{
    return (dense_lp){CORE,
                      CORE,
                      .a = {{2, 1, 1}, {1, 2, 1}, {1, 1, 2}},
                      .row_bounds = {{4, INF}, {4, INF}, {4, INF}},
                      .col_bounds = {{0, 10}, {0, 10}, {0, 10}},
                      .x = {1, 1, 1},
                      .y = {1, 2, 3}};
}

/* The entries are in the core's rows, which stay tight. */
static void add_column(dense_lp *lp, const double *entries, double lower, double upper, double x, double reduced_cost)
{
    int j = lp->cols++;
    for (int i = 0; i < CORE; i++) {
        lp->a[i][j] = entries[i];
        lp->row_bounds[i][0] += entries[i] * x;
    }
    lp->col_bounds[j][0] = lower;
    lp->col_bounds[j][1] = upper;
    lp->x[j] = x;
    lp->cost[j] = reduced_cost;
}

static void add_row(dense_lp *lp, const double *entries, double lower, double upper, double y)
{
    int i = lp->rows++;
    memcpy(lp->a[i], entries, sizeof lp->a[i]);
    lp->row_bounds[i][0] = lower;
    lp->row_bounds[i][1] = upper;
    lp->y[i] = y;
}

static trial *reduce(void **state, dense_lp lp)
{
    for (int i = 0; i < lp.rows; i++)
        for (int j = 0; j < lp.cols; j++)
            lp.cost[j] += lp.a[i][j] * lp.y[i];
    trial *t = *state;
    trial_release(t);
    *t = (trial){0};
    trial_load(t, &lp, 1);
    trial_presolve(t, (presolve_settings){0});
    return t;
}

static trial *expect_left(void **state, dense_lp lp, int extra_rows, int extra_cols)
{
    trial *t = reduce(state, lp);
    trial_round_trip(t);
    assert_int_equal(t->reduced->rows, CORE + extra_rows);
    assert_int_equal(t->reduced->cols, CORE + extra_cols);
    return t;
}

static void irreducible_lp_is_not_copied(void **state)
{
    trial *t = expect_left(state, core(), 0, 0);
    assert_ptr_equal(t->reduced->by_row.value, t->lp.by_row.value);
    assert_ptr_equal(t->reduced->by_col.value, t->lp.by_col.value);
}

static void lp_without_rows_or_columns_is_settled(void **state)
{
    dense_lp shapes[] = {{0}, {.rows = 2}, {.cols = 2}};
    for (int k = 0; k < 3; k++) {
        trial *t = reduce(state, shapes[k]);
        trial_round_trip(t);
        assert_int_equal(t->reduced->rows + t->reduced->cols, 0);
    }
}

static void singleton_row_becomes_a_bound(void **state)
{
    dense_lp lp = core();
    add_row(&lp, ENTRIES(0), -1, 1, 0);
    add_row(&lp, ENTRIES(-2), -INF, -2, -3);
    trial *t = expect_left(state, lp, 0, 0);
    assert_close(t->reduced->col_lower[0], 1, 0);
    assert_close(t->outer.y[4], -3, 0);
}

static void noise_does_not_reach_a_distant_bound(void **state)
{
    dense_lp lp = core();
    lp.col_bounds[0][1] = INF;
    add_row(&lp, ENTRIES(1), -INF, 1e9, 0);
    trial *t = expect_left(state, lp, 0, 0);
    t->inner.y[0] += 1e-5;
    chain_back(&t->chain, &t->inner, &t->outer);
    assert_close(t->outer.y[3], 0, 0);
}

static void reduced_cost_reaches_a_near_bound_that_x_is_not_at(void **state)
{
    dense_lp lp = core();
    lp.col_bounds[0][1] = INF;
    add_row(&lp, ENTRIES(1), -INF, 3, 0);
    trial *t = expect_left(state, lp, 0, 0);
    t->inner.y[0] += 1e-5;
    t->inner.y[1] -= 1e-5;
    chain_back(&t->chain, &t->inner, &t->outer);
    assert_close(t->outer.y[3], -1e-5, 1e-12);
}

static void fixed_empty_and_one_sided_columns_go(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(1, -1, 3), 2, 2, 2, -7);
    add_column(&lp, ENTRIES(0), -1, 5, 5, -1);
    add_column(&lp, ENTRIES(-1, -3), 0.5, INF, 0.5, 9);
    trial *t = expect_left(state, lp, 0, 0);
    assert_memory_equal(t->outer.x, lp.x, lp.cols * sizeof(double));
}

static void costless_column_takes_the_rows_that_it_can_satisfy(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(0), 0, INF, 50, 0);
    add_row(&lp, ENTRIES(1, -1, 0, 2), 6, INF, 0);
    add_row(&lp, ENTRIES(0, 1, 3, -1), -INF, -1, 0);
    assert_close(expect_left(state, lp, 0, 0)->outer.x[3], 5, 0);
}

static void redundant_row_goes(void **state)
{
    dense_lp lp = core();
    add_row(&lp, ENTRIES(1, -1), -10, 10, 0);
    expect_left(state, lp, 0, 0);
}

static void ranged_row_loses_the_bound_that_it_cannot_reach(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(-1, -3), 0, 1, 0, 9); /* held only by the upper bound below */
    lp.row_bounds[0][1] = 40;
    assert_true(expect_left(state, lp, 0, 0)->reduced->row_upper[0] == INF);
}

static void forcing_row_fixes_its_columns(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(1, 3), 0, 1, 0, 0);
    add_column(&lp, ENTRIES(0, 1, 3), 0, 1, 1, -1);
    add_row(&lp, ENTRIES(0, 0, 0, 2, -1), -INF, -1, -5);
    assert_close(expect_left(state, lp, 0, 0)->outer.y[3], -5, 0);
}

/* Each link holds its column to 100 times the one before, and the first to 0; all would rather rise. */
/* Returns how many of its columns stay. The rows hold each at `floor`, its lower bound. */
static int links_left(void **state, int links, double growth, double floor)
{
    dense_lp lp = core();
    for (int link = 0; link < links; link++) {
        add_column(&lp, ENTRIES(-1, 1), floor, 2, floor, -1);
        double entries[DENSE_MAX] = {0};
        entries[CORE + link] = 1;
        entries[CORE + link - 1] = link ? -growth : 0;
        add_row(&lp, entries, -INF, link ? floor - growth * floor : floor, 0);
    }
    return reduce(state, lp)->reduced->cols - CORE;
}

static void chain_of_bounding_rows_is_cut_before_its_multipliers_swamp_the_costs(void **state)
{
    assert_in_range(links_left(state, 12, 100, 1), 7, 8);
}

static void chain_of_zeros_is_cut_only_before_its_multipliers_overflow(void **state)
{
    assert_int_equal(links_left(state, 12, 100, 0), 0);
    assert_in_range(links_left(state, 12, 1e18, 0), 1, 5);
}

static void costless_slack_widens_its_row(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(0), 0, 2, 1, 0);
    add_row(&lp, ENTRIES(1, -1, 1, 2), 3, 3, 0);
    trial *t = expect_left(state, lp, 1, 0);
    assert_close(t->reduced->row_lower[3], -1, 0);
    assert_close(t->reduced->row_upper[3], 3, 0);
}

static void costly_slack_goes_only_with_its_row(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(0), -100, INF, 1, 0);
    add_row(&lp, ENTRIES(1, -1, 1, 2), 3, INF, 0.25);
    assert_close(expect_left(state, lp, 0, 0)->outer.y[3], 0.25, 0);
    lp.col_bounds[3][0] = 0;
    expect_left(state, lp, 1, 1);
}

static void doubleton_hands_over_bounds_and_gets_its_multiplier_back(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(1, 3), 2, 4, 2, 5);
    add_row(&lp, ENTRIES(2, 0, 0, -1), 0, 0, 0.5);
    trial *t = expect_left(state, lp, 0, 0);
    assert_close(t->reduced->col_lower[0], 1, 0);
    assert_close(t->reduced->col_upper[0], 2, 0);
    assert_close(t->outer.y[3], 0.5, 1e-14);
}

static void implied_free_column_is_substituted_unless_its_pivot_is_small(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(1, 3), -50, 50, 1, 0);
    add_row(&lp, ENTRIES(1, -2, 0, 1), 0, 0, 0.5);
    expect_left(state, lp, 0, 0);
    lp.a[3][0] = 1000;
    lp.a[3][1] = -1001;
    lp.col_bounds[3][0] = -INF;
    lp.col_bounds[3][1] = INF;
    expect_left(state, lp, 1, 1);
}

static void huge_bound_does_not_make_a_column_look_free(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(1, 3), 0, 1e19, 1, 0);
    add_row(&lp, ENTRIES(1, 2, 0, 1), 4, 4, 0.5);
    expect_left(state, lp, 1, 1);
}

static void parallel_rows_give_the_multiplier_to_the_tighter(void **state)
{
    dense_lp lp = core();
    add_row(&lp, ENTRIES(-6, -3, -3), -30, -9, 0);
    trial *t = expect_left(state, lp, 0, 0);
    assert_close(t->reduced->row_upper[2], -12, 0);
    assert_memory_equal(t->outer.y, lp.y, CORE * sizeof(double));
}

static void nearly_parallel_rows_both_stay(void **state)
{
    dense_lp lp = core();
    add_row(&lp, ENTRIES(2, 1, 1 + 1e-9), 3, INF, 0);
    expect_left(state, lp, 1, 0);
}

static void parallel_columns_of_one_price_merge(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(-1, -0.5, -0.5), -4, -1, -2, 0);
    trial *t = expect_left(state, lp, 0, 0);
    assert_close(t->reduced->col_lower[0], 0.5, 0);
    assert_close(t->reduced->col_upper[0], 12, 0);
}

static void dearer_parallel_column_goes_only_if_the_cheaper_has_no_limit(void **state)
{
    dense_lp lp = core();
    add_column(&lp, ENTRIES(4, 2, 2), 0, 1, 0, 1);
    expect_left(state, lp, 0, 1);
    lp.col_bounds[0][1] = INF;
    expect_left(state, lp, 0, 0);
}

static void implied_bound_is_adopted_only_to_remove_a_row(void **state)
{
    dense_lp lp = core();
    add_row(&lp, ENTRIES(1, 0, 3), -INF, 4, -1);
    assert_close(expect_left(state, lp, 1, 0)->reduced->col_upper[0], 10, 0);
    add_row(&lp, ENTRIES(1, -1), -INF, 5, 0);
    trial *t = expect_left(state, lp, 1, 0);
    assert_close(t->reduced->col_upper[0], 4, 0);
    assert_close(t->reduced->col_upper[2], 10, 0);
}

static void symmetric_lp_is_folded(void **state)
{
    dense_lp lp = core();
    lp.y[0] = lp.y[1] = lp.y[2];
    add_row(&lp, ENTRIES(1, -1, 0), -1, INF, 0);
    add_row(&lp, ENTRIES(0, 1, -1), -1, INF, 0);
    add_row(&lp, ENTRIES(-1, 0, 1), -1, INF, 0);
    trial *t = expect_left(state, lp, -1, -2);
    assert_int_equal(csr_nnz(&t->reduced->by_row), 1);
    assert_close(t->reduced->by_row.value[0], 4, 0);
    assert_close(t->inner.y[0], 9, 0);
    lp.row_bounds[5][0] = -2;
    expect_left(state, lp, 3, 0);
}

static void plain_infeasibility_and_unboundedness_are_found(void **state)
{
    dense_lp lps[] = {core(), core(), core(), core(), core()};
    add_row(&lps[0], ENTRIES(0), 1, 2, 0);
    add_row(&lps[1], ENTRIES(1), 11, INF, 0);
    add_row(&lps[2], ENTRIES(1, 1), 21, INF, 0);
    add_row(&lps[3], ENTRIES(2, 1, 1), -INF, 3, 0);
    add_column(&lps[4], ENTRIES(1, 3), 0, INF, 0, -9);
    for (size_t k = 0; k < sizeof lps / sizeof *lps; k++)
        assert_null(reduce(state, lps[k])->reduced);
}

static void bound_that_overflows_leaves_the_lp_to_the_caller(void **state)
{
    dense_lp lp = core();
    lp.col_bounds[0][1] = INF;
    add_row(&lp, ENTRIES(1e-300), 1e15, INF, 0);
    assert_null(reduce(state, lp)->reduced);
}

static void update_needs_a_reusable_presolve(void **state)
{
    trial *t = reduce(state, core());
    assert_fails(presolve_update(t->presolve, &t->lp, &error), CANTLE_BAD_INPUT, "reusable");
}

static int start_trial(void **state)
{
    static trial t;
    *state = &t;
    return 0;
}

static int end_trial(void **state)
{
    trial_release(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(irreducible_lp_is_not_copied),
        cmocka_unit_test(lp_without_rows_or_columns_is_settled),
        cmocka_unit_test(singleton_row_becomes_a_bound),
        cmocka_unit_test(noise_does_not_reach_a_distant_bound),
        cmocka_unit_test(reduced_cost_reaches_a_near_bound_that_x_is_not_at),
        cmocka_unit_test(fixed_empty_and_one_sided_columns_go),
        cmocka_unit_test(costless_column_takes_the_rows_that_it_can_satisfy),
        cmocka_unit_test(redundant_row_goes),
        cmocka_unit_test(ranged_row_loses_the_bound_that_it_cannot_reach),
        cmocka_unit_test(forcing_row_fixes_its_columns),
        cmocka_unit_test(chain_of_bounding_rows_is_cut_before_its_multipliers_swamp_the_costs),
        cmocka_unit_test(chain_of_zeros_is_cut_only_before_its_multipliers_overflow),
        cmocka_unit_test(costless_slack_widens_its_row),
        cmocka_unit_test(costly_slack_goes_only_with_its_row),
        cmocka_unit_test(doubleton_hands_over_bounds_and_gets_its_multiplier_back),
        cmocka_unit_test(implied_free_column_is_substituted_unless_its_pivot_is_small),
        cmocka_unit_test(huge_bound_does_not_make_a_column_look_free),
        cmocka_unit_test(parallel_rows_give_the_multiplier_to_the_tighter),
        cmocka_unit_test(nearly_parallel_rows_both_stay),
        cmocka_unit_test(parallel_columns_of_one_price_merge),
        cmocka_unit_test(dearer_parallel_column_goes_only_if_the_cheaper_has_no_limit),
        cmocka_unit_test(implied_bound_is_adopted_only_to_remove_a_row),
        cmocka_unit_test(symmetric_lp_is_folded),
        cmocka_unit_test(plain_infeasibility_and_unboundedness_are_found),
        cmocka_unit_test(bound_that_overflows_leaves_the_lp_to_the_caller),
        cmocka_unit_test(update_needs_a_reusable_presolve),
    };
    return cmocka_run_group_tests(tests, start_trial, end_trial);
}
