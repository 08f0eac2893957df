#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/files.h"
#include "cli/common/json.h"
#include "cli/common/signals.h"
#include "cli/outputs.h"
#include "cli/ranks.h"
#include "cli/solution.h"
#include "cli/trace.h"

#include <inttypes.h>
#include <omp.h>
#include <stdlib.h>
#include <strings.h>

typedef struct {
    const char *solution_path, *checkpoint_path, *basis_path, *ranging_path;
    cantle_solver *solver;
    cantle_model *model;
    start_point start;
    trace_file trace;
    cantle_result *result;
    int threads;
    double read_seconds, write_seconds;
} solve_job;

static cantle_status check_files(const invocation *call, const solve_job *job, cantle_error *error)
{
    const char *solution = job->solution_path, *trace = job->trace.path, *start = flag_value(call, "warm-start");
    if (solution && !has_extension(solution, ".json") && !has_extension(solution, ".sol"))
        return FAIL(error, CANTLE_BAD_INPUT, "--solution needs a name that ends in .json or .sol, not '%s'", solution);
    if (trace && !has_extension(trace, ".csv"))
        return FAIL(error, CANTLE_BAD_INPUT, "--trace needs a name that ends in .csv, not '%s'", trace);
    if (job->basis_path && !has_extension(job->basis_path, ".bas"))
        return FAIL(error, CANTLE_BAD_INPUT, "--basis needs a name that ends in .bas, not '%s'", job->basis_path);
    if (job->ranging_path && !has_extension(job->ranging_path, ".json"))
        return FAIL(error, CANTLE_BAD_INPUT, "--ranging needs a name that ends in .json, not '%s'", job->ranging_path);
    file_plan plan = {.inputs = {call->operands[0], start},
                      .outputs = {{"--solution", solution, .renews = start},
                                  {"--checkpoint", job->checkpoint_path, .renews = start},
                                  {"--trace", .path = trace},
                                  {"--basis", job->basis_path, FILE_BASIS, .renews = start},
                                  {"--ranging", .path = job->ranging_path}}};
    return check_outputs(&plan, error);
}

/* A checkpoint that cannot be saved is no reason to give up the solve: a later one may be. */
static void save_checkpoint(void *user, const cantle_result *result)
{
    const solve_job *job = user;
    cantle_error error;
    if (write_solution(job->checkpoint_path, cantle_model_view(job->model), result, job->threads, &error) != CANTLE_OK)
        print_warning(error.message);
}

/* Otherwise the solver decides, once it has seen the model. A small one then never loads a driver. */
static bool will_need_device(const invocation *call)
{
    enum { LARGE_MODEL_BYTES = 4 << 20 };
    return strcasecmp(flag_or_default(call, "backend"), "auto") != 0 ||
           estimate_text_size(call->operands[0]) >= LARGE_MODEL_BYTES;
}

static cantle_status read_inputs(const invocation *call, solve_job *job, cantle_error *error)
{
    double before = clock_seconds();
    TRY(read_model(call, call->operands[0], &job->model, error));
    job->read_seconds = clock_seconds() - before;
    const char *start_path = flag_value(call, "warm-start");
    if (!start_path)
        return CANTLE_OK;
    if (has_extension(start_path, ".bas"))
        return read_start_basis(start_path, job->model, &job->start, error);
    TRY(read_start_point(start_path, cantle_model_view(job->model), &job->start, error));
    if (!job->start.x && !job->start.y && !job->start.col_basis && !call->quiet)
        fprintf(stderr, "%s ended with no point, so the solve starts afresh\n", start_path);
    return CANTLE_OK;
}

static cantle_status require_vertex(const invocation *call, cantle_error *error)
{
    if (!flag_value(call, "basis") && !flag_value(call, "ranging"))
        return CANTLE_OK;
    if (strcasecmp(flag_or_default(call, "vertex"), "off") == 0)
        return FAIL(error, CANTLE_BAD_INPUT, "--basis and --ranging need a vertex, so --vertex cannot be off");
    return cantle_options_set(call->options, "vertex", "on", error);
}

static cantle_status prepare(const invocation *call, solve_job *job, cantle_error *error)
{
    TRY(require_vertex(call, error));
    stop_on_signals(call->options);
    cantle_options_on_checkpoint(call->options, job->checkpoint_path ? save_checkpoint : NULL, job);
    cantle_options_on_progress(call->options, job->trace.path ? trace_progress : NULL, &job->trace);
    TRY(cantle_solver_create(call->options, &job->solver, error));
    if (call->group || will_need_device(call))
        cantle_solver_start_device(job->solver);
    TRY(check_files(call, job, error));
    return speaks(call) ? read_inputs(call, job, error) : CANTLE_OK;
}

static cantle_status set_start(cantle_solver *solver, const start_point *start, cantle_error *error)
{
    if (start->x || start->y)
        TRY(cantle_solver_set_start(solver, start->x, start->y, error));
    if (start->state)
        TRY(cantle_solver_set_state(solver, start->state, start->state_size, error));
    return start->col_basis ? cantle_solver_set_basis(solver, start->col_basis, start->row_basis, error) : CANTLE_OK;
}

static cantle_status solve(const invocation *call, solve_job *job, cantle_error *error)
{
    TRY(cantle_group_agree(call->group, prepare(call, job, error), error));
    TRY(cantle_solver_set_model(job->solver, job->model, error));
    TRY(cantle_group_agree(call->group, set_start(job->solver, &job->start, error), error));
    return cantle_solver_run(job->solver, &job->result, error);
}

static void print_phase(const char *name, double seconds, double whole)
{
    printf("  %-11s %10.4f s %5.1f%%\n", name, seconds, 100 * seconds / whole);
}

static void print_part(const char *name, double seconds)
{
    printf("%-13s %10.4f s\n", name, seconds);
}

/* All since main began that no other timer has. */
static double seconds_to_prepare(const invocation *call, const solve_job *job, double now)
{
    const cantle_profile *p = job->result->profile;
    return now - call->start - job->read_seconds - p->startup - p->solve - job->write_seconds;
}

static void print_profile(const invocation *call, const solve_job *job, double now)
{
    const cantle_result *result = job->result;
    const cantle_profile *p = result->profile;
    putchar('\n');
    print_part("load", call->load_seconds);
    print_part("prepare", seconds_to_prepare(call, job, now));
    print_part("read", job->read_seconds);
    print_part("start-up", p->startup);
    print_part("solve", p->solve);
    print_phase("presolve", p->presolve, p->solve);
    print_phase("layout", p->layout, p->solve);
    print_phase("scaling", p->scaling, p->solve);
    print_phase("iterate", p->iterate, p->solve);
    print_phase("simplex", p->simplex, p->solve);
    print_phase("postsolve", p->postsolve, p->solve);
    print_phase("other", p->solve - p->presolve - p->layout - p->scaling - p->iterate - p->simplex - p->postsolve,
                p->solve);
    print_part("write", job->write_seconds);
    printf("pivots         %" PRId64 "\n", result->pivots);
    if (!result->iterations)
        return;
    double iterations = (double)result->iterations;
    printf("iterated on    %" PRId64 " rows, %" PRId64 " columns, %" PRId64 " nonzeros\n", p->rows, p->cols, p->nnz);
    printf("products       %s for Ax, %s for A'y\n", p->row_spmv, p->column_spmv);
    printf("iterations     %" PRId64 " (%" PRId64 " in fp32), with %" PRId64 " checks and %" PRId64 " restarts\n",
           result->iterations, p->fp32_iterations, p->checks, p->restarts);
    printf("an iteration   %.2f us, %.2f launches, %" PRId64 " bytes (%.1f GB/s)\n", 1e6 * p->iterate / iterations,
           (double)p->launches / iterations, p->iteration_bytes,
           1e-9 * (double)p->iteration_bytes * iterations / p->iterate);
    printf("a check        %.2f readbacks\n", (double)p->readbacks / (double)p->checks);
    printf("device memory  %" PRId64 " bytes at the peak\n", p->device_bytes);
    if (p->ranks > 1)
        printf("exchange       %" PRId64 " bytes an iteration between %" PRId64 " ranks\n", p->exchange_bytes,
               p->ranks);
}

static void print_report(const invocation *call, const solve_job *job, const char *problem)
{
    const cantle_result *result = job->result;
    double now = clock_seconds();
    bool with_profile = flag_value(call, "profile");
    if (call->json) {
        json_t *report = report_json(result, job->read_seconds, with_profile);
        json_object_update_new(json_object_get(report, "seconds"),
                               json_pack("{sfsfsfsf}", "load", call->load_seconds, "prepare",
                                         seconds_to_prepare(call, job, now), "write", job->write_seconds, "total",
                                         call->load_seconds + now - call->start));
        if (problem)
            json_object_set_new(report, "error", text_json(problem));
        print_json(report);
        return;
    }
    printf("%s", cantle_outcome_name(result->outcome));
    if (result->outcome != CANTLE_PRIMAL_INFEASIBLE && result->outcome != CANTLE_DUAL_INFEASIBLE)
        printf(", objective %.10g", result->objective);
    putchar('\n');
    if (with_profile)
        print_profile(call, job, now);
}

static void write_vertex_files(invocation *call, const solve_job *job, cantle_error *error)
{
    const cantle_result *result = job->result;
    if (!result->vertex && (job->basis_path || job->ranging_path)) {
        print_warning("the solve has not ended at a vertex, so no basis and no ranges are written");
        raise_exit_status(call, result->outcome == CANTLE_OPTIMAL ? EXIT_UNPROVEN : EXIT_PROVEN);
        return;
    }
    if (job->basis_path && cantle_basis_write(job->model, result->col_basis, result->row_basis, job->basis_path,
                                              call->options, error) != CANTLE_OK)
        report_error(call, error);
    if (job->ranging_path && write_ranging(job->ranging_path, job->model, result, call->options, error) != CANTLE_OK)
        report_error(call, error);
}

/* The result is reported even if its files cannot be written. */
static void deliver(invocation *call, solve_job *job)
{
    cantle_error error = {0};
    double began = clock_seconds();
    call->exit_status = is_proven(job->result->outcome) ? EXIT_PROVEN : EXIT_UNPROVEN;
    const char *paths[] = {job->checkpoint_path, job->solution_path};
    for (size_t k = 0; k < sizeof paths / sizeof *paths; k++)
        if (paths[k] &&
            write_solution(paths[k], cantle_model_view(job->model), job->result, job->threads, &error) != CANTLE_OK)
            report_error(call, &error);
    write_vertex_files(call, job, &error);
    if (job->trace.path && close_trace(&job->trace, true, &error) != CANTLE_OK)
        report_error(call, &error);
    job->write_seconds = clock_seconds() - began;
    print_report(call, job, error.status == CANTLE_OK ? NULL : error.message);
}

static int count_threads(const invocation *call)
{
    int asked = (int)strtod(flag_or_default(call, "threads"), NULL);
    return asked > 0 ? asked : omp_get_max_threads();
}

/* The system takes back memory and the device in one go, with no wait for a driver that is still starting. But MPI has
 * to be left in order, and leak checkers and profilers report from exit handlers. */
static bool may_leave_at_once(const invocation *call)
{
#ifdef CANTLE_SANITIZED
    return false;
#else
    return !call->group && !getenv("CANTLE_ORDERLY_EXIT");
#endif
}

static cantle_status run_solve(invocation *call, cantle_error *error)
{
    solve_job job = {.solution_path = flag_value(call, "solution"),
                     .checkpoint_path = flag_value(call, "checkpoint"),
                     .basis_path = flag_value(call, "basis"),
                     .ranging_path = flag_value(call, "ranging"),
                     .threads = count_threads(call),
                     .trace.path = flag_value(call, "trace")};
    if (!speaks(call))
        job = (solve_job){0};
    cantle_status status = solve(call, &job, error);
    if (status == CANTLE_OK && speaks(call))
        deliver(call, &job);
    else if (job.trace.path)
        (void)close_trace(&job.trace, false, &(cantle_error){0});
    call->leaves_at_once = may_leave_at_once(call);
    if (call->leaves_at_once)
        return status;
    cantle_result_destroy(job.result);
    cantle_solver_destroy(job.solver);
    cantle_model_destroy(job.model);
    free_start_point(&job.start);
    return status;
}

static const flag solve_flags[] = {
    {.name = "solution", .values = "FILE", .help = "Write the answer to FILE.json, or its x to FILE.sol."},
    {.name = "basis", .values = "FILE.bas", .help = "End at a vertex, and write its basis."},
    {.name = "ranging",
     .values = "FILE.json",
     .help = "End at a vertex, and write the ranges of costs and row bounds."},
    {.name = "warm-start",
     .values = "FILE",
     .help = "Start from a solution of Cantle, HiGHS or SCIP, or from FILE.bas."},
    {.name = "checkpoint", .values = "FILE", .help = "Keep saving the best point there, for --warm-start to resume."},
    {.name = "trace", .values = "FILE.csv", .help = "Write the residuals and the gap at every check."},
    {.name = "profile", .help = "Report time by phase, launches, readbacks and memory."},
    DISTRIBUTED_FLAG,
    {0},
};

const command solve_command = {
    .name = "solve",
    .operands = "MODEL",
    .summary = "Solve the linear or convex quadratic program in an MPS or LP file, plain or compressed.",
    .example = "model.mps.gz --tol 1e-6 --time-limit 60 --solution answer.json",
    .options = TAKES_SOLVER_OPTIONS,
    .flags = solve_flags,
    .run = run_solve,
};
