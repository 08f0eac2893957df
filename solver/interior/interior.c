/* Mehrotra's predictor and corrector, from an infeasible start.
 *
 * A line is a column or a row, and its value is x or Ax. Each finite bound of a line that is not fixed is an `end`,
 * which has a slack and a multiplier. Those are eliminated from the Newton system, whose unknowns are dx and -dy. */
#include "solver/interior/interior.h"

#include "solver/interior/newton.h"

#include <math.h>

/* A solve takes about this many factorisations, and with each this many passes over the QP. */
enum { USUAL_STEPS = 25, PASSES_PER_STEP = 60 };
/* It ends after so many steps with no gain in the error, or fewer where that is already small. */
enum { MOST_STEPS = 200, PATIENCE = 30, PATIENCE_NEAR_END = 4 };
#define GAIN 0.9
#define NEAR_END 1e-7
#define STEP_SHARE 0.995
/* Steps are short for as long as the multipliers are under the optimal ones, and too large a start costs only a few. */
#define LEAST_START 1e4
/* The diagonal that holds a fixed column's x, or a free row's y. */
#define RIGID 1e30

typedef struct {
    int32_t line;
    double sign, bound; /* sign (value - bound) = slack, at the end */
    double slack, multiplier;
    double slack_move, multiplier_move;
} end;

typedef struct {
    const lp_problem *lp;
    newton_system system;
    int32_t size;
    end *ends;
    int64_t end_count;
    /* Over the lines. */
    double *lower, *upper, *cost;
    double *point;     /* x and -y */
    double *product;   /* of the matrix and that: Qx - A'y, and Ax */
    double *stiffness; /* the sum of its ends' multipliers over their slacks */
    double *pull;      /* the move of its multiplier, were its value to stay */
    double *move;
} iterate;

static bool is_row(const iterate *it, int32_t line)
{
    return line >= it->system.cols;
}

static bool is_fixed(const iterate *it, int32_t line)
{
    return it->lower[line] == it->upper[line];
}

static double value_of(const iterate *it, int32_t line)
{
    return is_row(it, line) ? it->product[line] : it->point[line];
}

static void load_line(iterate *it, int32_t line)
{
    const lp_problem *lp = it->lp;
    bool row = is_row(it, line);
    double unit = it->system.unit[line];
    it->lower[line] = row ? lp->row_lower[line - lp->cols] * unit : lp->col_lower[line] / unit;
    it->upper[line] = row ? lp->row_upper[line - lp->cols] * unit : lp->col_upper[line] / unit;
    it->cost[line] = row ? 0 : lp->cost[line] * unit / it->system.objective_unit;
    for (int sign = 1; sign >= -1 && !is_fixed(it, line); sign -= 2) {
        double bound = sign > 0 ? it->lower[line] : it->upper[line];
        if (isfinite(bound))
            it->ends[it->end_count++] = (end){line, sign, bound, .slack = 1};
    }
}

static bool load(iterate *it, pool *owner)
{
    it->size = it->system.matrix.rows;
    double **const vectors[] = {&it->lower,   &it->upper,     &it->cost, &it->point,
                                &it->product, &it->stiffness, &it->pull, &it->move};
    for (size_t k = 0; k < sizeof vectors / sizeof *vectors; k++)
        *vectors[k] = POOL_ZEROS(owner, double, it->size);
    it->ends = POOL_ARRAY(owner, end, 2 * (int64_t)it->size);
    for (int32_t line = 0; line < it->size && !owner->failed; line++)
        load_line(it, line);
    return !owner->failed;
}

static void factor(iterate *it)
{
    for (int32_t line = 0; line < it->size; line++) {
        double stiffness = it->stiffness[line];
        if (is_row(it, line))
            it->system.diagonal[line] = is_fixed(it, line) ? 0 : stiffness > 0 ? -1 / stiffness : -RIGID;
        else
            it->system.diagonal[line] = is_fixed(it, line) ? RIGID : stiffness;
    }
    newton_factor(&it->system);
}

/* From the minimum with a penalty that draws each line to its bounds' point nearest to 0. The ends then get slacks and
 * multipliers with equal products, large enough to cover what is wrong there. */
static void start(iterate *it)
{
    for (int32_t line = 0; line < it->size; line++) {
        double nearest = fmin(fmax(0, it->lower[line]), it->upper[line]);
        bool is_free = isinf(it->lower[line]) && isinf(it->upper[line]);
        it->stiffness[line] = is_free && is_row(it, line) ? 0 : 1;
        it->point[line] = !is_row(it, line) ? nearest : 0;
        it->pull[line] = nearest;
    }
    factor(it);
    csr_multiply(&it->system.matrix, it->point, it->product, 1);
    for (int32_t line = 0; line < it->size; line++)
        it->move[line] = (is_row(it, line) ? it->pull[line] : -it->cost[line]) - it->product[line];
    newton_solve(&it->system, it->move);
    double least_slack = 1, multiplier = LEAST_START;
    for (int32_t line = 0; line < it->size; line++) {
        it->point[line] += is_row(it, line) && !is_fixed(it, line) ? 0 : it->move[line];
        if (fabs(it->move[line]) > multiplier) /* GCC 12 for Arm crashes on fmax here */
            multiplier = fabs(it->move[line]);
    }
    csr_multiply(&it->system.matrix, it->point, it->product, 1);
    for (const end *e = it->ends; e < it->ends + it->end_count; e++)
        least_slack = fmax(least_slack, e->sign * (e->bound - value_of(it, e->line)));
    for (end *e = it->ends; e < it->ends + it->end_count; e++) {
        e->slack = fmax(e->sign * (value_of(it, e->line) - e->bound), least_slack);
        e->multiplier = multiplier * least_slack / e->slack;
        if (is_row(it, e->line))
            it->point[e->line] -= e->sign * e->multiplier;
    }
    csr_multiply(&it->system.matrix, it->point, it->product, 1);
}

/* From the x nearest to 0. No multiplier is larger than its own column's gradient calls for. */
static void start_small(iterate *it)
{
    for (int32_t col = 0; col < it->system.cols; col++)
        it->point[col] = clamp_to(0, it->lower[col], it->upper[col]);
    csr_multiply(&it->system.matrix, it->point, it->product, 1);
    for (end *e = it->ends; e < it->ends + it->end_count; e++) {
        double gradient = is_row(it, e->line) ? 0 : e->sign * (it->cost[e->line] + it->product[e->line]);
        e->slack = fmax(e->sign * (value_of(it, e->line) - e->bound), LEAST_START / fmax(gradient, LEAST_START));
        e->multiplier = LEAST_START / e->slack;
        if (is_row(it, e->line))
            it->point[e->line] -= e->sign * e->multiplier;
    }
    csr_multiply(&it->system.matrix, it->point, it->product, 1);
}

static double slack_residual(const iterate *it, const end *e)
{
    return e->sign * (value_of(it, e->line) - e->bound) - e->slack;
}

/* What the end's slack times its multiplier should gain, allowing for the moves that it holds. */
static double product_residual(const end *e, double target)
{
    return target - e->slack * e->multiplier - e->slack_move * e->multiplier_move;
}

/* `move` becomes the right-hand side. A line's multiplier is the sum of its ends' signed ones, and `pull` the same for
 * the next point. */
static void pose_system(const iterate *it, double target)
{
    memset(it->pull, 0, (size_t)it->size * sizeof *it->pull);
    for (const end *e = it->ends; e < it->ends + it->end_count; e++)
        it->pull[e->line] +=
            e->sign *
            (e->multiplier + (product_residual(e, target) - e->multiplier * slack_residual(it, e)) / e->slack);
    for (int32_t line = 0; line < it->size; line++) {
        if (!is_row(it, line))
            it->move[line] = is_fixed(it, line) ? 0 : it->pull[line] - it->cost[line] - it->product[line];
        else if (is_fixed(it, line))
            it->move[line] = it->lower[line] - it->product[line];
        else
            it->move[line] = it->stiffness[line] > 0 ? (it->pull[line] + it->point[line]) / it->stiffness[line] : 0;
    }
}

/* Returns the longest step that keeps every slack and multiplier positive. */
static double find_moves(iterate *it, double target)
{
    pose_system(it, target);
    newton_solve(&it->system, it->move);
    double longest = INFINITY;
    for (end *e = it->ends; e < it->ends + it->end_count; e++) {
        int32_t line = e->line;
        double value_move = it->move[line], wanted = product_residual(e, target);
        if (is_row(it, line)) /* from dy where a product with A would have its rounding magnified */
            value_move = it->stiffness[line] > 1
                             ? (it->pull[line] + it->point[line] + it->move[line]) / it->stiffness[line]
                             : csr_row_product(&it->system.matrix, line, it->move);
        e->slack_move = e->sign * value_move + slack_residual(it, e);
        e->multiplier_move = (wanted - e->multiplier * e->slack_move) / e->slack;
        if (e->slack_move * longest < -e->slack)
            longest = -e->slack / e->slack_move;
        if (e->multiplier_move * longest < -e->multiplier)
            longest = -e->multiplier / e->multiplier_move;
    }
    return longest;
}

static double mean_product(const iterate *it, double step)
{
    double sum = 0;
    for (const end *e = it->ends; e < it->ends + it->end_count; e++)
        sum += (e->slack + step * e->slack_move) * (e->multiplier + step * e->multiplier_move);
    return sum / (double)it->end_count;
}

static void take_step(iterate *it)
{
    memset(it->stiffness, 0, (size_t)it->size * sizeof *it->stiffness);
    for (end *e = it->ends; e < it->ends + it->end_count; e++) {
        it->stiffness[e->line] += e->multiplier / e->slack;
        e->slack_move = e->multiplier_move = 0;
    }
    factor(it);
    double step = fmin(1, find_moves(it, 0));
    if (it->end_count) {
        double mean = mean_product(it, 0), fall = mean_product(it, step) / mean;
        for (end *e = it->ends; e < it->ends + it->end_count; e++)
            e->slack_move *= step; /* the correction is only as good as the prediction */
        step = fmin(1, STEP_SHARE * find_moves(it, fmin(fall * fall * fall, 1) * mean));
    }
    for (int32_t line = 0; line < it->size; line++)
        it->point[line] += step * it->move[line];
    for (end *e = it->ends; e < it->ends + it->end_count; e++) {
        e->slack += step * e->slack_move;
        e->multiplier += step * e->multiplier_move;
    }
    csr_multiply(&it->system.matrix, it->point, it->product, 1);
}

/* In the QP's own units. */
static void read_iterate(const iterate *it, const lp_point *out)
{
    const newton_system *s = &it->system;
    for (int32_t line = 0; line < it->size; line++)
        if (is_row(it, line))
            out->y[line - s->cols] = -it->point[line] * s->unit[line] * s->objective_unit;
        else
            out->x[line] = it->point[line] * s->unit[line];
}

static double largest_entry(const iterate *it, side_id side)
{
    double largest = 0;
    for (int32_t line = 0; line < it->size; line++)
        if (is_row(it, line) == (side == ROWS) && fabs(it->point[line]) > largest)
            largest = fabs(it->point[line]);
    return largest;
}

static void keep_farthest(const iterate *it, double record[SIDE_COUNT], const interior_result *result)
{
    for (side_id side = 0; side < SIDE_COUNT; side++)
        if (largest_entry(it, side) > record[side]) {
            record[side] = largest_entry(it, side);
            memcpy(point_side(&result->farthest, side), point_side(&result->last, side),
                   (size_t)side_of_lp(it->lp, side).count * sizeof(double));
        }
}

static void run_steps(iterate *it, const lp_tolerances *tolerances, const interior_limits *limits,
                      interior_result *result)
{
    double wanted = tolerances->tolerance[GAP_ERROR], last_gain = INFINITY, last_mean = INFINITY;
    double record[SIDE_COUNT] = {0};
    for (int idle = 0; result->error > wanted && idle < (result->error < NEAR_END ? PATIENCE_NEAR_END : PATIENCE);) {
        result->ran_out_of_work = it->system.work > limits->work;
        if (result->ran_out_of_work || result->steps >= limits->steps || result->steps >= MOST_STEPS ||
            limits->stop.should_stop(limits->stop.user))
            return;
        take_step(it);
        result->steps++;
        if (!isfinite(it->point[0] + it->product[it->size - 1]))
            return;
        read_iterate(it, &result->last);
        kkt_errors errors = evaluate_kkt(it->lp, tolerances, &result->last, it->pull, 1);
        double error = wanted * largest_excess(&errors, tolerances), mean = mean_product(it, 0);
        if (error < result->error) {
            result->error = error;
            result->largest = fmax(largest_entry(it, ROWS), largest_entry(it, COLUMNS));
            point_copy(it->lp, &result->last, &result->best);
        }
        if (!(mean > 1))
            keep_farthest(it, record, result);
        /* Far from the end the errors are all near 1, and only the products show progress. */
        bool gained =
            error < GAIN * last_gain || (result->error > NEAR_END && mean < GAIN * GAIN * last_mean && mean > 1);
        idle = gained ? 0 : idle + 1;
        last_gain = gained ? result->error : last_gain, last_mean = gained ? mean : last_mean;
    }
}

interior_result interior_solve(const lp_problem *lp, interior_start from, double wanted, const interior_limits *limits,
                               pool *owner)
{
    interior_result result = {.ran_out_of_work = true, .error = INFINITY};
    iterate it = {.lp = lp};
    lp_scaling scaling;
    if (!lp->cols || limits->work < (double)USUAL_STEPS * PASSES_PER_STEP * (double)lp_size(lp) ||
        !newton_plan(lp, limits->work / (2 * USUAL_STEPS), owner, &it.system) || !load(&it, owner) ||
        !point_allocate(owner, lp, &result.best) || !point_allocate(owner, lp, &result.last) ||
        !point_allocate(owner, lp, &result.farthest) || !equilibrate(lp, 1, owner, &scaling))
        return result;
    lp_tolerances tolerances = {{wanted, wanted, wanted}, .each = true};
    tolerances_set_scales(lp, &scaling, 1, &tolerances);
    point_clear(lp, &result.farthest);
    if (from == SMALL_START)
        start_small(&it);
    else
        start(&it);
    run_steps(&it, &tolerances, limits, &result);
    result.work = it.system.work;
    return result;
}
