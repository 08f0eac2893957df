#include "tests/solver/cases.h"

#include "solver/driver/solver.h"

#include <stdio.h>
#include <stdlib.h>

const matrix_recipe TINY_LP = {"tiny", 8, 12, 2, 5, 0, 0, VALUES_RANDOM};
const matrix_recipe SPARSE_LP = {"sparse", 60, 80, 0, 4, 0, 0, VALUES_FEW};
const matrix_recipe MEDIUM_LP = {"medium", 120, 160, 4, 12, 2, 100, VALUES_RANDOM};

lp_case plant_case(const matrix_recipe *recipe, plant_kind kind, uint64_t seed)
{
    lp_case c = {0};
    c.planted = plant_lp(&c.memory, recipe, kind, seed);
    assert_false(c.memory.failed);
    const lp_problem *lp = &c.planted.lp;
    const csr *a = &lp->by_col;
    c.lp = (cantle_lp){.matrix = {CANTLE_CSC, lp->rows, lp->cols, csr_nnz(a), a->index, a->start, c.values = a->value,
                                  CANTLE_INT32, CANTLE_INT64, CANTLE_FP64},
                       .cost = c.cost = (double *)lp->cost,
                       .col_lower = c.col_lower = (double *)lp->col_lower,
                       .col_upper = c.col_upper = (double *)lp->col_upper,
                       .row_lower = c.row_lower = (double *)lp->row_lower,
                       .row_upper = c.row_upper = (double *)lp->row_upper};
    return c;
}

void release_case(lp_case *c)
{
    pool_release(&c->memory);
}

void make_maximisation(lp_case *c)
{
    c->lp.maximize = true;
    c->planted.objective = -c->planted.objective;
    for (int64_t j = 0; j < c->lp.matrix.cols; j++)
        c->cost[j] = -c->cost[j];
}

FILE *begin_printing(printed_model *printed)
{
    printed->file = open_memstream(&printed->text, &printed->size);
    assert_non_null(printed->file);
    return printed->file;
}

cantle_model *parse_printed(printed_model *printed)
{
    assert_int_equal(fclose(printed->file), 0);
    cantle_model *model = NULL;
    assert_ok(cantle_model_parse(printed->text, printed->size, "printed.lp", NULL, &model, &error));
    free(printed->text);
    return model;
}

cantle_options options_of(const char *format, ...)
{
    char words[512] = "backend=cpu threads=1 vertex=off iteration-limit=2000000 ", *rest = NULL;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(words + strlen(words), sizeof words - strlen(words), format, arguments);
    va_end(arguments);
    cantle_options options = options_or_defaults(NULL);
    for (char *name = strtok_r(words, "= ", &rest); name; name = strtok_r(NULL, "= ", &rest))
        assert_ok(cantle_options_set(&options, name, strtok_r(NULL, " ", &rest), &error));
    return options;
}

static void append_line(void *user, cantle_log_level level, const char *line)
{
    log_record *log = user;
    size_t used = strlen(log->text);
    snprintf(log->text + used, sizeof log->text - used, "%s\n", line);
    log->warnings += level == CANTLE_LOG_WARNING;
}

void record_log(cantle_options *options, log_record *log)
{
    *log = (log_record){"", 0};
    cantle_options_on_log(options, append_line, log);
}

void assert_in_log(const log_record *log, const char *words)
{
    if (!strstr(log->text, words))
        fail_msg("the log lacks '%s':\n%s", words, log->text);
}

cantle_solver *solver_with(cantle_model *model, const cantle_options *options)
{
    cantle_solver *solver = NULL;
    assert_ok(cantle_solver_create(options, &solver, &error));
    assert_ok(cantle_solver_set_model(solver, model, &error));
    return solver;
}

cantle_solver *solver_for(const cantle_lp *lp, const cantle_options *options)
{
    cantle_model *model = NULL;
    assert_ok(cantle_model_create(lp, &model, &error));
    cantle_solver *solver = solver_with(model, options);
    cantle_model_destroy(model);
    return solver;
}

cantle_result *run_checked(cantle_solver *solver, const cantle_lp *lp)
{
    cantle_result *result = NULL;
    assert_ok(cantle_solver_run(solver, &result, &error));
    const cantle_options *options = &solver->options;
    assert_honest(lp, result, fmax(fmax(options->tol, options->gap_tol), fmax(options->primal_tol, options->dual_tol)));
    return result;
}

cantle_result *solve_checked(const cantle_lp *lp, cantle_options options)
{
    cantle_solver *solver = solver_for(lp, &options);
    cantle_result *result = run_checked(solver, lp);
    cantle_solver_destroy(solver);
    return result;
}

void expect_outcome(cantle_result *result, cantle_outcome outcome)
{
    assert_string_equal(cantle_outcome_name(result->outcome), cantle_outcome_name(outcome));
    cantle_result_destroy(result);
}

void expect_objective(cantle_result *result, double objective, double tolerance)
{
    double found = result->objective;
    expect_outcome(result, CANTLE_OPTIMAL);
    assert_close(found, objective, tolerance);
}

const char *backend_or_skip(void **state)
{
    const char *name = *state, *required = getenv("CANTLE_TEST_BACKEND");
    if (required && strcmp(required, name) != 0)
        skip();
    cantle_options options = options_of("backend=%s", name);
    cantle_device *device = NULL;
    if (cantle_device_open(&options, &device, NULL) != CANTLE_OK) {
        assert_null(required);
        skip();
    }
    cantle_device_close(device);
    return name;
}
