/* Every way of solving against the known answers of families.c. CANTLE_TEST_LPS sets how many LPs each way gets,
 * CANTLE_TEST_SEED the first, and CANTLE_TEST_FAULTS a folder for the LPs that come out wrong. Only PDHG alone, in the
 * ways that do not name the option vertex, is excused the LPs that need pivots. */
#include "tests/solver/cases.h"
#include "tests/solver/families.h"

#include <stdio.h>
#include <stdlib.h>

enum { QUICK_LPS = 120, VARIANTS = 4 };

#define OBJECTIVE_ERROR 1e-3

typedef struct {
    const char *settings;
    cantle_options options;
    uint64_t seed;
    bool rescaled;
    drawn_lp variants[VARIANTS];
    int64_t solves, wrong, unanswered, excused;
} trial;

static int64_t number_from(const char *variable, int64_t otherwise)
{
    const char *text = getenv(variable);
    return text ? strtoll(text, NULL, 10) : otherwise;
}

static void report_fault(const trial *t, const drawn_lp *lp, const cantle_model *model, const cantle_result *result)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%d-%d%s.lp", getenv("CANTLE_TEST_FAULTS") ? getenv("CANTLE_TEST_FAULTS") : ".",
             (int)t->seed, (int)(lp - t->variants), t->rescaled ? "-rescaled" : "");
    print_message("%s (%s) with %s: %s at %.9g after %d iterations, and not %s at %.9g\n", path, lp->family,
                  t->settings, cantle_outcome_name(result->outcome), result->objective, (int)result->iterations,
                  cantle_outcome_name(lp->outcome), lp->objective + lp->offset);
    if (getenv("CANTLE_TEST_FAULTS"))
        assert_ok(cantle_model_write(model, path, NULL, &error));
}

/* Destroys the result. */
static void judge(trial *t, const drawn_lp *lp, cantle_result *result)
{
    cantle_model *model = model_of_drawn(lp, lp->rows);
    assert_honest_for(model, result, t->options.tol);
    double allowed = fmax(OBJECTIVE_ERROR * fabs(lp->objective), lp->negligible) + 1e-15 * fabs(lp->offset);
    bool right = result->outcome == lp->outcome &&
                 (lp->outcome != CANTLE_OPTIMAL || fabs(result->objective - lp->offset - lp->objective) <= allowed);
    bool false_ray = (result->dual_ray || result->primal_ray) && !right;
    t->solves++;
    if (!right && lp->needs_pivots && t->options.vertex == VERTEX_OFF && !false_ray) {
        t->excused++;
    } else if (!right) {
        ++*(result->outcome == CANTLE_NUMERICAL_ERROR ? &t->unanswered : &t->wrong);
        report_fault(t, lp, model, result);
    }
    cantle_result_destroy(result);
    cantle_model_destroy(model);
}

static cantle_solver *solver_of(const trial *t, int rows)
{
    cantle_model *model = model_of_drawn(t->variants, rows);
    cantle_solver *solver = solver_with(model, &t->options);
    cantle_model_destroy(model);
    return solver;
}

static cantle_result *run(cantle_solver *solver)
{
    cantle_result *result = NULL;
    assert_ok(cantle_solver_run(solver, &result, &error));
    return result;
}

static void solve_singly(trial *t)
{
    cantle_solver *solver = solver_of(t, t->variants->rows);
    judge(t, t->variants, run(solver));
    cantle_solver_destroy(solver);
}

static void add_last_row(cantle_solver *solver, const drawn_lp *lp)
{
    int last = lp->rows - 1;
    int32_t start[] = {0, lp->cols}, index[MOST_LINES];
    for (int j = 0; j < lp->cols; j++)
        index[j] = j;
    cantle_sparse row = {CANTLE_CSR, 1,           lp->cols,     lp->cols,     start,
                         index,      lp->a[last], CANTLE_INT32, CANTLE_INT32, CANTLE_FP64};
    assert_ok(cantle_solver_add_rows(solver, &row, &lp->row_lower[last], &lp->row_upper[last], NULL, &error));
}

/* First without the last row, whose answer is not known. */
static void solve_after_changes(trial *t)
{
    cantle_solver *solver = solver_of(t, t->variants->rows - 1);
    cantle_result_destroy(run(solver));
    add_last_row(solver, t->variants);
    for (const drawn_lp *lp = t->variants; lp < t->variants + VARIANTS; lp++) {
        assert_ok(cantle_solver_set_costs(solver, lp->cost, &error));
        assert_ok(cantle_solver_set_col_bounds(solver, lp->col_lower, lp->col_upper, &error));
        assert_ok(cantle_solver_set_row_bounds(solver, lp->row_lower, lp->row_upper, &error));
        judge(t, lp, run(solver));
    }
    cantle_solver_destroy(solver);
}

static void solve_as_batch(trial *t)
{
    double vectors[5][VARIANTS * MOST_LINES];
    for (int k = 0; k < VARIANTS; k++) {
        const drawn_lp *lp = &t->variants[k];
        const double *own[] = {lp->cost, lp->col_lower, lp->col_upper, lp->row_lower, lp->row_upper};
        for (int which = 0; which < 5; which++) {
            size_t length = which < 3 ? lp->cols : lp->rows;
            memcpy(vectors[which] + k * length, own[which], length * sizeof(double));
        }
    }
    cantle_lp_batch lps = {.count = VARIANTS,
                           .cost = {vectors[0]},
                           .col_lower = {vectors[1]},
                           .col_upper = {vectors[2]},
                           .row_lower = {vectors[3]},
                           .row_upper = {vectors[4]}};
    cantle_result *results[VARIANTS];
    cantle_solver *solver = solver_of(t, t->variants->rows);
    assert_ok(cantle_solver_run_batch(solver, &lps, results, NULL, &error));
    for (int k = 0; k < VARIANTS; k++)
        judge(t, &t->variants[k], results[k]);
    cantle_solver_destroy(solver);
}

typedef struct {
    void (*solve)(trial *t);
    const char *settings;
    void (*draw)(uint64_t seed, int variant, bool rescaled, drawn_lp *out);
} way;

static void try_seeds(const way *w, uint64_t first, int64_t count)
{
    static trial t;
    t = (trial){w->settings, options_of("iteration-limit=none %s", w->settings), first};
    for (; t.solves < count; t.rescaled = !t.rescaled) {
        for (int k = 0; k < VARIANTS; k++)
            w->draw(t.seed, k, t.rescaled, &t.variants[k]);
        w->solve(&t);
        t.seed += t.rescaled;
    }
    print_message("%d solves: %d wrong, %d without an answer, %d that need pivots\n", (int)t.solves, (int)t.wrong,
                  (int)t.unanswered, (int)t.excused);
    assert_int_equal(t.wrong, 0);
    assert_int_equal(t.unanswered, 0);
}

static void gives_the_known_answers(void **state)
{
    try_seeds(*state, number_from("CANTLE_TEST_SEED", 0), number_from("CANTLE_TEST_LPS", QUICK_LPS));
}

/* A penalty makes the interior-point method's first start huge, and rounding then hides a gap or a ray. */
static void qps_with_penalties_or_slight_rays_have_their_answers(void **state)
{
    const uint64_t seeds[] = {50010, 50207, 51137, 51374, 51804, 51879, 60767, 60976, 61094, 63449, 66569};
    for (size_t k = 0; k < sizeof seeds / sizeof *seeds; k++) {
        try_seeds(&(way){solve_singly, "vertex=auto", draw_qp}, seeds[k], 2);
        try_seeds(&(way){solve_singly, "vertex=auto presolve=off", draw_qp}, seeds[k], 2);
        try_seeds(&(way){solve_singly, "vertex=auto precision=mixed", draw_qp}, seeds[k], 2);
        try_seeds(&(way){solve_after_changes, "vertex=auto reusable=on", draw_qp}, seeds[k], INT64_C(2) * VARIANTS);
    }
}

/* Its multipliers are as large as its penalties of 1e12, so the dual objective has few digits, but hides nothing. */
static void lp_with_huge_multipliers_has_its_answer(void **state)
{
    try_seeds(&(way){solve_singly, "presolve=on", draw_lp}, 1632, 2);
}

/* A fit to timestamps, whose columns are parallel in fp32. */
static void mixed_precision_that_wanders_goes_on_in_fp64(void **state)
{
    static drawn_lp lp;
    draw_lp(1087, 0, true, &lp);
    cantle_model *model = model_of_drawn(&lp, lp.rows);
    cantle_result *result =
        solve_checked(cantle_model_view(model), options_of("precision=mixed iteration-limit=3000000"));
    assert_true(result->profile->fp32_iterations < result->iterations);
    cantle_result_destroy(result);
    cantle_model_destroy(model);
}

#define DRAWN_WAY(title, solve, settings, draw) \
    { \
        title " with " settings, gives_the_known_answers, NULL, NULL, &(way) \
        { \
            solve, settings, draw \
        } \
    }
#define WAY(solve, settings) DRAWN_WAY(#solve, solve, settings, draw_lp)
#define QP_WAY(solve, settings) DRAWN_WAY("QPs: " #solve, solve, settings, draw_qp)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        WAY(solve_singly, "presolve=on"),
        WAY(solve_singly, "presolve=off"),
        WAY(solve_singly, "precision=mixed"),
        WAY(solve_after_changes, "presolve=on"),
        WAY(solve_after_changes, "presolve=off"),
        WAY(solve_after_changes, "reusable=on"),
        WAY(solve_as_batch, "presolve=on"),
        WAY(solve_singly, "vertex=auto"),
        WAY(solve_singly, "vertex=auto presolve=off"),
        WAY(solve_singly, "vertex=auto method=halpern"),
        WAY(solve_after_changes, "vertex=auto"),
        WAY(solve_as_batch, "vertex=auto"),
        WAY(solve_as_batch, "vertex=on method=halpern"),
        QP_WAY(solve_singly, "vertex=auto"),
        QP_WAY(solve_singly, "vertex=auto presolve=off"),
        QP_WAY(solve_singly, "vertex=auto precision=mixed"),
        QP_WAY(solve_after_changes, "vertex=auto reusable=on"),
        QP_WAY(solve_singly, "method=halpern"),
        QP_WAY(solve_singly, "method=halpern presolve=off"),
        QP_WAY(solve_singly, "method=halpern precision=mixed"),
        QP_WAY(solve_after_changes, "method=halpern"),
        cmocka_unit_test(qps_with_penalties_or_slight_rays_have_their_answers),
        cmocka_unit_test(lp_with_huge_multipliers_has_its_answer),
        cmocka_unit_test(mixed_precision_that_wanders_goes_on_in_fp64),
    };
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
