/* Solving as many members together as the device holds. */
#include "solver/driver/batch/job.h"

#include "core/base/parallel.h"
#include "solver/batch/tiled_operator.h"
#include "solver/driver/checks.h"
#include "solver/driver/result.h"
#include "solver/driver/vertex/budgets.h"

typedef struct {
    lp_answer answer; /* first, so that the loop's pointer to it finds the rest */
    lp_problem lp;
    int64_t index;   /* in the batch */
    bool is_excused; /* it is malformed, or will be solved alone */
    stall_watch stalls;
    bool is_stalled;
} member;

typedef struct {
    worker *w;
    pdhg_batch *engine;
    pool memory;
    member *members;
    double *vectors[LP_VECTORS]; /* the members' own, or NULL */
    transform_chain chain;
    check_loop loop;
    member_turn *turns;
} part;

static void write_start(const job *j, int input, int64_t index, const double *shared, double *out)
{
    if (j->each[input])
        copy_input(j, input, member_input(j, input, index), out);
    else
        for (int64_t k = 0, length = input_length(j, input); k < length; k++)
            out[k] = shared ? shared[k] : 0;
}

/* A start that is good enough and an LP with no entries need no iterations. */
static void try_start(const job *j, member *m, const lp_point *start)
{
    lp_answer *a = &m->answer;
    if (has_start(j)) {
        write_start(j, START_X, m->index, j->start.x, start->x);
        write_start(j, START_Y, m->index, j->start.y, start->y);
        offer_start(a, start);
    }
    if (!a->has_best)
        point_clear(&m->lp, start);
    prepare_start(&m->lp, start, 1);
    if (!a->ended && !csr_nnz(&m->lp.by_col))
        offer_point(a, &(transform_chain){.outer = &m->lp}, start);
}

static void admit(part *p, int32_t place, int64_t index)
{
    job *j = p->w->j;
    member *m = &p->members[place];
    double *room[LP_VECTORS];
    for (lp_vector vector = 0; vector < LP_VECTORS; vector++)
        room[vector] = j->each[vector] ? p->vectors[vector] + place * input_length(j, vector) : NULL;
    *m = (member){.lp = member_lp(j, index, room), .index = index};
    lp_answer *a = &m->answer;
    *a = begin_answer(&j->solver->options, &m->lp, &j->solver->scaling, 1);
    a->profile = (cantle_profile){.rows = m->lp.rows,
                                  .cols = m->lp.cols,
                                  .nnz = csr_nnz(&m->lp.by_col),
                                  .row_spmv = "spmm",
                                  .column_spmv = "spmm"};
    p->loop.members[place] = watch_lp(a);
    pdhg_batch_admit(p->engine, place, &m->lp, &a->tolerances, &j->scaling);
    lp_point start = pdhg_batch_start(p->engine, place);
    a->ended = m->is_excused =
        !check_member(j, index) || has_crossed_bounds(&m->lp, 1) || has_unbounded_column(&m->lp, 1);
    if (m->is_excused)
        point_clear(&m->lp, &start);
    else
        try_start(j, m, &start);
}

static member *member_at(const check_loop *loop, int32_t place)
{
    return (member *)loop->members[place].answer;
}

static bool lacks_optimum(const check_loop *loop, int32_t place)
{
    const member *m = member_at(loop, place);
    return m->answer.ended && !m->is_excused && m->answer.outcome != CANTLE_OPTIMAL;
}

static cantle_status deliver(const part *p, member *m)
{
    job *j = p->w->j;
    cantle_status status = m->answer.memory.failed ? CANTLE_NO_MEMORY : CANTLE_OK;
    if (status == CANTLE_OK && !m->is_excused)
        status = make_result(&j->limits, &m->answer, p->w->device, settings_precision(&j->settings),
                             &j->results[m->index], NULL);
    pool_release(&m->answer.memory);
    j->ended++;
    return status;
}

static cantle_status deliver_ended(const part *p, cantle_error *error)
{
    const check_loop *loop = &p->loop;
    int32_t count = 0, failures = 0;
    for (int32_t place = 0; place < loop->count; place++)
        if (member_at(loop, place)->answer.ended)
            loop->places[count++] = place;
#pragma omp parallel for reduction(+ : failures) num_threads(member_threads(loop, count))
    for (int32_t k = 0; k < count; k++)
        failures += deliver(p, member_at(loop, loop->places[k])) != CANTLE_OK;
    return failures ? OUT_OF_MEMORY(error, "a solution") : CANTLE_OK;
}

/* Fills the places of those that have ended with members from the end. */
static void close_ranks(part *p)
{
    check_loop *loop = &p->loop;
    int64_t moves = 0;
    for (int32_t place = 0; place < loop->count; place++) {
        while (loop->count > place && member_at(loop, loop->count - 1)->answer.ended)
            loop->count--;
        if (place < loop->count && member_at(loop, place)->answer.ended) {
            loop->places[2 * moves] = --loop->count;
            loop->places[2 * moves++ + 1] = place;
            loop->members[place] = loop->members[loop->count];
        }
    }
    pdhg_batch_shrink(p->engine, loop->count, loop->places, moves);
}

static bool is_stalled(const check_loop *loop, int32_t place)
{
    return member_at(loop, place)->is_stalled;
}

/* The work of pivots that a member is due now, for having ended or stalled. */
static int64_t pivot_budget(const part *p, int32_t place)
{
    const job *j = p->w->j;
    member *m = member_at(&p->loop, place);
    const lp_answer *a = &m->answer;
    int64_t work = batch_iteration_work(p->w->device, lp_size(&m->lp), a->iterations);
    if (a->ended)
        return m->is_excused ? 0 : crossover_budget(&j->solver->options, &m->lp, work, a->outcome, j->count);
    kkt_errors errors = member_state(&p->loop, place).errors;
    bool stalled = a->iterations && has_stalled(&m->stalls, a->iterations, largest_excess(&errors, &a->tolerances));
    return stalled ? takeover_budget(&j->solver->options, &m->lp, work) : 0;
}

static cantle_status pivot_members(part *p, cantle_error *error)
{
    int32_t count = 0;
    for (int32_t place = 0; place < p->loop.count; place++) {
        member *m = member_at(&p->loop, place);
        p->turns[count] = (member_turn){&m->answer, m->answer.memory.failed ? 0 : pivot_budget(p, place)};
        m->is_stalled = p->turns[count].work && !m->answer.ended;
        count += p->turns[count].work > 0;
    }
    TRY(offer_members(&p->loop, is_stalled, BEST_POINT, error));
    if (count)
        cross_members_over(p->w, p->turns, count);
    return CANTLE_OK;
}

/* A member that ends without an optimum still gets the best point that it had. */
static cantle_status dismiss_ended(part *p, cantle_error *error)
{
    end_at_limits(&p->loop);
    if (p->loop.iterations)
        TRY(offer_members(&p->loop, lacks_optimum, BEST_POINT, error));
    TRY(offer_members(&p->loop, lacks_optimum, LATEST_POINT, error));
    TRY(pivot_members(p, error));
    TRY(deliver_ended(p, error));
    close_ranks(p);
    return CANTLE_OK;
}

static void load_part(part *p, int64_t first)
{
    job *j = p->w->j;
    check_loop *loop = &p->loop;
    loop->count = (int32_t)min_int(p->w->part_size, j->count - first);
    loop->iterations = 0;
    loop->next_ray_search = FIRST_RAY_SEARCH;
#pragma omp parallel for schedule(dynamic, 4) num_threads(member_threads(loop, loop->count))
    for (int32_t place = 0; place < loop->count; place++)
        admit(p, place, first + place);
    strided vectors[LP_VECTORS];
    for (lp_vector vector = 0; vector < LP_VECTORS; vector++)
        vectors[vector] = j->each[vector] ? (strided){p->vectors[vector], input_length(j, vector)}
                                          : (strided){*lp_vector_in(&j->lp, vector), 0};
    pdhg_batch_load(p->engine, loop->count, &j->scaling, vectors);
}

static cantle_status solve_part(part *p, int64_t first, cantle_error *error)
{
    load_part(p, first);
    TRY(dismiss_ended(p, error));
    while (p->loop.count) {
        TRY(advance_members(&p->loop, INT64_MAX, error));
        TRY(try_proofs(&p->loop, error));
        TRY(dismiss_ended(p, error));
    }
    return CANTLE_OK;
}

/* Others may be using the device's memory, so a part that does not fit is halved. */
static cantle_status make_part(part *p, cantle_error *error)
{
    worker *w = p->w;
    const job *j = w->j;
    cantle_status status;
    while ((status = pdhg_batch_create(w->device, &j->lp, &j->settings, w->part_size, &p->engine, error)) ==
               CANTLE_NO_MEMORY &&
           w->part_size > tile_width(w->device, 1))
        w->part_size = divide_up(w->part_size, 2);
    TRY(status);
    int64_t size = w->part_size;
    p->members = POOL_ZEROS(&p->memory, member, size);
    for (lp_vector vector = 0; vector < LP_VECTORS; vector++)
        p->vectors[vector] = j->each[vector] ? POOL_ARRAY(&p->memory, double, input_length(j, vector) * size) : NULL;
    p->turns = POOL_ARRAY(&p->memory, member_turn, size);
    p->chain = (transform_chain){.outer = &j->lp};
    p->loop = (check_loop){pdhg_batch_method(p->engine),
                           &p->chain,
                           &j->limits,
                           worker_should_stop,
                           w,
                           .members = POOL_ARRAY(&p->memory, watched_lp, size),
                           .places = POOL_ARRAY(&p->memory, int32_t, size),
                           .points = POOL_ARRAY(&p->memory, lp_point, size),
                           .found = pool_take(&p->memory, size, sizeof *p->loop.found)};
    return p->memory.failed ? OUT_OF_MEMORY(error, "a batch") : CANTLE_OK;
}

cantle_status solve_parts(worker *w, cantle_error *error)
{
    job *j = w->j;
    part p = {.w = w};
    cantle_status status = make_part(&p, error);
    while (status == CANTLE_OK && !j->failed) {
        int64_t first = atomic_fetch_add(&j->next_member, w->part_size);
        if (first >= j->count)
            break;
        status = solve_part(&p, first, error);
    }
    for (int64_t k = 0; p.members && k < w->part_size; k++)
        pool_release(&p.members[k].answer.memory);
    pool_release(&p.memory);
    pdhg_batch_destroy(p.engine);
    return status;
}
