/* The simplex method in a batch: as the main method where the members are small, and otherwise beside PDHG. */
#include "solver/driver/batch/job.h"

#include "core/base/parallel.h"
#include "solver/driver/result.h"
#include "solver/driver/vertex/budgets.h"
#include "solver/driver/vertex/pivoter.h"

#include <omp.h>

/* Only the first thread of the caller's own team may run callbacks. */
static worker teammate(const worker *w)
{
    return (worker){w->j, w->device, w->is_caller && omp_get_thread_num() == 0, 0};
}

static pivoter member_pivoter(worker *w, lp_answer *a, simplex *engine)
{
    pivoter p = {a, pivot_limits(&w->j->solver->options, a->lp), .own = engine};
    p.limits.should_stop = worker_should_stop;
    p.limits.user = w;
    return p;
}

/* What one thread keeps from member to member. */
typedef struct {
    worker w;
    pool memory;
    double *vectors[LP_VECTORS];
    simplex *engine;
    cantle_status status;
} lane;

static lane open_lane(const worker *w)
{
    lane l = {.w = teammate(w)};
    for (lp_vector vector = 0; vector < LP_VECTORS; vector++)
        l.vectors[vector] = w->j->each[vector] ? POOL_ARRAY(&l.memory, double, input_length(w->j, vector)) : NULL;
    l.status = l.memory.failed ? CANTLE_NO_MEMORY : CANTLE_OK;
    return l;
}

static void close_lane(lane *l)
{
    simplex_destroy(l->engine);
    pool_release(&l->memory);
}

/* `start` is NULL for a cold one. False if the simplex method could not settle the member. Crossed bounds are left to
 * an ordinary solve. */
static bool solve_member(lane *l, int64_t index, const lp_basis *start)
{
    job *j = l->w.j;
    const cantle_options *options = &j->solver->options;
    lp_problem lp = member_lp(j, index, l->vectors);
    if (has_crossed_bounds(&lp, 1))
        return true;
    lp_answer a = begin_answer(options, &lp, &j->solver->scaling, 1);
    pivoter p = member_pivoter(&l->w, &a, l->engine);
    if (start)
        pivoter_start_from_basis(&p, start);
    else
        pivoter_start(&p, &(transform_chain){.outer = &lp}, NULL);
    pivoter_take_turn(&p, first_budget(options, &lp));
    l->engine = p.own;
    if (a.ended)
        l->status = a.memory.failed
                        ? CANTLE_NO_MEMORY
                        : make_result(&j->limits, &a, l->w.device, PRECISION_FP64, &j->results[index], NULL);
    j->ended += a.ended;
    pool_release(&a.memory);
    return p.state == PIVOTS_SETTLED;
}

/* All start from one basis, so that no result depends on which thread had which member before. */
static cantle_status solve_from_basis(const worker *w, int64_t first, const lp_basis *basis)
{
    job *j = w->j;
    atomic_int_fast64_t next = first;
    atomic_int done = 0, failures = 0;
#pragma omp parallel num_threads(threads_for(100 * (j->count - first) * lp_size(&j->lp), w->device->threads))
    {
        lane l = open_lane(w);
        for (int64_t index; !l.status && !worker_should_stop(&l.w) && (index = next++) < j->count;)
            if (check_member(j, index))
                solve_member(&l, index, basis);
        failures += l.status != CANTLE_OK;
        close_lane(&l);
        await_team(&l.w, &done);
    }
    return failures ? CANTLE_NO_MEMORY : CANTLE_OK;
}

/* The solver's basis, or else that of the first member that has one. */
static cantle_status solve_in_order(lane *l, bool *suits)
{
    job *j = l->w.j;
    if (j->solver->has_basis)
        return solve_from_basis(&l->w, 0, &j->solver->basis);
    int64_t next = 0;
    for (; next < j->count && !l->engine && !l->status && *suits; next++)
        *suits = !check_member(j, next) || solve_member(l, next, NULL);
    lp_basis basis;
    if (l->status || !*suits || !l->engine)
        return l->status;
    if (!basis_allocate(&l->memory, &j->lp, &basis))
        return CANTLE_NO_MEMORY;
    simplex_read_basis(l->engine, &basis);
    return solve_from_basis(&l->w, next, &basis);
}

cantle_status solve_by_simplex(job *j, bool *suits, cantle_error *error)
{
    cantle_solver *solver = j->solver;
    *suits = first_budget(&solver->options, &j->lp) > 0;
    if (!*suits)
        return CANTLE_OK;
    worker w = {j, NULL, true, 0};
    TRY(placement_choose(&solver->devices, &solver->options, 0, 0, &w.device, error));
    lane l = open_lane(&w);
    cantle_status status = l.status ? l.status : solve_in_order(&l, suits);
    close_lane(&l);
    return status == CANTLE_OK ? CANTLE_OK : OUT_OF_MEMORY(error, "a batch");
}

void cross_members_over(const worker *w, const member_turn *turns, int32_t count)
{
    atomic_int next = 0, done = 0;
#pragma omp parallel num_threads(count > 1 ? w->device->threads : 1)
    {
        worker mate = teammate(w);
        for (int32_t k; !worker_should_stop(&mate) && (k = next++) < count;) {
            lp_answer *a = turns[k].answer;
            pivoter p = member_pivoter(&mate, a, NULL);
            pivoter_start(&p, &(transform_chain){.outer = a->lp}, &a->best.point);
            pivoter_take_turn(&p, turns[k].work);
            pivoter_release(&p);
        }
        await_team(&mate, &done);
    }
}
