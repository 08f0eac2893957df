/* Optima and rays of planted and public LPs, under each option that changes the way to them. */
#include "tests/solver/cases.h"

#include <stdio.h>

enum { SEEDS = 30, FEW_SEEDS = 4 };

static const cantle_outcome planted_outcomes[] = {[PLANT_OPTIMUM] = CANTLE_OPTIMAL,
                                                  [PLANT_INFEASIBLE] = CANTLE_PRIMAL_INFEASIBLE,
                                                  [PLANT_UNBOUNDED] = CANTLE_DUAL_INFEASIBLE,
                                                  [PLANT_PLAINLY_UNBOUNDED] = CANTLE_DUAL_INFEASIBLE};

/* Every other LP is a maximisation, and each has an offset. */
static void solve_planted(plant_kind kind, int seeds, const char *settings)
{
    const matrix_recipe degenerate = {"degenerate", 50, 25, 1, 5, 0, 0, VALUES_ONE};
    const matrix_recipe *recipes[] = {&TINY_LP, &SPARSE_LP, &MEDIUM_LP, &degenerate};
    for (int k = 0; k < 4 * seeds; k++) {
        lp_case c = plant_case(recipes[k % 4], kind, (uint64_t)k);
        if (k / 4 % 2)
            make_maximisation(&c);
        c.lp.offset = k;
        cantle_result *result = solve_checked(&c.lp, options_of("tol=1e-8 %s", settings));
        if (result->outcome != planted_outcomes[kind])
            fail_msg("%s on seed %d with %s", cantle_outcome_name(result->outcome), k, settings);
        if (kind == PLANT_OPTIMUM)
            assert_close(result->objective, c.planted.objective + k, 1e-4);
        cantle_result_destroy(result);
        release_case(&c);
    }
}

static void solve_with_each_presolve(plant_kind kind)
{
    solve_planted(kind, SEEDS, "presolve=off");
    solve_planted(kind, SEEDS, "presolve=on");
    solve_planted(kind, FEW_SEEDS, "reusable=on");
}

static void finds_planted_optima(void **state)
{
    solve_with_each_presolve(PLANT_OPTIMUM);
}

static void proves_planted_infeasibility(void **state)
{
    solve_with_each_presolve(PLANT_INFEASIBLE);
}

static void proves_planted_unboundedness(void **state)
{
    solve_with_each_presolve(PLANT_UNBOUNDED);
    solve_with_each_presolve(PLANT_PLAINLY_UNBOUNDED);
}

static void gives_every_answer(void **state)
{
    for (plant_kind kind = PLANT_OPTIMUM; kind <= PLANT_PLAINLY_UNBOUNDED; kind++)
        solve_planted(kind, FEW_SEEDS, *state);
}
#define WITH(settings) \
    { \
        "gives_every_answer with " settings, gives_every_answer, NULL, NULL, settings \
    }

static cantle_result *solve_public(const char *folder, const char *name, const char *settings)
{
    char relative[64];
    snprintf(relative, sizeof relative, "lp/%s/%s.mps.gz", folder, name);
    if (!CANTLE_WITH_ARCHIVE)
        skip();
    cantle_model *model = NULL;
    assert_ok(cantle_model_read(public_data_path(relative), NULL, &model, &error));
    cantle_result *result = solve_checked(cantle_model_view(model), options_of("tol=1e-8 %s", settings));
    cantle_model_destroy(model);
    return result;
}

static void solves_netlib_models(void **state)
{
    /* The optima in Netlib's README. */
    const struct {
        const char *name;
        double objective;
    } models[] = {{"afiro", -4.6475314286e2},   {"adlittle", 2.2549496316e5}, {"blend", -3.0812149846e1},
                  {"boeing2", -3.1501872802e2}, {"degen2", -1.435178e3},      {"sc50a", -6.4575077059e1}};
    for (size_t k = 0; k < sizeof models / sizeof *models; k++) {
        expect_objective(solve_public("netlib", models[k].name, "presolve=on"), models[k].objective, 1e-5);
        expect_objective(solve_public("netlib", models[k].name, "presolve=off"), models[k].objective, 1e-5);
    }
}

static void proves_netlib_models_infeasible(void **state)
{
    const char *const names[] = {"galenet", "itest2", "itest6", "woodinfe", "bgprtr"};
    for (size_t k = 0; k < sizeof names / sizeof *names; k++)
        expect_outcome(solve_public("infeasible", names[k], "presolve=on"), CANTLE_PRIMAL_INFEASIBLE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_planted_optima),
        cmocka_unit_test(proves_planted_infeasibility),
        cmocka_unit_test(proves_planted_unboundedness),
        WITH("method=classic"),
        WITH("precision=mixed"),
        WITH("precision=mixed method=classic"),
        WITH("criterion=each"),
        WITH("polish=on"),
        WITH("polish=on precision=mixed presolve=off"),
        WITH("spmv=measure"),
        cmocka_unit_test(solves_netlib_models),
        cmocka_unit_test(proves_netlib_models_infeasible),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
