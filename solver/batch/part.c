/* Solving as many members as a fleet holds. Each has a run of its own, so it is proven as a single solve is. */
#include "solver/batch/job.h"

#include "core/matrix/tiles.h"
#include "core/parallel.h"

typedef struct {
    run r;
    lp_problem lp;
    schedule plan;
    int64_t index; /* in the batch */
    bool gone;     /* it has its result, or is malformed */
} member;

typedef struct {
    worker *w;
    fleet *engine;
    pool memory;
    member *members;
    double *vectors[LP_VECTORS]; /* the members' own, or NULL */
    lp_goal *goals;
    double *points;
    bool (*found)[SIDE_COUNT];

    int32_t count;
    int32_t *at;     /* the member at each of the fleet's places */
    int32_t *listed; /* places */
    int64_t iterations;
    atomic_bool out_of_memory;
} part;

static int member_threads(const part *p, int64_t count)
{
    return count > 1 ? threads_for(8 * count * lp_size(&p->w->j->lp), p->w->device->threads) : 1;
}

static stage stage_of(const part *p, const member *m, int64_t k)
{
    double *x = p->points + k * ((int64_t)m->lp.rows + m->lp.cols);
    return (stage){.lp = &m->lp, .point = {x, x + m->lp.cols}};
}

/* Room for verdicts is taken only when one is needed, and given back with the result. */
static bool make_room(part *p, member *m)
{
    bool made = !m->r.memory.failed && (m->r.best.reduced_costs || allocate_verdicts(&m->r, NULL) == CANTLE_OK);
    if (!made)
        p->out_of_memory = true;
    return made;
}

static void leave_if_ended(part *p, member *m)
{
    if (!m->r.ended)
        return;
    if (make_result(&m->r, m->r.outcome, &p->w->j->results[m->index], NULL) != CANTLE_OK)
        p->out_of_memory = true;
    pool_release(&m->r.memory);
    m->gone = true;
    p->w->j->ended++;
}

static void write_start(const job *j, int input, int64_t index, const double *shared, double *out)
{
    if (j->each[input])
        copy_input(j, input, member_input(j, input, index), out);
    else
        for (int64_t k = 0, length = input_length(j, input); k < length; k++)
            out[k] = shared ? shared[k] : 0;
}

/* Crossed bounds, a start that is good enough and an LP with no entries need no iterations. */
static void try_start(part *p, member *m, const stage *s)
{
    const job *j = p->w->j;
    if (has_start(j) && make_room(p, m)) {
        write_start(j, START_X, m->index, j->start.x, s->point.x);
        write_start(j, START_Y, m->index, j->start.y, s->point.y);
    }
    if (has_crossed_bounds(&m->lp) && make_room(p, m) && settle_crossed_bounds(&m->r, NULL) != CANTLE_OK)
        p->out_of_memory = true;
    if (!m->r.ended && has_endless_column(&m->lp) && make_room(p, m) &&
        settle_endless_columns(&m->r, NULL) != CANTLE_OK)
        p->out_of_memory = true;
    if (!m->r.ended && has_start(j) && make_room(p, m))
        offer_start(&m->r, &s->point);
    if (!m->r.has_best)
        memset(s->point.x, 0, ((size_t)m->lp.rows + (size_t)m->lp.cols) * sizeof *s->point.x);
    settle_empty_columns(&m->lp, s->point.x);
    make_admissible(&m->lp, &s->point, 1);
    if (!m->r.ended && !csr_nnz(&m->lp.by_col) && make_room(p, m))
        offer_point(&m->r, s);
}

static void admit(part *p, int32_t place, int64_t index)
{
    job *j = p->w->j;
    member *m = &p->members[place];
    *m = (member){.lp = j->lp, .index = index, .gone = !check_member(j, index)};
    for (lp_vector vector = 0; vector < LP_VECTORS; vector++)
        if (j->each[vector]) {
            double *own = p->vectors[vector] + place * input_length(j, vector);
            copy_input(j, vector, member_input(j, vector, index), own);
            *lp_vector_in(&m->lp, vector) = own;
        }
    m->r = (run){j->solver,
                 &j->quiet,
                 &m->lp,
                 .goal = goal_for(&j->quiet, &m->lp),
                 .threads = 1,
                 .began = j->began,
                 .device = p->w->device,
                 .settings = j->settings,
                 .profile = {.rows = m->lp.rows,
                             .cols = m->lp.cols,
                             .nnz = csr_nnz(&m->lp.by_col),
                             .row_spmv = "spmm",
                             .column_spmv = "spmm"}};
    m->plan = (schedule){.bar = m->r.goal};
    p->goals[place] = m->r.goal;
    p->at[place] = place;
    stage s = stage_of(p, m, place);
    if (m->gone)
        memset(s.point.x, 0, ((size_t)m->lp.rows + (size_t)m->lp.cols) * sizeof *s.point.x);
    else
        try_start(p, m, &s);
    leave_if_ended(p, m);
}

static member *member_at(const part *p, int32_t place)
{
    return &p->members[p->at[place]];
}

/* Fills the places of those that are gone from the fleet's end. */
static void close_ranks(part *p)
{
    int64_t moves = 0;
    for (int32_t place = 0; place < p->count; place++) {
        while (p->count > place && member_at(p, p->count - 1)->gone)
            p->count--;
        if (place < p->count && member_at(p, place)->gone) {
            p->listed[2 * moves] = --p->count;
            p->listed[2 * moves++ + 1] = place;
            p->at[place] = p->at[p->count];
        }
    }
    fleet_shrink(p->engine, p->count, p->listed, moves);
}

typedef bool member_test(const part *p, int32_t place);
typedef void member_action(part *p, int32_t place, const stage *s);

/* Reads the points of the members that pass the test, and acts on each. */
static cantle_status visit(part *p, member_test *wanted, fleet_points which, member_action *act, cantle_error *error)
{
    int32_t count = 0;
    for (int32_t place = 0; place < p->count; place++)
        if (!member_at(p, place)->gone && wanted(p, place))
            p->listed[count++] = place;
    if (!count)
        return CANTLE_OK;
    TRY(fleet_read(p->engine, which, p->listed, count, p->points, error));
#pragma omp parallel for schedule(dynamic) num_threads(member_threads(p, count))
    for (int32_t k = 0; k < count; k++) {
        member *m = member_at(p, p->listed[k]);
        stage s = stage_of(p, m, k);
        if (make_room(p, m))
            act(p, p->listed[k], &s);
    }
    return p->out_of_memory ? OUT_OF_MEMORY(error, "a solution") : CANTLE_OK;
}

static bool awaits_proof(const part *p, int32_t place)
{
    const member *m = member_at(p, place);
    return proof_is_due(&m->r, &m->plan, &fleet_status(p->engine, place)->figures);
}

static void prove_point(part *p, int32_t place, const stage *s)
{
    member *m = member_at(p, place);
    lp_figures truth = offer_point(&m->r, s);
    lower_bar(&m->r, &m->plan, &fleet_status(p->engine, place)->figures, &truth);
    leave_if_ended(p, m);
}

static bool shows_ray(const part *p, int32_t place)
{
    return p->found[place][ROWS] || p->found[place][COLUMNS];
}

/* As in a single solve, infeasibility comes first. */
static void prove_rays(part *p, int32_t place, const stage *s)
{
    run *r = &member_at(p, place)->r;
    for (int side = ROWS; side >= COLUMNS && !r->ended; side--)
        if (p->found[place][side])
            offer_ray(r, s, (side_id)side);
}

static bool has_ended(const part *p, int32_t place)
{
    return member_at(p, place)->r.ended;
}

static void offer(part *p, int32_t place, const stage *s)
{
    offer_point(&member_at(p, place)->r, s);
}

static void offer_and_leave(part *p, int32_t place, const stage *s)
{
    offer(p, place, s);
    leave_if_ended(p, member_at(p, place));
}

static void end_at_limit(part *p)
{
    const job *j = p->w->j;
    bool spent = p->iterations >= j->quiet.iteration_limit, stopped = spent || worker_should_stop(p->w);
    for (int32_t place = 0; place < p->count; place++) {
        run *r = &member_at(p, place)->r;
        if (!r->ended && fleet_status(p->engine, place)->stalled)
            end_run(r, CANTLE_NUMERICAL_ERROR);
        else if (!r->ended && stopped)
            end_run(r, spent ? CANTLE_ITERATION_LIMIT : j->interrupted ? CANTLE_INTERRUPTED : CANTLE_TIME_LIMIT);
    }
}

/* A member that ends without an optimum still gets the best point that it had. */
static cantle_status dismiss_ended(part *p, cantle_error *error)
{
    end_at_limit(p);
    if (p->iterations)
        TRY(visit(p, has_ended, BEST_POINTS, offer, error));
    TRY(visit(p, has_ended, LATEST_POINTS, offer_and_leave, error));
    close_ranks(p);
    return CANTLE_OK;
}

static cantle_status advance_members(part *p, cantle_error *error)
{
    double began = clock_seconds();
    pdhg_limits limits = {p->w->j->quiet.iteration_limit - p->iterations, worker_should_stop, p->w};
    TRY(fleet_advance(p->engine, &limits, error));
    double seconds = clock_seconds() - began;
    for (int32_t place = 0; place < p->count; place++) {
        run *r = &member_at(p, place)->r;
        const pdhg_state *state = fleet_status(p->engine, place);
        p->iterations = r->iterations = state->pace.iterations;
        r->profile.fp32_iterations = r->settings.precision == CANTLE_FP32 ? r->iterations : 0;
        r->profile.restarts = state->pace.restarts;
        r->profile.checks = state->checks;
        r->profile.iterate += seconds;
    }
    return CANTLE_OK;
}

static cantle_status load_part(part *p, int64_t first, cantle_error *error)
{
    job *j = p->w->j;
#pragma omp parallel for schedule(dynamic, 4) num_threads(member_threads(p, p->count))
    for (int32_t place = 0; place < p->count; place++)
        admit(p, place, first + place);
    if (p->out_of_memory)
        return OUT_OF_MEMORY(error, "a solution");
    strided vectors[LP_VECTORS];
    for (lp_vector vector = 0; vector < LP_VECTORS; vector++)
        vectors[vector] = j->each[vector] ? (strided){p->vectors[vector], input_length(j, vector)}
                                          : (strided){*lp_vector_in(&j->lp, vector), 0};
    p->iterations = 0;
    return fleet_load(p->engine, p->count, &j->scaling, vectors, p->goals, p->points, error);
}

static cantle_status solve_part(part *p, int64_t first, cantle_error *error)
{
    TRY(load_part(p, first, error));
    TRY(dismiss_ended(p, error));
    for (int64_t next_search = FIRST_RAY_SEARCH; p->count;) {
        TRY(advance_members(p, error));
        TRY(visit(p, awaits_proof, LATEST_POINTS, prove_point, error));
        if (p->iterations >= next_search) {
            next_search = next_ray_search(p->iterations);
            TRY(fleet_seek_rays(p->engine, p->found, error));
            TRY(visit(p, shows_ray, RAYS, prove_rays, error));
        }
        TRY(dismiss_ended(p, error));
    }
    return CANTLE_OK;
}

/* Others may be using the device's memory, so a fleet that does not fit is halved. */
static cantle_status make_part(part *p, cantle_error *error)
{
    worker *w = p->w;
    const job *j = w->j;
    cantle_status status;
    while ((status = fleet_create(w->device, &j->lp, j->settings.precision, w->part_size, &p->engine, error)) ==
               CANTLE_NO_MEMORY &&
           w->part_size > tile_width(w->device, 1))
        w->part_size = divide_up(w->part_size, 2);
    TRY(status);
    int64_t size = w->part_size;
    p->members = POOL_ZEROS(&p->memory, member, size);
    for (lp_vector vector = 0; vector < LP_VECTORS; vector++)
        p->vectors[vector] = j->each[vector] ? POOL_ARRAY(&p->memory, double, input_length(j, vector) * size) : NULL;
    p->goals = POOL_ARRAY(&p->memory, lp_goal, size);
    p->points = POOL_ARRAY(&p->memory, double, ((int64_t)j->lp.rows + j->lp.cols) * size);
    p->found = pool_take(&p->memory, size, sizeof *p->found);
    p->at = POOL_ARRAY(&p->memory, int32_t, size);
    p->listed = POOL_ARRAY(&p->memory, int32_t, size);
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
        p.count = (int32_t)min_int(w->part_size, j->count - first);
        status = solve_part(&p, first, error);
    }
    for (int64_t k = 0; p.members && k < w->part_size; k++)
        pool_release(&p.members[k].r.memory);
    pool_release(&p.memory);
    fleet_destroy(p.engine);
    return status;
}
