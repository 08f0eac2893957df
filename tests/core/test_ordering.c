#include "core/ordering/ordering.h"
#include "selftest/systems.h"
#include "solver/linear/host_setup.h"
#include "tests/support/support.h"

/* The path 3 - 1 - 0 - 2 - 4 with a leaf 5 on 0, the pair 6 - 7, and 8 alone. Each edge is given in one direction. */
static void each_part_starts_at_its_least_degree(void **state)
{
    const int32_t from[] = {3, 0, 0, 4, 0, 7}, to[] = {1, 1, 2, 2, 5, 6};
    cantle_sparse edges = {CANTLE_COO, 9, 9, 6, from, to, (double[6]){0}, CANTLE_INT32, CANTLE_INT32, CANTLE_FP64};
    int32_t order[9];
    assert_ok(cantle_rcm(&edges, 1, order, &error));
    assert_memory_equal(order, ((int32_t[]){7, 6, 4, 2, 5, 0, 1, 3, 8}), sizeof order);
    assert_ok(cantle_rcm(&edges, 2, order, &error));
    assert_memory_equal(order, ((int32_t[]){7, 6, 5, 0, 2, 1, 4, 3, 8}), sizeof order);
    assert_ok(cantle_rcm(&edges, INT64_MAX, order, &error));
    assert_memory_equal(order, ((int32_t[]){7, 6, 2, 1, 0, 5, 4, 3, 8}), sizeof order);
    assert_fails(cantle_rcm(&edges, 0, order, &error), CANTLE_BAD_INPUT, "1 seed");
}

static void incremental_seeds_are_those_of_restarted_searches(void **state)
{
    enum { POINTS = 500, SEEDS = 128 };
    for (int32_t scattered = 0; scattered < 4; scattered++) {
        pool memory = {0};
        serial_blocks a =
            random_system(&memory, &(system_recipe){"", POINTS, 1, scattered < 2, scattered, 0}, false, 3);
        csr graph;
        assert_true(
            undirected_graph(&(csr){POINTS, POINTS, (int64_t *)a.start, (int32_t *)a.index, NULL}, &memory, &graph));
        int32_t work[4][POINTS], seeds[SEEDS] = {0}, expected[SEEDS] = {0};
        for (int k = 0; k < POINTS; k++)
            work[0][k] = INT32_MAX;
        int32_t count = choose_seeds(&(seed_search){&graph, work[0], work[1], work[2], work[3]}, SEEDS, seeds);
        serial_blocks symmetric = {POINTS, 1, graph.start, graph.index, NULL};
        assert_int_equal(count, serial_seeds(&symmetric, SEEDS, expected, work[0], work[1]));
        assert_memory_equal(seeds, expected, sizeof seeds);
        pool_release(&memory);
    }
}

/* Levels and colours as numbered, and from 1, 8, 32 and 128 seeds. */
static void assert_mesh_has(const char *path, const int expected[5][2])
{
    cantle_host_matrix *file = NULL;
    cantle_error reason;
    if (cantle_matrix_market_read(public_data_path(path), NULL, &file, &reason) == CANTLE_UNSUPPORTED)
        skip();
    assert_non_null(file);
    pool memory = {0};
    csr a, ordered, graph;
    assert_ok(import_square(&file->sparse, 1, &memory, &a, &error));
    int32_t *order = POOL_ARRAY(&memory, int32_t, a.rows);
    for (int k = 0; k < 5; k++) {
        assert_ok(cantle_rcm(&file->sparse, (int[]){1, 1, 8, 32, 128}[k], order, &error));
        assert_true(pattern_permute(&a, order, &memory, &ordered));
        row_groups levels = {0}, colours = {0};
        assert_true(find_levels(k ? &ordered : &a, false, &memory, &levels));
        assert_true(undirected_graph(k ? &ordered : &a, &memory, &graph) && find_colours(&graph, &memory, &colours));
        assert_int_equal(levels.count, expected[k][0]);
        assert_int_equal(colours.count, expected[k][1]);
    }
    pool_release(&memory);
    cantle_host_matrix_destroy(file);
}

/* These were computed from the same rules by another program. */
static void su2s_meshes_have_their_known_levels_and_colours(void **state)
{
    assert_mesh_has("matrices/su2_rae2822.mtx.xz", (const int[5][2]){{792, 7}, {338, 5}, {107, 6}, {79, 6}, {45, 7}});
    assert_mesh_has("matrices/su2_naca0012.mtx.xz", (const int[5][2]){{349, 6}, {201, 5}, {81, 6}, {62, 6}, {53, 7}});
    assert_mesh_has("matrices/su2_brick_tets.mtx.xz",
                    (const int[5][2]){{258, 11}, {628, 10}, {341, 10}, {169, 11}, {122, 11}});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_part_starts_at_its_least_degree),
        cmocka_unit_test(incremental_seeds_are_those_of_restarted_searches),
        cmocka_unit_test(su2s_meshes_have_their_known_levels_and_colours),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
