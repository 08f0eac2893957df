/* Iterating on the active submatrix. A second engine takes the whole one's scaling, steps and point at a restart, and
 * hands them back whenever the stage has anything else to do. At later restarts the whole LP is priced, and the
 * submatrix is made anew if a line has woken or many have come to rest. Every rule counts work, not time.
 *
 * It serves the CPU alone. A GPU makes hundreds of iterations in the time of one rebuild on the host, and prices too
 * seldom to notice a woken line soon. */
#include "solver/driver/run.h"

#include "core/base/clock.h"
#include "core/base/parallel.h"

/* Below this size an iteration is bound by its overheads. */
enum { LEAST_SIZE = 30000 };
/* A pricing takes as long as so many iterations on the whole LP, and a rebuild as one more and so many on the part. */
enum { PRICING_ITERATIONS = 4, REBUILD_ITERATIONS = 20 };
/* A submatrix is made if it has at most this share of what is iterated on, and given up past the second. */
#define WORTHWHILE_SHARE 0.5
#define HOPELESS_SHARE 0.7

/* The first look comes after the work of so many pricings, and each further one after this much longer. */
enum { FIRST_LOOK = 12 };
#define LOOK_SPACING 1.2
/* One that has cost this many rebuilds more than it has saved is given up, until the solve is so many times as long. */
enum { MOST_DEBT = 4, RETRY_FACTOR = 4 };

typedef struct {
    run *r;
    stage *s;
    active_set *set;
    pdhg *engine;
    transform_chain chain;
    pool memory;
    lp_point motion;  /* of the whole LP's lines */
    step_state steps; /* at the latest rebuild */
    int64_t next_pricing;
    int64_t saved_work; /* less what pricing and rebuilding have cost */
} excursion;

static int64_t pricing_work(const excursion *e)
{
    return PRICING_ITERATIONS * lp_size(e->set->whole);
}

static int64_t rebuild_work(const excursion *e)
{
    return pricing_work(e) + REBUILD_ITERATIONS * lp_size(&e->set->part);
}

static bool moves_to_gpu(const run *r, const lp_problem *lp)
{
    return placement_is_due(&r->solver->devices, r->options, lp_size(lp), full_iterations(r, lp));
}

static bool is_due(run *r, stage *s)
{
    const lp_problem *lp = chain_inner(&s->chain);
    bool applies = !is_quadratic(lp) && r->settings.method == METHOD_HALPERN && r->settings.precision == CANTLE_FP64 &&
                   !r->settings.refined && !r->group && r->options->spmv != SPMV_MEASURE && !s->patience &&
                   lp_size(lp) >= LEAST_SIZE && device_is_host(r->device);
    int64_t now = member_state(&s->loop, 0).iterations;
    return applies && !moves_to_gpu(r, lp) && now >= s->next_look && now >= (int64_t)FIRST_LOOK * PRICING_ITERATIONS &&
           pdhg_is_about_to_restart(r->solver->engine);
}

/* These two turn the stage's checks to one engine or the other. */
static void check_part(excursion *e)
{
    e->s->loop.method = pdhg_method(e->engine);
    e->s->loop.chain = &e->chain;
}

static void check_whole(const excursion *e)
{
    e->s->loop.method = pdhg_method(e->r->solver->engine);
    e->s->loop.chain = &e->s->chain;
}

/* Takes the motion of the engine's lines. Those that it has dropped have none. */
static cantle_status read_motion(excursion *e, cantle_error *error)
{
    if (!e->engine)
        return pdhg_read_pair(e->r->solver->engine, PDHG_MOTION, &e->motion, error);
    TRY(pdhg_read_pair(e->engine, PDHG_MOTION, &e->set->room, error));
    point_clear(e->set->whole, &e->motion);
    active_set_scatter(e->set, &e->set->room, &e->motion);
    return CANTLE_OK;
}

/* Restarts the engine in use, and goes on with one for the lines that are now wanted. */
static cantle_status rebuild(excursion *e, cantle_error *error)
{
    double began = clock_seconds();
    run *r = e->r;
    active_set *set = e->set;
    pdhg *whole = r->solver->engine, *old = e->engine ? e->engine : whole;
    TRY(pdhg_restart_if_due(old, error));
    TRY(read_motion(e, error));
    e->steps = pdhg_steps(old);
    pdhg_destroy(e->engine);
    e->engine = NULL;
    check_whole(e);
    lp_point factors;
    if (!active_set_extract(set) || !point_allocate(&set->part_memory, &set->part, &factors))
        return OUT_OF_MEMORY(error, "a submatrix");
    TRY(pdhg_create(r->device, &set->part, &r->settings, &e->engine, error));
    active_set_gather(set, pdhg_factors(whole), &factors);
    active_set_gather(set, &e->motion, &set->room);
    pdhg_adopt_scaling(e->engine, set->whole, &factors, &set->room);
    active_set_gather(set, &set->point, &set->room);
    TRY(pdhg_load(e->engine, &set->part, &r->answer.tolerances, &set->room, &e->steps, error));
    e->chain = e->s->chain;
    e->chain.links[e->chain.length++] = active_set_transform(set);
    check_part(e);
    e->saved_work -= rebuild_work(e);
    r->answer.profile.layout += clock_seconds() - began;
    return CANTLE_OK;
}

static pricing price(run *r, active_set *set)
{
    double began = clock_seconds();
    pricing found = active_set_price(set);
    r->answer.profile.iterate += clock_seconds() - began;
    return found;
}

/* Into set->point. */
static cantle_status read_whole(excursion *e, pdhg_pair pair, cantle_error *error)
{
    TRY(pdhg_read_pair(e->engine, pair, &e->set->room, error));
    active_set_scatter(e->set, &e->set->room, &e->set->point);
    return CANTLE_OK;
}

/* Puts the whole engine where the small one is, in the middle of its epoch. */
static cantle_status hand_back(excursion *e, cantle_error *error)
{
    pdhg *whole = e->r->solver->engine;
    active_set *set = e->set;
    TRY(read_motion(e, error));
    pdhg_adopt_scaling(whole, set->whole, pdhg_factors(whole), &e->motion);
    TRY(read_whole(e, PDHG_ANCHOR, error));
    TRY(pdhg_load(whole, set->whole, &e->r->answer.tolerances, &set->point, NULL, error));
    for (pdhg_pair pair = PDHG_CURRENT; pair <= PDHG_NEXT; pair++) {
        TRY(read_whole(e, pair, error));
        pdhg_write_pair(whole, pair, &set->point);
    }
    pdhg_follow(whole, e->engine);
    check_whole(e);
    return CANTLE_OK;
}

static cantle_status save_on_the_way(excursion *e, cantle_error *error)
{
    TRY(hand_back(e, error));
    TRY(save_checkpoint(e->r, e->s, error));
    check_part(e);
    return CANTLE_OK;
}

/* As many iterations on the part as cost two pricings, but no great share of the solve. */
static void plan_pricing(excursion *e)
{
    int64_t now = pdhg_steps(e->engine).iterations;
    e->next_pricing = now + min_int(2 * pricing_work(e) / (lp_size(&e->set->part) + 1), now / 4);
}

/* A point that seems to be the answer is priced first, since its proof must fail if a line has woken. */
static cantle_status act_on_check(excursion *e, bool *goes_on, cantle_error *error)
{
    check_loop *loop = &e->s->loop;
    method_state state = member_state(loop, 0);
    bool seems_solved = awaits_proof(loop, 0), restarts = pdhg_is_about_to_restart(e->engine);
    if (!seems_solved && !(restarts && state.iterations >= e->next_pricing))
        return CANTLE_OK;
    TRY(read_whole(e, PDHG_NEXT, error));
    pricing found = price(e->r, e->set);
    e->saved_work -= pricing_work(e);
    if (seems_solved && (!found.woken || state.iterations >= e->next_pricing))
        TRY(try_point_proofs(loop, error));
    *goes_on = (double)found.size <= HOPELESS_SHARE * (double)lp_size(e->set->whole);
    if (found.woken && e->saved_work < -MOST_DEBT * rebuild_work(e)) {
        *goes_on = false;
        e->s->next_look = RETRY_FACTOR * state.iterations;
    }
    e->s->watched.misleads &= !found.woken;
    bool shrinks = restarts && (double)found.size <= WORTHWHILE_SHARE * (double)lp_size(&e->set->part);
    if (*goes_on && !e->r->answer.ended && (found.woken || shrinks))
        TRY(rebuild(e, error));
    plan_pricing(e);
    return CANTLE_OK;
}

/* The stage has the rules for a stall and for a ray, which may be the part's alone. Polishing would wake lines. */
static cantle_status needs_whole(excursion *e, bool *needs, cantle_error *error)
{
    check_loop *loop = &e->s->loop;
    method_state state = member_state(loop, 0);
    double excess = largest_excess(&state.errors, &e->r->answer.tolerances);
    stall_watch trial = e->r->stalls;
    bool is_slow = has_stalled(&trial, all_iterations(e->r), excess);
    if (!is_slow)
        e->r->stalls = trial;
    TRY(screen_rays(loop, needs, error));
    if (*needs)
        e->s->next_look = 2 * state.iterations;
    *needs |= is_slow || moves_to_gpu(e->r, e->set->whole) || state.stalled || state.floats ||
              polishing.is_due(e->r, e->s) || (e->s->presolved && e->s->watched.misleads) ||
              loop->iterations >= e->r->options->iteration_limit || should_stop(&e->r->limits);
    return CANTLE_OK;
}

static cantle_status iterate_on_part(excursion *e, cantle_error *error)
{
    run *r = e->r;
    check_loop *loop = &e->s->loop;
    int64_t spared_before = r->spared_work;
    TRY(rebuild(e, error));
    plan_pricing(e);
    for (bool goes_on = true, leaves = false; goes_on && !leaves;) {
        int64_t before = loop->iterations;
        TRY(advance_members(loop, INT64_MAX, error));
        e->saved_work += (loop->iterations - before) * (lp_size(e->set->whole) - lp_size(&e->set->part));
        r->spared_work = spared_before + max_int(e->saved_work, 0);
        kkt_errors errors = member_state(loop, 0).errors;
        log_progress(&r->log, &errors);
        TRY(act_on_check(e, &goes_on, error));
        if (!r->answer.ended && checkpoint_is_due(&r->limits))
            TRY(save_on_the_way(e, error));
        if (r->answer.ended)
            return CANTLE_OK;
        TRY(needs_whole(e, &leaves, error));
    }
    if (loop->iterations >= r->options->iteration_limit || should_stop(&r->limits))
        TRY(offer_stage_point(e->s, BEST_POINT, error));
    return hand_back(e, error);
}

/* A submatrix only saves time, so the solve does without one that there is no memory for. */
static cantle_status make_excursion(run *r, stage *s, cantle_error *error)
{
    pdhg *whole = r->solver->engine;
    active_set *set = &s->active;
    excursion e = {r, s, set, .steps = pdhg_steps(whole)};
    if (!s->has_used_submatrix)
        log_line(r->options, CANTLE_LOG_INFO, "Most lines rest; iterating on the others");
    s->has_used_submatrix = true;
    cantle_status status =
        point_allocate(&e.memory, set->whole, &e.motion) ? iterate_on_part(&e, error) : CANTLE_NO_MEMORY;
    if (status == CANTLE_OK && r->answer.ended) /* the next solve starts with this weight */
        pdhg_follow(whole, e.engine);
    check_whole(&e);
    pdhg_destroy(e.engine);
    active_set_drop_part(set);
    pool_release(&e.memory);
    if (status != CANTLE_NO_MEMORY)
        return status;
    s->next_look = INT64_MAX;
    TRY(pdhg_load(whole, set->whole, &r->answer.tolerances, &set->point, &e.steps, error));
    return r->answer.memory.failed ? OUT_OF_MEMORY(error, "a solution") : CANTLE_OK;
}

static cantle_status look_for_part(run *r, stage *s, cantle_error *error)
{
    active_set *set = &s->active;
    const lp_problem *lp = chain_inner(&s->chain);
    s->next_look = INT64_MAX;
    if (!set->whole && !active_set_init(set, lp, r->answer.threads))
        return CANTLE_OK;
    s->next_look = (int64_t)(LOOK_SPACING * (double)member_state(&s->loop, 0).iterations);
    TRY(pdhg_read_pair(r->solver->engine, PDHG_NEXT, &set->point, error));
    bool pays = (double)price(r, set).size <= WORTHWHILE_SHARE * (double)lp_size(lp);
    return pays && s->loop.iterations < r->options->iteration_limit ? make_excursion(r, s, error) : CANTLE_OK;
}

const finisher submatrix = {is_due, look_for_part};
