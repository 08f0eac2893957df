#include "cli/commands.h"

#include "cli/ampl/stub.h"
#include "cli/common/console.h"
#include "cli/common/signals.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The hundreds are AMPL's: solved, solved with doubt, infeasible, unbounded, limit and failure. */
static const struct {
    int code;
    const char *words;
    bool has_point;
} verdicts[] = {
    [CANTLE_OPTIMAL] = {0, "optimal solution", true},
    [CANTLE_PRIMAL_INFEASIBLE] = {200, "infeasible problem", false},
    [CANTLE_DUAL_INFEASIBLE] = {300, "unbounded problem", false},
    [CANTLE_ITERATION_LIMIT] = {400, "iteration limit", true},
    [CANTLE_TIME_LIMIT] = {401, "time limit", true},
    [CANTLE_INTERRUPTED] = {402, "interrupted", true},
    [CANTLE_NUMERICAL_ERROR] = {500, "numerical error", false},
};

typedef struct {
    cantle_options *options;
    bool quiet, wants_conflict;
    double time_limit, iteration_limit;
    ampl_stub stub;
    cantle_solver *solver;
    cantle_result *result;
    cantle_iis *conflict;
} ampl_job;

/* Switches are 0 and 1 in AMPL, and come from Python and Julia as truth values. */
static const char *as_switch(const char *value)
{
    if (strcmp(value, "1") == 0 || strcasecmp(value, "true") == 0)
        return "on";
    return strcmp(value, "0") == 0 || strcasecmp(value, "false") == 0 ? "off" : value;
}

static void note_limit(const char *name, const char *value, const char *spellings[2], double *limit)
{
    char *end = NULL;
    double number = strtod(value, &end);
    if (strcmp(name, spellings[0]) == 0 || strcmp(name, spellings[1]) == 0)
        *limit = end == value ? INFINITY : number;
}

static cantle_status take_option(ampl_job *job, const char *name, const char *value, cantle_error *error)
{
    if (!value)
        return FAIL(error, CANTLE_BAD_INPUT, "the option %s needs a value, as in %s=VALUE", name, name);
    if (strcmp(name, "outlev") == 0) {
        job->quiet = strcmp(as_switch(value), "off") == 0;
        return CANTLE_OK;
    }
    if (strcmp(name, "iisfind") == 0) {
        job->wants_conflict = strcmp(as_switch(value), "off") != 0;
        return CANTLE_OK;
    }
    note_limit(name, value, (const char *[]){"time_limit", "time-limit"}, &job->time_limit);
    note_limit(name, value, (const char *[]){"iteration_limit", "iteration-limit"}, &job->iteration_limit);
    if (strcmp(name, "wantsol") == 0 || cantle_options_set(job->options, name, as_switch(value), NULL) == CANTLE_OK)
        return CANTLE_OK;
    return cantle_options_set(job->options, name, value, error);
}

/* `text` has names and values, with blanks or = between them. */
static cantle_status take_options(ampl_job *job, const char *text, cantle_error *error)
{
    static const char separators[] = " \t\r\n=\"'";
    size_t size = strlen(text) + 1;
    char *copy = memcpy(allocate(size), text, size), *rest = NULL;
    cantle_status status = CANTLE_OK;
    for (char *name = strtok_r(copy, separators, &rest); name && status == CANTLE_OK;
         name = strtok_r(NULL, separators, &rest))
        status = take_option(job, name, strtok_r(NULL, separators, &rest), error);
    free(copy);
    return status;
}

static cantle_status read_options(char **words, ampl_job *job, cantle_error *error)
{
    const char *inherited = getenv("cantle_options");
    TRY(take_options(job, inherited ? inherited : "", error));
    for (; *words; words++)
        TRY(take_options(job, *words, error));
    show_log(job->options, !job->quiet);
    stop_on_signals(job->options);
    return CANTLE_OK;
}

static cantle_status set_limit(ampl_job *job, const char *name, double limit, cantle_error *error)
{
    return isfinite(limit) ? cantle_options_set_number(job->options, name, limit, error) : CANTLE_OK;
}

/* Leaves the work that follows what the last solve did not use. */
static cantle_status reduce_limits(ampl_job *job, cantle_error *error)
{
    const cantle_result *spent = job->result;
    job->time_limit = fmax(job->time_limit - spent->profile->solve, 0);
    job->iteration_limit = fmax(job->iteration_limit - fmax((double)spent->iterations, (double)spent->pivots), 0);
    TRY(set_limit(job, "time-limit", job->time_limit, error));
    return set_limit(job, "iteration-limit", job->iteration_limit, error);
}

/* A ray of descent shows only that there is no optimum. The LP is unbounded if it has a solution without its costs. */
static cantle_status solve_without_costs(ampl_job *job, cantle_error *error)
{
    TRY(reduce_limits(job, error));
    cantle_solver_set_options(job->solver, job->options);
    double *zeros = allocate((job->result->cols + 1) * sizeof *zeros);
    cantle_status status = cantle_solver_set_costs(job->solver, zeros, error);
    free(zeros);
    TRY(status);
    TRY(cantle_solver_set_start(job->solver, NULL, NULL, error));
    cantle_result_destroy(job->result);
    return cantle_solver_run(job->solver, &job->result, error);
}

static cantle_status answer(ampl_job *job, cantle_outcome outcome, bool has_point, cantle_error *error)
{
    const cantle_result *result = job->result;
    if (outcome == CANTLE_PRIMAL_INFEASIBLE && job->wants_conflict) {
        TRY(reduce_limits(job, error));
        TRY(cantle_find_iis(job->stub.model, job->options, &job->conflict, error));
    }
    char message[256];
    ampl_answer reply = {message, verdicts[outcome].code, has_point ? result : NULL, NULL};
    int length = snprintf(message, sizeof message, "Cantle %s: %s", cantle_version(), verdicts[outcome].words);
    if (has_point)
        snprintf(message + length, sizeof message - length,
                 "; objective %.10g\n%" PRId64 " iterations, %" PRId64 " pivots", result->objective, result->iterations,
                 result->pivots);
    else if (job->conflict && job->conflict->model)
        reply.conflict = job->conflict;
    else if (job->conflict)
        snprintf(message + length, sizeof message - length, "\nNo IIS was found");
    return stub_answer(&job->stub, &reply, error);
}

static cantle_status serve(char **words, ampl_job *job, cantle_error *error)
{
    if (strcmp(words[0], "-AMPL") == 0 || strcmp(words[1], "-AMPL") != 0)
        return FAIL(error, CANTLE_BAD_INPUT, "-AMPL follows the model, as in `cantle STUB -AMPL [NAME=VALUE]...`");
    TRY(read_options(words + 2, job, error));
    TRY(stub_open(words[0], &job->stub, error));
    TRY(cantle_solver_create(job->options, &job->solver, error));
    TRY(cantle_solver_set_model(job->solver, job->stub.model, error));
    if (job->stub.x || job->stub.y)
        TRY(cantle_solver_set_start(job->solver, job->stub.x, job->stub.y, error));
    if (job->stub.col_basis)
        TRY(cantle_solver_set_basis(job->solver, job->stub.col_basis, job->stub.row_basis, error));
    TRY(cantle_solver_run(job->solver, &job->result, error));
    cantle_outcome outcome = job->result->outcome;
    if (outcome != CANTLE_DUAL_INFEASIBLE)
        return answer(job, outcome, verdicts[outcome].has_point, error);
    TRY(solve_without_costs(job, error));
    return answer(job, job->result->outcome == CANTLE_OPTIMAL ? outcome : job->result->outcome, false, error);
}

cantle_status serve_ampl(char **words, invocation *call, cantle_error *error)
{
    TRY(cantle_options_create(&call->options, error));
    ampl_job job = {.options = call->options, .time_limit = INFINITY, .iteration_limit = INFINITY};
    cantle_status status = serve(words, &job, error);
    cantle_iis_destroy(job.conflict);
    cantle_result_destroy(job.result);
    cantle_solver_destroy(job.solver);
    stub_close(&job.stub);
    return status;
}
