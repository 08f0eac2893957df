/* The state of an unfinished solve, from which another goes on. It is a list of finite numbers: a head, PDHG's vectors
 * and the simplex method's snapshot, either of which may be missing. The vectors are over the stage's LP before that is
 * dealt out, so any count of ranks can use them.
 *
 * A state is a help and never a need. One that belongs to another LP, point, method or layout of this list is passed
 * over, and the solve starts from the point alone. */
#include "solver/driver/run.h"

#include "core/base/bits.h"
#include "core/base/random.h"

#include <float.h>

enum { LAYOUT_VERSION = 2 };
enum { LEFT_FP32 = 1, REFINES_FP64 = 2 }; /* which `more_digits` adds up */

typedef struct {
    double seal;  /* of all the rest, the caller's LP and the best point */
    double inner; /* of the stage's LP and the method's settings */
    double presolved, more_digits, iterations;
    double next_look, least_error, error_at_look;
    double next_polish, most_polished_gap;
    double numbers[PDHG_NUMBERS];
    double snapshot_lp, snapshot_size;
} state_head;

enum { HEAD_SIZE = sizeof(state_head) / sizeof(double) };

static uint64_t hash_values(uint64_t hash, const double *values, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        hash = mix_bits(hash + value_bits(values[k] + 0.0) + 1); /* files have no -0 */
    return hash;
}

static uint64_t hash_matrix(uint64_t hash, const csr *a)
{
    for (int32_t col = 0; col < a->rows; col++)
        for (int64_t k = a->start[col]; k < a->start[col + 1]; k++)
            hash = hash_values(hash + ((uint64_t)col << 32) + (uint64_t)a->index[k], &a->value[k], 1);
    return hash;
}

static uint64_t hash_lp(const lp_problem *lp)
{
    uint64_t hash = hash_values(LAYOUT_VERSION, lp->cost, lp->cols);
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        lp_side lines = side_of_lp(lp, side);
        hash = hash_values(hash_values(hash, lines.lower, lines.count), lines.upper, lines.count);
    }
    return hash_matrix(hash_matrix(hash, &lp->by_col), &lp->quadratic);
}

static uint64_t hash_once(const lp_problem *lp, uint64_t *kept)
{
    return *kept ? *kept : (*kept = hash_lp(lp));
}

/* As many bits as a double holds. */
static double fingerprint(uint64_t hash)
{
    return (double)(hash >> 11);
}

static double seal_of(run *r, const lp_point *point, solve_state state)
{
    const lp_problem *lp = r->answer.lp;
    uint64_t hash = hash_values(hash_values(hash_once(lp, &r->lp_hash), point->x, lp->cols), point->y, lp->rows);
    return fingerprint(hash_values(hash, state.values + 1, state.size - 1));
}

static const lp_transform *spread_of(const run *r, const stage *s)
{
    return cantle_group_size(r->group) > 1 ? &s->chain.links[s->chain.length - 1] : NULL;
}

static const lp_problem *stage_lp(const run *r, const stage *s)
{
    transform_chain chain = s->chain;
    chain.length -= spread_of(r, s) != NULL;
    return chain_inner(&chain);
}

static double inner_fingerprint(const run *r, stage *s)
{
    const method_settings *m = &r->settings;
    uint64_t hash = hash_once(stage_lp(r, s), &s->lp_hash);
    return fingerprint(hash_values(hash, (double[]){m->method, settings_precision(m), m->each}, 3));
}

static int64_t state_size(const run *r, const lp_problem *lp)
{
    return HEAD_SIZE + pdhg_pair_count(r->solver->engine) * ((int64_t)lp->cols + lp->rows);
}

static lp_point pair_in(double *values, const lp_problem *lp, int pair)
{
    double *x = values + HEAD_SIZE + pair * ((int64_t)lp->cols + lp->rows);
    return (lp_point){x, x + lp->cols};
}

static state_head head_of(solve_state state)
{
    state_head head = {0};
    if (state.values)
        memcpy(&head, state.values, sizeof head);
    return head;
}

static double to_finite(double value)
{
    return fmax(fmin(value, DBL_MAX), -DBL_MAX);
}

static double from_finite(double value)
{
    return fabs(value) == DBL_MAX ? copysign(INFINITY, value) : value;
}

static void keep_state(lp_answer *a, const state_head *head, double *values, int64_t size)
{
    memcpy(values, head, sizeof *head);
    for (int64_t k = 0; k < size; k++)
        values[k] = to_finite(values[k]);
    a->state = (solve_state){values, size};
}

cantle_status save_state(run *r, stage *s, cantle_error *error)
{
    lp_answer *a = &r->answer;
    if (s->patience || a->lp != &r->solver->lp) /* a trial, or a side question */
        return CANTLE_OK;
    const lp_problem *lp = stage_lp(r, s);
    const lp_transform *spread = spread_of(r, s);
    pdhg *engine = r->solver->engine;
    int64_t size = state_size(r, lp);
    pool_drop(&a->memory, a->state.values);
    a->state = (solve_state){0};
    double *values = POOL_ARRAY(&a->memory, double, size);
    if (!values)
        return OUT_OF_MEMORY(error, "a checkpoint");
    for (int k = 0; k < pdhg_pair_count(r->solver->engine); k++) {
        lp_point pair = pair_in(values, lp, k);
        TRY(pdhg_save_pair(engine, k, spread ? &spread->point : &pair, error));
        if (spread)
            spread->ops->back(spread->self, &spread->point, &pair);
    }
    state_head head = {0,
                       inner_fingerprint(r, s),
                       s->presolved,
                       r->left_fp32 * LEFT_FP32 + r->refines_fp64 * REFINES_FP64,
                       (double)all_iterations(r),
                       (double)r->stalls.next_look,
                       r->stalls.least_error,
                       r->stalls.error_at_look,
                       (double)s->polish.next_iteration,
                       s->polish.most_gap,
                       .snapshot_size = 0};
    pdhg_save_numbers(engine, head.numbers);
    keep_state(a, &head, values, size);
    return CANTLE_OK;
}

void save_pivots(run *r)
{
    lp_answer *a = &r->answer;
    if (!is_limit(a->outcome) || r->pivoter.state != PIVOTS_UNFINISHED)
        return;
    const lp_problem *lp = chain_inner(&r->pivoter.chain);
    state_head head = head_of(a->state);
    int64_t kept = a->state.values ? a->state.size - (int64_t)head.snapshot_size : HEAD_SIZE;
    int64_t size = kept + simplex_snapshot_size(lp);
    double *values = POOL_ARRAY(&a->memory, double, size);
    if (!values || !pivoter_save(&r->pivoter, values + kept))
        return;
    if (a->state.values)
        memcpy(values, a->state.values, (size_t)kept * sizeof *values);
    head.snapshot_lp = fingerprint(hash_lp(lp));
    head.snapshot_size = (double)(size - kept);
    keep_state(a, &head, values, size);
}

bool restore_pivots(run *r, const transform_chain *chain)
{
    solve_state state = r->answer.state;
    const lp_problem *lp = chain_inner(chain);
    int64_t size = simplex_snapshot_size(lp);
    if (head_of(state).snapshot_size != (double)size || head_of(state).snapshot_lp != fingerprint(hash_lp(lp)))
        return false;
    double *snapshot = POOL_ARRAY(&r->answer.memory, double, size);
    if (!snapshot)
        return false;
    for (int64_t k = 0; k < size; k++)
        snapshot[k] = from_finite(state.values[state.size - size + k]);
    pivoter_start_from_snapshot(&r->pivoter, chain, snapshot);
    pool_drop(&r->answer.memory, snapshot);
    return true;
}

void seal_state(run *r)
{
    lp_answer *a = &r->answer;
    if (a->ended && !is_limit(a->outcome))
        a->state = (solve_state){0};
    if (a->state.values)
        a->state.values[0] = seal_of(r, &a->best.point, a->state);
}

/* A rank that holds no part of the LP needs no state. */
static bool all_ranks_agree(const run *r, const lp_problem *lp, bool fits)
{
    return !group_any(r->group, !fits && (!cantle_group_rank(r->group) || lp->rows || lp->cols));
}

void take_state(run *r)
{
    const cantle_solver *solver = r->solver;
    lp_answer *a = &r->answer;
    solve_state state = solver->state;
    bool fits = state.size >= HEAD_SIZE && solver->start.x && state.values[0] == seal_of(r, &solver->start, state) &&
                head_of(state).snapshot_size <= (double)(state.size - HEAD_SIZE);
    r->resumes = all_ranks_agree(r, a->lp, fits);
    if (!r->resumes)
        return;
    if (fits) /* it is handed on, should a limit come before the first iteration */
        a->state = (solve_state){pool_copy(&a->memory, state.values, state.size, sizeof(double)), state.size};
    state_head head = head_of(a->state);
    group_follow(r->group, &head, sizeof head);
    r->earlier_iterations = (int64_t)head.iterations;
    r->outlasted_presolve = head.iterations > 0 && head.presolved == 0;
    r->stalls = (stall_watch){(int64_t)head.next_look, from_finite(head.least_error), from_finite(head.error_at_look),
                              INFINITY};
    r->left_fp32 = fmod(head.more_digits, REFINES_FP64) != 0;
    r->refines_fp64 = head.more_digits >= REFINES_FP64;
}

cantle_status restore_state(run *r, stage *s, cantle_error *error)
{
    solve_state state = r->answer.state;
    const lp_problem *lp = stage_lp(r, s);
    const lp_transform *spread = spread_of(r, s);
    state_head head = head_of(state);
    if (!r->resumes ||
        !all_ranks_agree(r, lp, state.size >= state_size(r, lp) && head.inner == inner_fingerprint(r, s)))
        return CANTLE_OK;
    double none[HEAD_SIZE];
    for (int k = 0; k < pdhg_pair_count(r->solver->engine); k++) {
        lp_point pair = pair_in(state.values ? state.values : none, lp, k);
        if (spread)
            spread->ops->forward(spread->self, &pair, &spread->point);
        TRY(pdhg_restore_pair(r->solver->engine, k, spread ? &spread->point : &pair, error));
    }
    group_follow(r->group, &head, sizeof head);
    for (int k = 0; k < PDHG_NUMBERS; k++)
        head.numbers[k] = from_finite(head.numbers[k]);
    pdhg_restore_numbers(r->solver->engine, head.numbers);
    s->polish = (polish_schedule){(int64_t)head.next_polish, head.most_polished_gap};
    log_line(r->options, CANTLE_LOG_INFO, "Going on from iteration %.0f of an earlier solve", head.iterations);
    return CANTLE_OK;
}

cantle_status cantle_solver_set_state(cantle_solver *solver, const double *state, int64_t size, cantle_error *error)
{
    TRY(solver_require_model(solver, error));
    if (size < 0 || (size && !state))
        return FAIL(error, CANTLE_BAD_INPUT, size < 0 ? "the state's size is negative" : "the state is NULL");
    double *copy = size ? pool_copy(&solver->memory, state, size, sizeof *state) : NULL;
    if (size && !copy)
        return OUT_OF_MEMORY(error, "a state");
    pool_drop(&solver->memory, solver->state.values);
    solver->state = (solve_state){copy, size};
    return CANTLE_OK;
}
