/* What holds for every LP, on seeded random ones. */
#include "core/base/random.h"
#include "tests/presolve/planted.h"
#include "tests/support/allocation_faults.h"

#include <stdlib.h>

#ifndef SEEDS
#define SEEDS 20000
#endif

/* One seed in four gets three copies side by side, which fold into one. */
static void load_for_seed(trial *t, int seed, dense_lp lp)
{
    trial_load(t, (dense_lp[]){lp, lp, lp}, seed % 4 ? 1 : 3);
}

static void planted_optimum_survives_the_round_trip(void **state)
{
    int partly_reduced = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        dense_lp lp = plant_optimum(seed, seed);
        trial t = {0};
        load_for_seed(&t, seed, lp);
        trial_presolve(&t, (presolve_settings){0});
        trial_round_trip(&t);
        partly_reduced += t.reduced->rows > 0 && t.reduced->rows < lp.rows;
        trial_release(&t);
    }
    assert_true(partly_reduced > SEEDS / 4);
}

static void roughen(uint64_t *random, double noise, const lp_problem *lp, lp_point point)
{
    for (int32_t j = 0; j < lp->cols; j++)
        point.x[j] = fmin(fmax(point.x[j] + random_between(random, -noise, noise), lp->col_lower[j]), lp->col_upper[j]);
    for (int32_t i = 0; i < lp->rows; i++) {
        point.y[i] += random_between(random, -noise, noise);
        point.y[i] = isinf(point.y[i] > 0 ? lp->row_lower[i] : lp->row_upper[i]) ? 0 : point.y[i];
    }
}

static void postsolve_barely_magnifies_the_errors_of_a_rough_point(void **state)
{
    int doubled = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        uint64_t random = seed;
        dense_lp lp = plant_optimum(seed, seed + 1);
        trial t = {0};
        load_for_seed(&t, seed, lp);
        trial_presolve(&t, (presolve_settings){0});
        trial_carry_known(&t);
        roughen(&random, 1e-4, t.reduced, t.inner);
        chain_back(&t.chain, &t.inner, &t.outer);
        double error = optimality_error(&t.lp, t.outer), inner_error = 1e-4 + optimality_error(t.reduced, t.inner);
        assert_close(error, 0, 100 * inner_error);
        doubled += error > 2 * inner_error;
        trial_release(&t);
    }
    assert_true(doubled < SEEDS / 100);
}

static void scale_point(const lp_problem *lp, lp_point point, double factor)
{
    for (int32_t j = 0; j < lp->cols; j++)
        point.x[j] *= factor;
    for (int32_t i = 0; i < lp->rows; i++)
        point.y[i] *= factor;
}

/* A point far along a ray is carried to one far along a ray of the reduced LP. */
static void check_rays(bool (*plant)(uint64_t, dense_lp *), void (*check)(trial *))
{
    int open = 0;
    for (int seed = 0; seed < SEEDS; seed++) {
        dense_lp lp;
        if (!plant(seed, &lp))
            continue;
        trial t = {0};
        load_for_seed(&t, seed, lp);
        trial_presolve(&t, (presolve_settings){0});
        if (t.reduced) {
            scale_point(&t.lp, t.known, 0x1p60);
            trial_carry_known(&t);
            scale_point(t.reduced, t.inner, 0x1p-60);
            check(&t);
            open++;
        }
        trial_release(&t);
    }
    assert_in_range(open, SEEDS / 50, SEEDS / 2);
}

static void check_primal_ray(trial *t)
{
    assert_primal_ray(t->reduced, t->inner.x);
    chain_back_ray(&t->chain, COLUMNS, t->inner.x, t->outer.x);
    assert_primal_ray(&t->lp, t->outer.x);
}

static void check_dual_ray(trial *t)
{
    assert_dual_ray(t->reduced, t->inner.y);
    chain_back_ray(&t->chain, ROWS, t->inner.y, t->outer.y);
    assert_dual_ray(&t->lp, t->outer.y);
}

static void primal_ray_is_found_or_recovered(void **state)
{
    check_rays(plant_primal_ray, check_primal_ray);
}

static void dual_ray_is_found_or_recovered(void **state)
{
    check_rays(plant_dual_ray, check_dual_ray);
}

/* The first costs and bounds are infeasible, which a reusable presolve must outlive. */
static void reusable_presolve_takes_other_costs_and_bounds(void **state)
{
    int shrunk = 0;
    for (int seed = 0; seed < SEEDS / 4; seed++) {
        dense_lp lp;
        plant_dual_ray(seed, &lp);
        trial t = {0};
        load_for_seed(&t, seed, lp);
        trial_presolve(&t, (presolve_settings){.reusable = true});
        int64_t nnz = -1;
        for (int update = 0; update < 3; update++) {
            lp = plant_optimum(seed, seed + update);
            load_for_seed(&t, seed, lp);
            assert_ok(presolve_update(t.presolve, &t.lp, &error));
            trial_take_chain(&t);
            trial_round_trip(&t);
            assert_true(update == 0 || nnz == csr_nnz(&t.reduced->by_row));
            nnz = csr_nnz(&t.reduced->by_row);
        }
        shrunk += nnz < csr_nnz(&t.lp.by_row);
        trial_release(&t);
    }
    assert_true(shrunk > SEEDS / 8);
}

static bool stop_at_zero(void *countdown)
{
    return --*(int *)countdown == 0;
}

static void presolve_stopped_at_any_pass_is_still_right(void **state)
{
    for (int seed = 0; seed < SEEDS / 4; seed++) {
        int countdown = 1 + seed % 12;
        dense_lp lp = plant_optimum(seed, seed);
        trial t = {0};
        load_for_seed(&t, seed, lp);
        trial_presolve(&t, (presolve_settings){.should_stop = stop_at_zero, .user = &countdown});
        trial_round_trip(&t);
        assert_true(countdown >= 0);
        assert_true(seed % 12 > 0 || t.reduced->cost == t.lp.cost);
        trial_release(&t);
    }
}

/* Each block comes twice. */
static void load_blocks(trial *t, int count)
{
    dense_lp *blocks = malloc(count * sizeof *blocks);
    assert_non_null(blocks);
    for (int b = 0; b < count; b++)
        blocks[b] = plant_optimum(b / 2, b / 2);
    trial_load(t, blocks, count);
    free(blocks);
}

static void result_is_the_same_at_any_thread_count(void **state)
{
    trial t[2] = {0};
    for (int k = 0; k < 2; k++) {
        load_blocks(&t[k], 20000); /* enough for every pass to use its threads */
        trial_presolve(&t[k], (presolve_settings){.threads = 1 + 4 * k});
        trial_round_trip(&t[k]);
    }
    const lp_problem *a = t[0].reduced, *b = t[1].reduced;
    assert_true(a->rows == b->rows && a->cols == b->cols && a->offset == b->offset);
    assert_in_range(a->cols, 1, t->lp.cols / 4);
    assert_int_equal(csr_nnz(&a->by_row), csr_nnz(&b->by_row));
    assert_memory_equal(a->by_row.value, b->by_row.value, csr_nnz(&a->by_row) * sizeof(double));
    assert_memory_equal(a->cost, b->cost, a->cols * sizeof(double));
    assert_memory_equal(t[0].outer.x, t[1].outer.x, t->lp.cols * sizeof(double));
    assert_memory_equal(t[0].outer.y, t[1].outer.y, t->lp.rows * sizeof(double));
    trial_release(&t[0]);
    trial_release(&t[1]);
}

/* Two rows over three columns, which nothing reduces or folds. */
static dense_lp plain_block(int serial)
{
    double cost = 1 + serial;
    return (dense_lp){2,
                      3,
                      .a = {{2, 1, 1}, {1, 2, 3}},
                      .cost = {3 * cost, 3 * cost, 4 * cost},
                      .row_bounds = {{4, INF}, {6, INF}},
                      .col_bounds = {{0, 10}, {0, 10}, {0, 10}},
                      .x = {1, 1, 1},
                      .y = {cost, cost}};
}

static void add_parallel_row(dense_lp *lp)
{
    memcpy(lp->a[2], (double[]){4, 2, 2}, 3 * sizeof(double));
    memcpy(lp->row_bounds[lp->rows++], (double[]){7, INF}, 2 * sizeof(double));
}

static void add_parallel_column(dense_lp *lp)
{
    lp->a[0][3] = 4, lp->a[1][3] = 2;
    lp->cost[3] = 2 * lp->cost[0];
    lp->col_bounds[lp->cols++][1] = 1;
}

/* The first of the two bounds the columns so that the second cannot bind. */
static void add_implied_row(dense_lp *lp)
{
    memcpy(lp->a[2], (double[]){1, 1, 1}, 3 * sizeof(double));
    memcpy(lp->row_bounds[lp->rows++], (double[]){-INF, 4}, 2 * sizeof(double));
    memcpy(lp->a[3], (double[]){1, 2, 1}, 3 * sizeof(double));
    memcpy(lp->row_bounds[lp->rows++], (double[]){-INF, 17}, 2 * sizeof(double));
}

/* Returns how many lines presolve removes from a large LP in which every so many blocks have one to spare. */
static int lines_removed(void (*add_spare)(dense_lp *), int blocks, int spacing)
{
    dense_lp *all = malloc(blocks * sizeof *all);
    assert_non_null(all);
    for (int b = 0; b < blocks; b++) {
        all[b] = plain_block(b);
        if (b % spacing == 0)
            add_spare(&all[b]);
    }
    trial t = {0};
    trial_load(&t, all, blocks);
    free(all);
    trial_presolve(&t, (presolve_settings){.threads = 2});
    trial_round_trip(&t);
    int removed = t.lp.rows + t.lp.cols - t.reduced->rows - t.reduced->cols;
    trial_release(&t);
    return removed;
}

static void large_lp_is_searched_only_where_a_sample_promises_enough(void **state)
{
    void (*const spares[])(dense_lp *) = {add_parallel_row, add_parallel_column, add_implied_row};
    for (size_t k = 0; k < sizeof spares / sizeof *spares; k++) {
        assert_int_equal(lines_removed(spares[k], 8000, 8), 1000);
        assert_int_equal(lines_removed(spares[k], 8000, 2000), 0);
        assert_int_equal(lines_removed(spares[k], 4000, 2000), 2);
    }
}

static cantle_status presolve_and_destroy(void *lp, cantle_error *error)
{
    presolve *p = NULL;
    cantle_status status = presolve_create(lp, &(presolve_settings){.threads = 1}, &p, error);
    assert_true((status == CANTLE_OK) == (p != NULL));
    presolve_destroy(p);
    return status;
}

static void any_allocation_may_fail(void **state)
{
    for (int count = 1; count <= 100; count += 3) {
        trial t = {0};
        load_blocks(&t, count);
        assert_survives_failed_allocations(presolve_and_destroy, &t.lp);
        trial_release(&t);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(planted_optimum_survives_the_round_trip),
        cmocka_unit_test(postsolve_barely_magnifies_the_errors_of_a_rough_point),
        cmocka_unit_test(primal_ray_is_found_or_recovered),
        cmocka_unit_test(dual_ray_is_found_or_recovered),
        cmocka_unit_test(reusable_presolve_takes_other_costs_and_bounds),
        cmocka_unit_test(presolve_stopped_at_any_pass_is_still_right),
        cmocka_unit_test(result_is_the_same_at_any_thread_count),
        cmocka_unit_test(large_lp_is_searched_only_where_a_sample_promises_enough),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
