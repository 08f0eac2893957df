/* The solver's log. */
#include "solver/driver/run.h"

#include <inttypes.h>

enum { NAMED_LINES = 5, NAME_SIZE = 128 };
#define LOG_SECONDS 5.0
#define FAR_OUTSIDE 10.0 /* times the tolerance */

#define INFO(r, ...) log_line((r)->options, CANTLE_LOG_INFO, __VA_ARGS__)

typedef struct {
    char text[NAME_SIZE];
} line_name;

/* `line` counts from this rank's first, and may be another rank's. */
static line_name name_of(const run *r, side_id side, int32_t line)
{
    const cantle_lp *given = &r->solver->model->lp;
    const char *const *names = side == ROWS ? given->row_names : given->col_names;
    const char *kind = side == ROWS ? "row" : "column";
    line_name name;
    if (names && line >= 0 && line < (side == ROWS ? r->lp->rows : r->lp->cols) && *names[line])
        snprintf(name.text, sizeof name.text, "%s %s", kind, names[line]);
    else
        snprintf(name.text, sizeof name.text, "%s %" PRId64, kind, share_first(r->lp->share, side) + line);
    return name;
}

void report_lp(const run *r, const char *title, const lp_problem *lp)
{
    lp_counts all = count_lp(r->group, lp);
    INFO(r, "%s: %" PRId64 " rows, %" PRId64 " columns, %" PRId64 " nonzeros", title, all.rows, all.cols, all.nnz);
}

void report_device(run *r)
{
    const cantle_device_info *info = &r->device->info;
    INFO(r, "Device: %s (%s%s), %s", info->name, info->backend,
         r->options->backend == BACKEND_AUTO ? ", chosen automatically" : "", precision_name(run_precision(r)));
    if (r->group)
        INFO(r, "This is rank %d of %d", r->group->rank, r->group->size);
    if (r->settings.refined && r->options->precision == PRECISION_AUTO)
        log_line(r->options, CANTLE_LOG_WARNING, "%s has no fp64, so the precision is mixed",
                 info->has_fp64 ? "another rank's device" : info->name);
    r->logged_iterations = 0;
}

void report_variant_times(const run *r, side_id side, const double seconds[SPMV_VENDOR + 1])
{
    char times[256] = "";
    for (spmv_choice variant = SPMV_SCALAR; variant <= SPMV_VENDOR; variant++)
        if (seconds[variant] > 0)
            snprintf(times + strlen(times), sizeof times - strlen(times), " %s %.1f", spmv_name(variant),
                     1e6 * seconds[variant]);
    INFO(r, "%s step: %s (microseconds:%s)", side == ROWS ? "Dual" : "Primal",
         spmv_name(pdhg_operator(r->solver->engine)->lines[side].variant), times);
}

void report_progress(run *r, const lp_figures *figures)
{
    if (!r->options->log && !r->options->progress)
        return;
    cantle_progress now = {r->iterations,
                           run_seconds(r),
                           r->solver->sense * figures->objective,
                           r->solver->sense * figures->dual_objective,
                           figures->error[PRIMAL_ERROR],
                           figures->error[DUAL_ERROR],
                           figures->error[GAP_ERROR]};
    if (r->options->progress)
        r->options->progress(r->options->progress_user, &now);
    if (now.iterations < 2 * r->logged_iterations && now.seconds < r->logged_seconds + LOG_SECONDS)
        return;
    if (!r->logged_iterations)
        INFO(r, "%11s %9s %16s %16s %9s %9s %9s", "iteration", "seconds", "objective", "dual objective", "primal",
             "dual", "gap");
    INFO(r, "%11" PRId64 " %9.3f %16.8e %16.8e %9.2e %9.2e %9.2e", now.iterations, now.seconds, now.objective,
         now.dual_objective, now.primal_residual, now.dual_residual, now.gap);
    r->logged_iterations = now.iterations;
    r->logged_seconds = now.seconds;
}

void report_crossed_bounds(const run *r, side_id side, int32_t line)
{
    const lp_problem *lp = r->lp;
    INFO(r, "The lower bound of %s, %.15g, is above its upper bound, %.15g", name_of(r, side, line).text,
         (side == ROWS ? lp->row_lower : lp->col_lower)[line], (side == ROWS ? lp->row_upper : lp->col_upper)[line]);
}

/* A line's multiplier in a dual ray, or a column's move in a primal one. */
static double ray_entry(const run *r, side_id side, int32_t line)
{
    bool implied = r->outcome == CANTLE_PRIMAL_INFEASIBLE && side == COLUMNS;
    return implied ? -csr_row_product(&r->lp->by_col, line, r->ray) : r->ray[line];
}

typedef struct {
    int32_t line;
    double entry;
} heavy_line;

static void find_heaviest(const run *r, side_id side, heavy_line heaviest[NAMED_LINES])
{
    for (int32_t line = 0; line < (side == ROWS ? r->lp->rows : r->lp->cols); line++) {
        heavy_line next = {line, ray_entry(r, side, line)};
        for (heavy_line *place = heaviest; place < heaviest + NAMED_LINES; place++)
            if (fabs(next.entry) > fabs(place->entry)) {
                heavy_line lighter = *place;
                *place = next;
                next = lighter;
            }
    }
}

static void report_ray(const run *r, side_id side)
{
    const lp_problem *lp = r->lp;
    heavy_line heaviest[NAMED_LINES] = {{0}};
    find_heaviest(r, side, heaviest);
    for (const heavy_line *heavy = heaviest; heavy < heaviest + NAMED_LINES && fabs(heavy->entry) > 1e-6; heavy++) {
        line_name name = name_of(r, side, heavy->line);
        bool up = heavy->entry > 0;
        const double *bounds =
            side == ROWS ? (up ? lp->row_lower : lp->row_upper) : (up ? lp->col_lower : lp->col_upper);
        if (r->outcome == CANTLE_DUAL_INFEASIBLE)
            INFO(r, "  %s can %s without end (weight %.3g)", name.text, up ? "rise" : "fall", fabs(heavy->entry));
        else if (!isinf(bounds[heavy->line]))
            INFO(r, "  in conflict: %s %s %.15g (weight %.3g)", name.text, up ? ">=" : "<=", bounds[heavy->line],
                 fabs(heavy->entry));
    }
}

static void report_point(const run *r)
{
    const lp_figures *figures = &r->best.figures;
    INFO(r, "Objective %.12g; primal residual %.2e, dual residual %.2e, gap %.2e",
         r->solver->sense * figures->objective + 0.0, figures->error[PRIMAL_ERROR], figures->error[DUAL_ERROR],
         figures->error[GAP_ERROR]);
    double worst = figures->worst_error[PRIMAL_ERROR];
    if (figures->worst_line[PRIMAL_ERROR] < 0)
        return;
    line_name name = name_of(r, ROWS, (int32_t)(figures->worst_line[PRIMAL_ERROR] - share_first(r->lp->share, ROWS)));
    INFO(r, "The worst is %s, off by %.2e relative to its bound", name.text, worst);
    if (r->outcome == CANTLE_OPTIMAL && worst > FAR_OUTSIDE * r->goal.tolerance[PRIMAL_ERROR])
        log_line(r->options, CANTLE_LOG_WARNING,
                 "%s is far outside the tolerance; the criterion 'each' makes every row hold", name.text);
}

void report_outcome(const run *r)
{
    if (!r->options->log)
        return;
    INFO(r, "Status: %s after %" PRId64 " iterations and %.3f seconds", cantle_outcome_name(r->outcome), r->iterations,
         run_seconds(r));
    if (r->outcome == CANTLE_PRIMAL_INFEASIBLE)
        report_ray(r, ROWS);
    if (r->ray)
        report_ray(r, COLUMNS);
    else
        report_point(r);
    if (r->outcome == CANTLE_NUMERICAL_ERROR)
        log_line(r->options, CANTLE_LOG_WARNING, "%s",
                 run_precision(r) == PRECISION_FP32
                     ? "fp32 cannot reach this tolerance on this model; the precisions 'mixed' and 'fp64' may"
                 : r->settings.refined
                     ? "iterations in fp32 have stalled; a device with fp64, or the CPU, may get further"
                     : "the iterates overflow; the model's numbers span too wide a range");
}
