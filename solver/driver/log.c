#include "solver/driver/log.h"

#include <inttypes.h>

enum { NAMED_LINES = 5, NAME_SIZE = 128 };
#define LOG_SECONDS 5.0
#define FAR_OUTSIDE 10.0 /* times the tolerance */

#define OPTIONS(log) (&(log)->limits->solver->options)
#define INFO(log, ...) log_line(OPTIONS(log), CANTLE_LOG_INFO, __VA_ARGS__)

typedef struct {
    char text[NAME_SIZE];
} line_name;

/* `line` counts from this rank's first, and may be another rank's. */
static line_name name_of(const run_log *log, side_id side, int32_t line)
{
    const cantle_lp *given = &log->limits->solver->model->lp;
    const char *const *names = side == ROWS ? given->row_names : given->col_names;
    const char *kind = side == ROWS ? "row" : "column";
    line_name name;
    if (names && line >= 0 && line < side_of_lp(log->answer->lp, side).count && *names[line])
        snprintf(name.text, sizeof name.text, "%s %s", kind, names[line]);
    else
        snprintf(name.text, sizeof name.text, "%s %" PRId64, kind, share_first(log->answer->lp->share, side) + line);
    return name;
}

void log_lp(const run_log *log, const char *title, const lp_problem *lp)
{
    lp_counts all = count_lp(OPTIONS(log)->group, lp);
    char curved[48] = "";
    if (is_quadratic(lp))
        snprintf(curved, sizeof curved, ", and %" PRId64 " in Q", csr_nnz(&lp->quadratic));
    INFO(log, "%s: %" PRId64 " rows, %" PRId64 " columns, %" PRId64 " nonzeros%s", title, all.rows, all.cols, all.nnz,
         curved);
}

void log_device(run_log *log, const cantle_device *device, precision_choice precision)
{
    const cantle_device_info *info = &device->info;
    INFO(log, "Device: %s (%s%s), %s", info->name, info->backend,
         OPTIONS(log)->backend == BACKEND_AUTO ? ", chosen automatically" : "", precision_name(precision));
    if (OPTIONS(log)->group)
        INFO(log, "This is rank %d of %d", OPTIONS(log)->group->rank, OPTIONS(log)->group->size);
    if (precision == PRECISION_MIXED && OPTIONS(log)->precision == PRECISION_AUTO)
        log_line(OPTIONS(log), CANTLE_LOG_WARNING, "%s has no fp64, so the precision is mixed",
                 info->has_fp64 ? "another rank's device" : info->name);
    log->logged_iterations = 0;
}

void log_variant_times(const run_log *log, side_id side, spmv_choice chosen, const double seconds[SPMV_VENDOR + 1])
{
    char times[256] = "";
    for (spmv_choice variant = SPMV_SCALAR; variant <= SPMV_VENDOR; variant++)
        if (seconds[variant] > 0)
            snprintf(times + strlen(times), sizeof times - strlen(times), " %s %.1f", spmv_name(variant),
                     1e6 * seconds[variant]);
    INFO(log, "%s step: %s (microseconds:%s)", side == ROWS ? "Dual" : "Primal", spmv_name(chosen), times);
}

cantle_progress report_progress(const run_log *log, const kkt_errors *errors)
{
    cantle_progress now = {log->answer->iterations,
                           solve_seconds(log->limits),
                           log->limits->solver->sense * errors->objective,
                           log->limits->solver->sense * errors->dual_objective,
                           errors->norm[PRIMAL_ERROR],
                           errors->norm[DUAL_ERROR],
                           errors->norm[GAP_ERROR]};
    if (OPTIONS(log)->progress)
        OPTIONS(log)->progress(OPTIONS(log)->progress_user, &now);
    return now;
}

void log_progress(run_log *log, const kkt_errors *errors)
{
    if (!OPTIONS(log)->log && !OPTIONS(log)->progress)
        return;
    cantle_progress now = report_progress(log, errors);
    if (now.iterations < 2 * log->logged_iterations && now.seconds < log->logged_seconds + LOG_SECONDS)
        return;
    const lp_tolerances *test = &log->answer->tolerances;
    if (!log->logged_iterations)
        INFO(log, "%11s %9s %16s %16s %9s %9s %9s", "iteration", "seconds", "objective", "dual objective",
             test->each ? "worst row" : "primal", test->each ? "worst col" : "dual", test->each ? "obj error" : "gap");
    INFO(log, "%11" PRId64 " %9.3f %16.8e %16.8e %9.2e %9.2e %9.2e", now.iterations, now.seconds, now.objective,
         now.dual_objective, tested_error(errors, test, PRIMAL_ERROR), tested_error(errors, test, DUAL_ERROR),
         tested_error(errors, test, GAP_ERROR));
    log->logged_iterations = now.iterations;
    log->logged_seconds = now.seconds;
}

void log_pivoting(run_log *log)
{
    double seconds = solve_seconds(log->limits);
    if (seconds < log->logged_seconds + LOG_SECONDS)
        return;
    INFO(log, "Still pivoting after %.0f seconds", seconds);
    log->logged_seconds = seconds;
}

void log_crossed_bounds(const run_log *log)
{
    const lp_problem *lp = log->answer->lp;
    side_id side = find_crossed_bounds(lp, ROWS) >= 0 ? ROWS : COLUMNS;
    int32_t line = find_crossed_bounds(lp, side);
    if (line >= 0) /* it may be another rank's */
        INFO(log, "The lower bound of %s, %.15g, is above its upper bound, %.15g", name_of(log, side, line).text,
             side_of_lp(lp, side).lower[line], side_of_lp(lp, side).upper[line]);
}

/* A line's multiplier in a dual ray, or a column's move in a primal one. */
static double ray_entry(const run_log *log, side_id side, int32_t line)
{
    bool implied = log->answer->outcome == CANTLE_PRIMAL_INFEASIBLE && side == COLUMNS;
    return implied ? -csr_row_product(&log->answer->lp->by_col, line, log->answer->ray) : log->answer->ray[line];
}

typedef struct {
    int32_t line;
    double entry;
} heavy_line;

static void find_heaviest(const run_log *log, side_id side, heavy_line heaviest[NAMED_LINES])
{
    for (int32_t line = 0; line < side_of_lp(log->answer->lp, side).count; line++) {
        heavy_line next = {line, ray_entry(log, side, line)};
        for (heavy_line *place = heaviest; place < heaviest + NAMED_LINES; place++)
            if (fabs(next.entry) > fabs(place->entry)) {
                heavy_line lighter = *place;
                *place = next;
                next = lighter;
            }
    }
}

static void log_ray(const run_log *log, side_id side)
{
    const lp_problem *lp = log->answer->lp;
    heavy_line heaviest[NAMED_LINES] = {{0}};
    find_heaviest(log, side, heaviest);
    for (const heavy_line *heavy = heaviest; heavy < heaviest + NAMED_LINES && fabs(heavy->entry) > 1e-6; heavy++) {
        line_name name = name_of(log, side, heavy->line);
        bool up = heavy->entry > 0;
        const double *bounds = up ? side_of_lp(lp, side).lower : side_of_lp(lp, side).upper;
        if (log->answer->outcome == CANTLE_DUAL_INFEASIBLE)
            INFO(log, "  %s can %s without end (weight %.3g)", name.text, up ? "rise" : "fall", fabs(heavy->entry));
        else if (!isinf(bounds[heavy->line]))
            INFO(log, "  in conflict: %s %s %.15g (weight %.3g)", name.text, up ? ">=" : "<=", bounds[heavy->line],
                 fabs(heavy->entry));
    }
}

static void log_worst_line(const run_log *log, side_id side, error_id which)
{
    const lp_answer *a = log->answer;
    int32_t line = a->best.errors.worst_line[which];
    double worst = a->best.errors.each[which];
    if (line < 0)
        return;
    line_name name = name_of(log, side, (int32_t)(line - share_first(a->lp->share, side)));
    INFO(log, "The worst is %s, off by %.2e relative to its %s", name.text, worst,
         a->tolerances.each ? "terms"
         : side == ROWS     ? "bound"
                            : "cost");
    if (side == ROWS && a->outcome == CANTLE_OPTIMAL && worst > FAR_OUTSIDE * a->tolerances.tolerance[which])
        log_line(OPTIONS(log), CANTLE_LOG_WARNING,
                 "%s is far outside the tolerance; the default criterion, 'each', makes every row hold", name.text);
}

static void log_point(const run_log *log)
{
    const kkt_errors *errors = &log->answer->best.errors;
    INFO(log, "Objective %.12g; primal residual %.2e, dual residual %.2e, gap %.2e",
         log->limits->solver->sense * errors->objective + 0.0, errors->norm[PRIMAL_ERROR], errors->norm[DUAL_ERROR],
         errors->norm[GAP_ERROR]);
    if (log->answer->tolerances.each)
        INFO(log, "The objective is off by at most about %.2e of itself",
             tested_error(errors, &log->answer->tolerances, GAP_ERROR));
    log_worst_line(log, ROWS, PRIMAL_ERROR);
    log_worst_line(log, COLUMNS, DUAL_ERROR);
}

void log_outcome(const run_log *log, const method_settings *settings)
{
    if (!OPTIONS(log)->log)
        return;
    INFO(log, "Status: %s after %" PRId64 " iterations and %.3f seconds", cantle_outcome_name(log->answer->outcome),
         log->answer->iterations, solve_seconds(log->limits));
    if (log->answer->outcome == CANTLE_PRIMAL_INFEASIBLE)
        log_ray(log, ROWS);
    if (log->answer->ray)
        log_ray(log, COLUMNS);
    else
        log_point(log);
    if (log->answer->outcome == CANTLE_NUMERICAL_ERROR)
        log_line(OPTIONS(log), CANTLE_LOG_WARNING, "%s",
                 settings_precision(settings) == PRECISION_FP32
                     ? "fp32 cannot reach this tolerance on this model; the precisions 'mixed' and 'fp64' may"
                 : settings_precision(settings) == PRECISION_MIXED
                     ? "iterations in fp32 have stalled; a device with fp64, or the CPU, may get further"
                     : "the iterations have stopped making progress; the result is the best point that they found");
}
