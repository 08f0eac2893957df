/* LPs for the solver's tests, and solves whose every result is checked. */
#ifndef CANTLE_TESTS_SOLVER_CASES_H
#define CANTLE_TESTS_SOLVER_CASES_H

#include "core/options.h"
#include "selftest/problems.h"
#include "tests/solver/checker.h"

#include <stdio.h>

/* The vectors may be changed: each solve makes its model from them anew. */
typedef struct {
    pool memory;
    cantle_lp lp;
    double *cost, *col_lower, *col_upper, *row_lower, *row_upper, *values;
    planted_lp planted;
} lp_case;

/* TINY_LP is solved in microseconds. Presolve removes much of SPARSE_LP, and little of MEDIUM_LP. */
extern const matrix_recipe TINY_LP, SPARSE_LP, MEDIUM_LP;

lp_case plant_case(const matrix_recipe *recipe, plant_kind kind, uint64_t seed);
void release_case(lp_case *c);
/* The same LP, as the maximisation of the negated costs. */
void make_maximisation(lp_case *c);

/* A model that a test prints, in the LP format, into the file that the first of these gives. */
typedef struct {
    FILE *file;
    char *text;
    size_t size;
} printed_model;
FILE *begin_printing(printed_model *printed);
cantle_model *parse_printed(printed_model *printed);

/* From words such as "tol=1e-6 presolve=off". Before those come the CPU, one thread, no pivots, and an iteration limit
 * that only a fault reaches. */
__attribute__((format(printf, 1, 2))) cantle_options options_of(const char *format, ...);

/* Fills `log` with the solver's lines. */
typedef struct {
    char text[8192];
    int warnings;
} log_record;
void record_log(cantle_options *options, log_record *log);
void assert_in_log(const log_record *log, const char *words);

cantle_solver *solver_with(cantle_model *model, const cantle_options *options);
cantle_solver *solver_for(const cantle_lp *lp, const cantle_options *options);

/* These call assert_honest, with `lp` as the LP that the solver now holds. */
cantle_result *run_checked(cantle_solver *solver, const cantle_lp *lp);
cantle_result *solve_checked(const cantle_lp *lp, cantle_options options);

/* These destroy the result. The objective may be off by more than the tolerances, as the residuals allow. */
void expect_outcome(cantle_result *result, cantle_outcome outcome);
void expect_objective(cantle_result *result, double objective, double tolerance);

/* The back ends, for a test's state. */
#define ON_BACKEND(test, name) ((struct CMUnitTest){#test " on " name, test, NULL, NULL, name})
#define ON_EACH_GPU(test) ON_BACKEND(test, "cuda"), ON_BACKEND(test, "hip"), ON_BACKEND(test, "opencl")
#define ON_EACH_BACKEND(test) ON_BACKEND(test, "cpu"), ON_EACH_GPU(test)
/* The state's back end. Skips the test where that cannot run, unless CANTLE_TEST_BACKEND requires it. */
const char *backend_or_skip(void **state);

#endif
