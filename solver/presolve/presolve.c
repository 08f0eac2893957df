/* The order of the reductions, and when to stop. */
#include "solver/presolve/presolve.h"

#include "core/base/error.h"
#include "solver/presolve/reductions.h"
#include "solver/presolve/state.h"
#include "solver/presolve/steps.h"

enum {
    /* Removing an entry saves the iterations about as much time as this much effort takes. */
    EFFORT_PER_REMOVAL = 100,
    /* A round pays if it takes less than that, and this. */
    FREE_EFFORT = 20000,
    /* However they pay, the rounds end after this much for each entry and line of the original. */
    MOST_EFFORT_PER_ITEM = 60,
    /* An LP that is not searched thoroughly is not copied to drop less than one part in this. */
    LEAST_SHARE = 50,
    /* Below this size a thorough search costs too little to matter. */
    LARGE_LP = 1 << 16,
};

typedef void reduction(workspace *w);

typedef struct {
    workspace *w;
    const presolve_settings *settings;
    int64_t most_effort;
    bool stopped;
} schedule;

static int64_t size_of(const workspace *w)
{
    return w->nnz + w->rows.live + w->cols.live;
}

/* A reusable presolve goes on without a solution, since the next costs and bounds may have one. */
static bool may_go_on(schedule *s)
{
    const workspace *w = s->w;
    if (w->outcome == MEMORY_RAN_OUT || (w->outcome == NO_SOLUTION && !w->reusable) || w->effort > s->most_effort)
        return false;
    s->stopped = s->stopped || (s->settings->should_stop && s->settings->should_stop(s->settings->user));
    return !s->stopped;
}

static void run(schedule *s, reduction *reduce)
{
    if (!may_go_on(s))
        return;
    reduce(s->w);
    if (s->w->outcome != MEMORY_RAN_OUT)
        remove_short_rows(s->w);
}

/* Repeats a round for as long as it pays. */
static void repeat(schedule *s, void (*round)(schedule *s))
{
    for (bool paid = true; paid;) {
        int64_t size = size_of(s->w), effort = s->w->effort;
        round(s);
        int64_t removed = size - size_of(s->w);
        paid = removed > 0 && s->w->effort - effort <= FREE_EFFORT + EFFORT_PER_REMOVAL * removed;
    }
}

static void local_round(schedule *s)
{
    run(s, remove_settled_columns);
    run(s, remove_settled_rows);
    run(s, remove_slack_columns);
    run(s, substitute_columns);
}

static void parallel_round(schedule *s)
{
    run(s, merge_parallel_rows);
    run(s, merge_parallel_columns);
    repeat(s, local_round);
}

static void reduce(schedule *s)
{
    run(s, remove_original_short_rows);
    if (s->w->reusable) {
        run(s, merge_parallel_rows);
        run(s, remove_settled_columns);
        return;
    }
    repeat(s, local_round);
    repeat(s, parallel_round);
    run(s, adopt_useful_bounds);
    repeat(s, local_round);
}

static bool keep_reductions(presolve *p)
{
    workspace *w = &p->work;
    if (!compact_matrix(w, &p->reduced))
        return false;
    compact_vectors(w, &p->reduced);
    recycle_bounds(w);
    p->point = (lp_point){TAKE(w, double, w->cols.live), TAKE(w, double, w->rows.live)};
    p->scratch.x = TAKE(w, double, w->cols.size);
    p->prices = TAKE(w, double, w->cols.live);
    p->scratch.y = TAKE(w, double, w->rows.size); /* last, since only a warm start touches it */
    return w->outcome != MEMORY_RAN_OUT;
}

static bool fold(presolve *p)
{
    workspace *w = &p->work;
    if (!p->unchanged)
        return fold_lp(&p->reduced.lp, w->threads, p->point, &p->folding);
    recycle_bounds(w);
    lp_point room = {TAKE(w, double, w->cols.size), TAKE(w, double, w->rows.size)};
    return w->outcome != MEMORY_RAN_OUT && fold_lp(&p->original, w->threads, room, &p->folding);
}

/* Keeps the reductions, unless they are too few or end in no solution, and folds what is left. */
static bool conclude(presolve *p, schedule *s, int64_t original_size)
{
    workspace *w = &p->work;
    p->unchanged = original_size - size_of(w) <= (w->thorough ? 0 : original_size / LEAST_SHARE);
    bool kept = !p->unchanged && (w->outcome != NO_SOLUTION || w->reusable);
    recycle_scratch(w);
    if (kept && !keep_reductions(p))
        return false;
    if (!w->reusable && !is_quadratic(p->unchanged ? &p->original : &p->reduced.lp) && may_go_on(s) && !fold(p))
        return false;
    if (!kept)
        pool_release(&w->memory);
    return true;
}

static bool build(presolve *p, const presolve_settings *settings)
{
    workspace *w = &p->work;
    if (!workspace_init(w, &p->original, settings->threads))
        return false;
    w->reusable = settings->reusable;
    w->row_factors = settings->row_factors, w->typical_bound = settings->typical_bound;
    workspace_load(w, &p->original);
    int64_t size = size_of(w);
    w->thorough = size < LARGE_LP;
    schedule s = {w, settings, MOST_EFFORT_PER_ITEM * (size + FREE_EFFORT), false};
    reduce(&s);
    return w->outcome != MEMORY_RAN_OUT && conclude(p, &s, size);
}

cantle_status presolve_create(const lp_problem *original, const presolve_settings *settings, presolve **out,
                              cantle_error *error)
{
    pool memory = {0};
    presolve *p = POOL_ZEROS(&memory, presolve, 1);
    *out = NULL;
    if (p) {
        p->memory = memory;
        p->original = *original;
    }
    if (!p || !build(p, settings)) {
        presolve_destroy(p);
        return OUT_OF_MEMORY(error, "presolve");
    }
    *out = p;
    return CANTLE_OK;
}

void presolve_destroy(presolve *p)
{
    if (!p)
        return;
    pool memory = p->memory;
    pool_release(&p->work.memory);
    pool_release(&p->folding.memory);
    pool_release(&memory);
}

bool presolve_finds_no_solution(const presolve *p)
{
    return p->work.outcome == NO_SOLUTION;
}

transform_chain presolve_chain(presolve *p)
{
    transform_chain chain = {.outer = &p->original};
    if (!p->unchanged)
        chain.links[chain.length++] = (lp_transform){&reduction_ops, p, &p->reduced.lp, p->point};
    if (p->folding.folded)
        chain.links[chain.length++] = (lp_transform){&folding_ops, &p->folding, &p->folding.lp, p->folding.point};
    return chain;
}

cantle_status presolve_update(presolve *p, const lp_problem *original, cantle_error *error)
{
    if (!p->work.reusable)
        return FAIL(error, CANTLE_BAD_INPUT, "only a reusable presolve can take other costs and bounds");
    p->original = *original;
    p->work.outcome = STILL_OPEN;
    if (!p->unchanged) {
        redo_steps(&p->work, &p->original);
        compact_vectors(&p->work, &p->reduced);
    }
    return CANTLE_OK;
}
