#include "solver/driver/vertex/pivoter.h"

#include "core/base/clock.h"
#include "core/base/parallel.h"

/* From an exact point, crossover takes about this many times its least work. */
enum { SECOND_CROSSOVER = 5 };

static simplex *engine_of(const pivoter *p)
{
    return p->reduced ? p->reduced : p->own;
}

static void drop_reduced(pivoter *p)
{
    simplex_destroy(p->reduced);
    p->reduced = NULL;
}

static bool make_engine(pivoter *p, const lp_problem *lp, simplex **engine)
{
    if (*engine)
        simplex_update(*engine, lp);
    else if (simplex_create(lp, engine, NULL) == CANTLE_OK)
        p->work += simplex_work(*engine);
    p->state = *engine ? PIVOTS_UNFINISHED : PIVOTS_OUT_OF_MEMORY;
    return *engine;
}

static bool take_chain(pivoter *p, const transform_chain *chain)
{
    drop_reduced(p);
    p->chain = *chain;
    p->chain.outer = p->answer->lp;
    return make_engine(p, chain_inner(&p->chain), chain->length ? &p->reduced : &p->own);
}

void pivoter_start(pivoter *p, const transform_chain *chain, const lp_point *point)
{
    double began = clock_seconds();
    if (take_chain(p, chain)) {
        if (point)
            simplex_start_from_point(engine_of(p), point);
        else
            simplex_start_cold(engine_of(p));
    }
    p->answer->profile.simplex += clock_seconds() - began;
}

void pivoter_start_from_basis(pivoter *p, const lp_basis *basis)
{
    double began = clock_seconds();
    if (take_chain(p, &(transform_chain){0}) && basis)
        simplex_start_from_basis(p->own, basis);
    p->answer->profile.simplex += clock_seconds() - began;
}

void pivoter_start_from_snapshot(pivoter *p, const transform_chain *chain, const double *snapshot)
{
    if (take_chain(p, chain))
        simplex_start_from_snapshot(engine_of(p), snapshot);
}

bool pivoter_save(const pivoter *p, double *snapshot)
{
    return p->state == PIVOTS_UNFINISHED && simplex_save(engine_of(p), snapshot);
}

static simplex_outcome run_engine(pivoter *p, int64_t work)
{
    simplex *engine = engine_of(p);
    simplex_limits limits = p->limits;
    limits.work = work;
    limits.pivots -= p->answer->pivots;
    int64_t old_work = simplex_work(engine), old_pivots = simplex_pivots(engine);
    double began = clock_seconds();
    simplex_outcome outcome = SIMPLEX_STOPPED;
    if (simplex_run(engine, &limits, &outcome, NULL) != CANTLE_OK)
        p->state = PIVOTS_OUT_OF_MEMORY;
    p->work += simplex_work(engine) - old_work;
    p->answer->pivots += simplex_pivots(engine) - old_pivots;
    p->answer->profile.simplex += clock_seconds() - began;
    return outcome;
}

/* A ray is exact where a first-order point is not, so it overrules one that has met the tolerance. */
static bool offer_engine_ray(pivoter *p, side_id side, const lp_point *room)
{
    double *ray = point_side(room, side);
    (side == ROWS ? simplex_read_dual_ray : simplex_read_primal_ray)(engine_of(p), ray);
    offer_ray(p->answer, &p->chain, side, ray, CLEANING_STEPS);
    simplex_read_point(engine_of(p), room);
    if (p->answer->ray)
        offer_point(p->answer, &p->chain, room);
    return p->answer->ray;
}

/* The vertex of the presolved LP, carried back, is exact; a second crossover finds it a basis of the caller's LP. */
static void go_on_with_own(pivoter *p, const lp_point *inner, pool *scratch)
{
    const transform_chain direct = {.outer = p->answer->lp};
    lp_point outer;
    if (!point_allocate(scratch, direct.outer, &outer))
        return;
    simplex_read_point(p->reduced, inner);
    chain_back(&p->chain, inner, &outer);
    offer_point(p->answer, &direct, &outer);
    pivoter_start(p, &direct, &outer);
}

static bool offer_engine_vertex(pivoter *p, const lp_point *room, pool *scratch)
{
    lp_basis basis;
    if (!basis_allocate(scratch, p->answer->lp, &basis))
        return false;
    simplex_read_point(p->own, room);
    simplex_read_basis(p->own, &basis);
    if (offer_vertex(p->answer, room, &basis))
        return true;
    simplex_read_point_with_margins(p->own, room);
    if (offer_vertex(p->answer, room, &basis))
        return true;
    if (simplex_read_inner_optimum(p->own, room))
        offer_point(p->answer, &p->chain, room);
    return false;
}

static void offer_verdict(pivoter *p, simplex_outcome outcome, pool *scratch)
{
    lp_point room;
    if (!point_allocate(scratch, chain_inner(&p->chain), &room))
        return;
    bool is_ray = outcome == SIMPLEX_INFEASIBLE || outcome == SIMPLEX_UNBOUNDED;
    if (is_ray ? offer_engine_ray(p, outcome == SIMPLEX_INFEASIBLE ? ROWS : COLUMNS, &room)
               : outcome == SIMPLEX_OPTIMAL && !p->reduced && offer_engine_vertex(p, &room, scratch))
        p->state = PIVOTS_SETTLED;
    else if (p->reduced)
        go_on_with_own(p, &room, scratch);
    else
        p->state = PIVOTS_FAILED;
}

void pivoter_take_turn(pivoter *p, int64_t work)
{
    while (p->state == PIVOTS_UNFINISHED) {
        int64_t before = p->work;
        simplex_outcome outcome = run_engine(p, work);
        if (outcome == SIMPLEX_STOPPED && p->goes_on && p->goes_on(p->limits.user)) {
            work -= work < SIMPLEX_NO_LIMIT ? p->work - before : 0;
            continue;
        }
        if (outcome == SIMPLEX_TOO_MUCH_FILL)
            p->state = PIVOTS_TOO_MUCH_FILL;
        if (outcome == SIMPLEX_OUT_OF_WORK || outcome == SIMPLEX_STOPPED || outcome == SIMPLEX_TOO_MUCH_FILL)
            return;
        SCRATCH_POOL(scratch);
        offer_verdict(p, outcome, &scratch);
        p->state = scratch.failed || p->answer->memory.failed ? PIVOTS_OUT_OF_MEMORY : p->state;
        work = max_int(work - (p->work - before), SECOND_CROSSOVER * simplex_least_work(p->answer->lp));
    }
}

void pivoter_offer_progress(pivoter *p)
{
    SCRATCH_POOL(scratch);
    lp_point point;
    if (p->state == PIVOTS_UNFINISHED && point_allocate(&scratch, chain_inner(&p->chain), &point)) {
        simplex_read_point(engine_of(p), &point);
        offer_point(p->answer, &p->chain, &point);
    }
}

void pivoter_release(pivoter *p)
{
    drop_reduced(p);
    simplex_destroy(p->own);
    p->own = NULL;
    p->state = PIVOTS_NOT_STARTED;
}
