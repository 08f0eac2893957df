#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/json.h"
#include "cli/common/signals.h"
#include "cli/fallback.h"
#include "cli/outputs.h"
#include "cli/ranks.h"
#include "core/base/owned.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

/* With --distributed only rank 0 has the file and the vectors. */
typedef struct {
    invocation *call;
    cantle_host_matrix *file;
    int64_t rows, columns;
    double *b, *x; /* column after column */
    cantle_device *device;
    cantle_system *system;
    const cantle_system_result *result;
    double read_seconds;
} linear_system;

static void make_vectors(linear_system *s, int64_t columns)
{
    s->columns = columns;
    s->b = allocate(s->rows * columns * sizeof *s->b);
    s->x = allocate(s->rows * columns * sizeof *s->x);
}

static cantle_status read_right_hand_sides(linear_system *s, const char *path, cantle_error *error)
{
    OWNED(cantle_host_matrix) file = NULL;
    TRY(read_matrix(s->call, path, &file, error));
    int64_t rows = file->sparse.rows, columns = file->sparse.cols;
    if (rows != s->rows || columns <= 0)
        return FAIL(error, CANTLE_BAD_INPUT,
                    "%s is %" PRId64 " x %" PRId64 ", but the matrix needs columns of %" PRId64, path, rows, columns,
                    s->rows);
    make_vectors(s, columns);
    cantle_host_matrix_to_dense(file, s->b);
    return CANTLE_OK;
}

static cantle_status read_system(linear_system *s, cantle_error *error)
{
    const char *path = s->call->operands[0], *rhs = flag_value(s->call, "rhs");
    file_plan plan = {{path, rhs}, {{"--solution", flag_value(s->call, "solution"), .kind = FILE_DENSE_MATRIX}}};
    TRY(check_outputs(&plan, error));
    TRY(read_matrix(s->call, path, &s->file, error));
    s->rows = s->file->sparse.rows;
    if (s->rows != s->file->sparse.cols)
        return FAIL(error, CANTLE_BAD_INPUT, "%s is %" PRId64 " x %" PRId64 ", but a system needs a square matrix",
                    path, s->rows, s->file->sparse.cols);
    if (s->file->is_pattern)
        print_warning("the matrix has no values, so each entry counts as 1");
    if (rhs)
        return read_right_hand_sides(s, rhs, error);
    make_vectors(s, 1);
    const int64_t *start = s->file->sparse.row;
    for (int64_t row = 0; row < s->rows; row++)
        for (int64_t k = start[row]; k < start[row + 1]; k++)
            s->b[row] += ((const double *)s->file->sparse.values)[k];
    return CANTLE_OK;
}

static void print_report(const linear_system *s)
{
    const cantle_device_info *device = cantle_device_describe(s->device);
    const cantle_system_result *r = s->result;
    const char *status = cantle_krylov_outcome_name(r->outcome);
    if (!s->call->json) {
        printf("%s: relative residual %.3g (%.3g with scaled rows) after %" PRId64
               " iterations of %s with the preconditioner %s\n"
               "%.3g s to set up and %.3g s to solve, on %s (%s, %s)\n",
               status, r->residual, r->scaled_residual, r->iterations, r->method, r->preconditioner, r->setup_seconds,
               r->solve_seconds, device->name, device->backend, r->precision);
        return;
    }
    json_t *report =
        json_pack("{sssosososfsssssssoss}", "status", status, "iterations", json_integer(r->iterations), "residual",
                  number_json(r->residual), "scaled_residual", number_json(r->scaled_residual), "tolerance",
                  r->tolerance, "krylov", r->method, "preconditioner", r->preconditioner, "backend", device->backend,
                  "device", text_json(device->name), "precision", r->precision);
    json_object_update_new(report, size_json(&s->file->sparse));
    json_object_update_new(report, json_pack("{sosisosososos{sfsfsfsf}}", "right_hand_sides", json_integer(s->columns),
                                             "block", r->block_size, "factor_blocks", json_integer(r->factor_blocks),
                                             "levels", json_integer(r->levels), "colours", json_integer(r->colours),
                                             "lifted_pivots", json_integer(r->lifted_pivots), "seconds", "read",
                                             s->read_seconds, "setup", r->setup_seconds, "solve", r->solve_seconds,
                                             "total", clock_seconds() - s->call->start));
    print_json(report);
}

/* A failure leaves nothing on the device. */
static cantle_status solve_on_device(linear_system *s, int block_size, cantle_error *error)
{
    OWNED(cantle_system) system = NULL;
    TRY(cantle_system_create(s->device, s->file ? &s->file->sparse : NULL, block_size, s->call->options, &system,
                             error));
    TRY(cantle_system_solve(system, s->columns, s->b, s->x, &s->result, error));
    s->system = HAND_OVER(system);
    return CANTLE_OK;
}

static cantle_status solve_system(linear_system *s, cantle_error *error)
{
    invocation *call = s->call;
    int64_t block_size = 1;
    TRY(flag_count(call, "block", 1, &block_size, error));
    double began = clock_seconds();
    TRY(cantle_group_agree(call->group, speaks(call) ? read_system(s, error) : CANTLE_OK, error));
    s->read_seconds = clock_seconds() - began;
    TRY(cantle_group_agree(call->group, open_device(call, &s->device, error), error));
    stop_on_signals(call->options);
    began = clock_seconds();
    int block = (int)fmin((double)block_size, INT32_MAX);
    cantle_status status = solve_on_device(s, block, error);
    if (falls_back_to_cpu(call, status, began, &s->device, error))
        status = solve_on_device(s, block, error);
    TRY(status);
    if (!speaks(call))
        return CANTLE_OK;
    if (s->result->outcome != CANTLE_KRYLOV_CONVERGED)
        raise_exit_status(call, EXIT_UNPROVEN);
    const char *solution = flag_value(call, "solution");
    if (solution && cantle_matrix_market_write_dense(s->rows, s->columns, s->x, solution, NULL, error) != CANTLE_OK)
        report_error(call, error);
    print_report(s);
    return CANTLE_OK;
}

static cantle_status run_linsolve(invocation *call, cantle_error *error)
{
    linear_system s = {.call = call};
    cantle_status status = solve_system(&s, error);
    cantle_system_destroy(s.system);
    cantle_device_close(s.device);
    cantle_host_matrix_destroy(s.file);
    free(s.b);
    free(s.x);
    return status;
}

static const flag linsolve_flags[] = {
    {"rhs", "B.mtx", "The right-hand sides, one a column.", .default_value = "A times ones"},
    {"solution", "X.mtx", .help = "Write the solutions here, also after a stop."},
    {"block", "N", "The rows of a block, from 1 to 32.", .default_value = "1"},
    {.name = "preconditioner"},
    {.name = "fill"},
    {.name = "sweeps"},
    {"quantized", NULL, "Store Jacobi's inverses, or LU-SGS's off-diagonal blocks, in 8 bits.", .is_option = true},
    {.name = "rcm-seeds"},
    {.name = "krylov"},
    {.name = "restart"},
    {.name = "schedule"},
    {"tol", "TOL", "Stop when |b - Ax| is at most this times |b|, also with the rows scaled.", "1e-8, or 1e-5 in fp32",
     true},
    {.name = "iteration-limit"},
    {.name = "time-limit"},
    DISTRIBUTED_FLAG,
    {0},
};

const command linsolve_command = {
    .name = "linsolve",
    .operands = "MATRIX",
    .summary = "Solve a square system Ax = b with a preconditioned Krylov method.",
    .example = "a.mtx --rhs b.mtx --block 5 --fill 1 --rcm-seeds 32 --solution x.mtx",
    .options = TAKES_DEVICE_OPTIONS,
    .flags = linsolve_flags,
    .run = run_linsolve,
};
