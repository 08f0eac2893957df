/* Feasibility polishing. Without an objective PDHG converges much faster, so from a point whose gap is good enough it
 * seeks x with no costs and y with no bounds, and tries the pair. */
#include "solver/driver/run.h"

#include "core/base/parallel.h"

/* When it is tried. The errors are multiples of their tolerances. */
typedef struct {
    int64_t first_iteration;
    double most_gap, least_residual;
    double polished_gap; /* the most that it may end with */
} polish_rule;

static const polish_rule WHEN_ASKED = {400, 1, 1, 1};
/* Polishing widens the gap a few times, and its loads take a GPU as long as hundreds of iterations. */
static const polish_rule UNASKED = {1000, 0.25, 10, 0.5};

enum { BUDGET_DIVISOR = 4 }; /* each half may take this fraction of the iterations so far */
#define SETTLED_EXCESS 0.8   /* a side under this is left as it is */
#define WORTH_KEEPING 10     /* a load forgets the best point, which matters if it is so much better than the latest */
/* The next try waits until the iterations have grown so much: little if only the gap failed, which must then fall. */
#define SHORT_WAIT 1.2
#define LONG_WAIT 2
#define AIMED_GAP 0.7
#define MOST_TIGHTENING 100

typedef struct {
    run *r;
    stage *s;
    const polish_rule *rule;
    pdhg *engine;
    const lp_problem *lp;
    step_state steps; /* these two are the main iteration's */
    kkt_errors errors;
    pool memory;
    lp_point best, latest, pair;
} polisher;

static const double *zero_finite(polisher *p, const double *values, int32_t count)
{
    double *zeroed = POOL_ARRAY(&p->memory, double, count);
    if (!zeroed)
        return NULL;
#pragma omp parallel for num_threads(threads_for(count, p->r->answer.threads))
    for (int32_t k = 0; k < count; k++)
        zeroed[k] = isinf(values[k]) ? values[k] : 0;
    return zeroed;
}

/* Its solutions are the feasible points of this side. */
static lp_problem feasibility_problem(polisher *p, side_id side)
{
    lp_problem lp = *p->lp;
    if (side == COLUMNS) {
        lp.cost = zero_finite(p, lp.cost, lp.cols);
    } else {
        lp.col_lower = zero_finite(p, lp.col_lower, lp.cols);
        lp.col_upper = zero_finite(p, lp.col_upper, lp.cols);
        lp.row_lower = zero_finite(p, lp.row_lower, lp.rows);
        lp.row_upper = zero_finite(p, lp.row_upper, lp.rows);
    }
    return lp;
}

static double side_excess(const polisher *p, const kkt_errors *errors, side_id side)
{
    return error_excess(errors, &p->r->answer.tolerances, side == COLUMNS ? PRIMAL_ERROR : DUAL_ERROR);
}

/* Polishing only saves time, so a solve does without it where memory is short. Ranks would fall out of step. */
static cantle_status do_without(const polisher *p, cantle_error *error)
{
    return p->r->group ? OUT_OF_MEMORY(error, "polishing") : CANTLE_OK;
}

/* Replaces this side of the pair, if its error falls inside the tolerance. */
static cantle_status seek_feasibility(polisher *p, side_id side, bool *found, cantle_error *error)
{
    run *r = p->r;
    lp_problem lp = feasibility_problem(p, side);
    int32_t count = side_of_lp(&lp, side).count, across = side_of_lp(&lp, other_side(side)).count;
    double *zeros = POOL_ZEROS(&p->memory, double, across), *own = point_side(&p->pair, side);
    *found = false;
    if (p->memory.failed)
        return do_without(p, error);
    lp_point start = side == COLUMNS ? (lp_point){own, zeros} : (lp_point){zeros, own};
    step_state steps = fresh_step_state(p->steps.primal_weight);
    TRY(pdhg_load(p->engine, &lp, &r->answer.tolerances, &start, &steps, error));
    int64_t end = min_int(r->answer.iterations + p->steps.iterations / BUDGET_DIVISOR, r->options->iteration_limit);
    while (!*found && r->answer.iterations < end && !should_stop(&r->limits)) {
        TRY(advance_members(&p->s->loop, end - r->answer.iterations, error));
        kkt_errors errors = member_state(&p->s->loop, 0).errors;
        *found = side_excess(p, &errors, side) <= 1;
    }
    if (*found) {
        TRY(read_stage(p->s, LATEST_POINT, error));
        memcpy(own, point_side(&p->s->point, side), (size_t)count * sizeof *own);
    }
    return CANTLE_OK;
}

static void offer_pair(polisher *p)
{
    lp_answer *a = &p->r->answer;
    double *tolerance = &a->tolerances.tolerance[GAP_ERROR], asked = *tolerance;
    *tolerance *= p->rule->polished_gap;
    kkt_errors truth = offer_point(a, &p->s->chain, &p->pair);
    double gap = error_excess(&truth, &a->tolerances, GAP_ERROR);
    *tolerance = asked;
    if (gap > 1)
        p->s->polish = (polish_schedule){(int64_t)(SHORT_WAIT * (double)p->steps.iterations),
                                         error_excess(&p->errors, &a->tolerances, GAP_ERROR) /
                                             fmin(gap / AIMED_GAP, MOST_TIGHTENING)};
}

static cantle_status keep_point(polisher *p, point_kind kind, const lp_point *kept, cantle_error *error)
{
    TRY(read_stage(p->s, kind, error));
    point_copy(p->lp, &p->s->point, kept);
    return CANTLE_OK;
}

/* The worse side goes first, since it is the likelier to fail. */
static cantle_status seek_pair(polisher *p, cantle_error *error)
{
    point_copy(p->lp, &p->latest, &p->pair);
    side_id side = side_excess(p, &p->errors, ROWS) > side_excess(p, &p->errors, COLUMNS) ? ROWS : COLUMNS;
    bool found = true;
    for (int k = 0; k < SIDE_COUNT && found; k++, side = other_side(side))
        if (side_excess(p, &p->errors, side) > SETTLED_EXCESS)
            TRY(seek_feasibility(p, side, &found, error));
    if (found)
        offer_pair(p);
    return CANTLE_OK;
}

static cantle_status polish_and_resume(polisher *p, cantle_error *error)
{
    bool keeps_best = largest_excess(&p->errors, &p->r->answer.tolerances) > WORTH_KEEPING * p->steps.least_excess;
    if (!point_allocate(&p->memory, p->lp, &p->latest) || !point_allocate(&p->memory, p->lp, &p->pair) ||
        (keeps_best && !point_allocate(&p->memory, p->lp, &p->best)))
        return do_without(p, error);
    if (keeps_best)
        TRY(keep_point(p, BEST_POINT, &p->best, error));
    TRY(keep_point(p, LATEST_POINT, &p->latest, error));
    TRY(seek_pair(p, error));
    if (!p->r->answer.ended && keeps_best)
        offer_point(&p->r->answer, &p->s->chain, &p->best);
    if (!p->r->answer.ended)
        return pdhg_load(p->engine, p->lp, &p->r->answer.tolerances, &p->latest, &p->steps, error);
    pdhg_set_steps(p->engine, &p->steps); /* the next solve starts with this weight */
    return CANTLE_OK;
}

/* Under the test on norms a small gap says too little of the objective's error. */
static const polish_rule *rule_for(const run *r)
{
    bool suits = r->settings.each && r->settings.method == METHOD_HALPERN && !is_quadratic(r->answer.lp);
    return r->options->polish == POLISH_ON ? &WHEN_ASKED : r->options->polish == POLISH_AUTO && suits ? &UNASKED : NULL;
}

static bool polish_is_due(run *r, stage *s)
{
    const polish_rule *rule = rule_for(r);
    const lp_tolerances *tolerances = &r->answer.tolerances;
    method_state state = member_state(&s->loop, 0);
    return rule && state.iterations >= max_int(rule->first_iteration, s->polish.next_iteration) &&
           r->answer.iterations < r->options->iteration_limit &&
           error_excess(&state.errors, tolerances, GAP_ERROR) <= fmin(rule->most_gap, s->polish.most_gap) &&
           largest_excess(&state.errors, tolerances) >= rule->least_residual;
}

/* Polishing saves nothing on its way, and in a long solve it may outlast many checkpoints' intervals. */
static bool needs_checkpoint_first(const run *r)
{
    bool is_long = r->resumes || solve_seconds(&r->limits) >= r->options->checkpoint_interval;
    return group_any(r->group, r->options->checkpoint && isfinite(r->limits.next_checkpoint) && is_long);
}

static cantle_status polish(run *r, stage *s, cantle_error *error)
{
    pdhg *engine = r->solver->engine;
    s->polish.next_iteration = LONG_WAIT * pdhg_steps(engine).iterations;
    if (needs_checkpoint_first(r)) /* with that wait, or jobs that are killed sooner would never get past here */
        TRY(save_checkpoint(r, s, error));
    if (r->answer.ended)
        return CANTLE_OK;
    polisher p = {r,
                  s,
                  rule_for(r),
                  engine,
                  chain_inner(&s->chain),
                  pdhg_steps(engine),
                  member_state(&s->loop, 0).errors,
                  .memory = {0}};
    log_line(r->options, CANTLE_LOG_INFO, "The gap is met; polishing the residuals");
    cantle_status status = polish_and_resume(&p, error);
    pool_release(&p.memory);
    return status;
}

const finisher polishing = {polish_is_due, polish};
