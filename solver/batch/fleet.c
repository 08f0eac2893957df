/* The fleet's memory, and moving members in, out and about. */
#include "solver/batch/fleet_internal.h"

#include "core/parallel.h"

#include <stdlib.h>

_Static_assert(CHECK_TOTALS == MEMBER_TOTALS, "a member's totals are those of a check");

/* What a member takes for each line, with room for partial sums. */
enum { REALS_PER_LINE = 12, FLOATS_PER_LINE = 3 };
#define USABLE_MEMORY 0.5
/* More than this makes a device no busier, and the host holds copies of it all. */
enum { MOST_ELEMENTS = 1 << 27, MOST_MEMBERS = 1 << 16 };

static int64_t lines_of(const lp_problem *lp)
{
    return (int64_t)lp->rows + lp->cols;
}

static cantle_status read_scaling(pdhg *p, pool *owner, fleet_scaling *out, cantle_error *error)
{
    TRY(pdhg_scale(p, error));
    for (side_id id = 0; id < SIDE_COUNT; id++) {
        const pdhg_side *side = &p->side[id];
        out->steps[id] = POOL_ARRAY(owner, double, side->steps.count);
        out->base[id] = POOL_ARRAY(owner, double, side->steps.count);
        if (owner->failed)
            return OUT_OF_MEMORY(error, "scaling");
        TRY(device_read(p->device, side->steps, p->a.order[id], out->steps[id], error));
        TRY(device_read(p->device, side->base, p->a.order[id], out->base[id], error));
    }
    return CANTLE_OK;
}

cantle_status fleet_scale(cantle_device *device, const lp_problem *lp, cantle_type precision, pool *owner,
                          fleet_scaling *out, cantle_error *error)
{
    pdhg *single = NULL;
    TRY(pdhg_create(device, lp, &(pdhg_settings){.precision = precision}, &single, error));
    cantle_status status = read_scaling(single, owner, out, error);
    pdhg_destroy(single);
    return status;
}

int64_t fleet_room(const cantle_device *device, const lp_problem *lp, cantle_type precision)
{
    int64_t lines = lines_of(lp) + CHECK_TOTALS, real = type_size(precision);
    int64_t memory = (int64_t)(USABLE_MEMORY * (double)(device->traits.memory - device->bytes_held));
    int64_t elements = min_int(memory / (REALS_PER_LINE * real + FLOATS_PER_LINE * (int64_t)sizeof(float)),
                               min_int(device->traits.largest_block / real, MOST_ELEMENTS));
    int64_t room = min_int(max_int(elements / lines, 1), MOST_MEMBERS);
    while (room > 1 && room % tile_width(device, room))
        room--;
    return room;
}

static cantle_status build(fleet *f, const lp_problem *lp, int64_t members, cantle_error *error)
{
    pdhg *p = &f->all;
    cantle_type precision = p->settings.precision;
    const csr *const lines[] = {[COLUMNS] = &lp->by_col, [ROWS] = &lp->by_row};
    TRY(tiles_request(&p->memory, lines, precision, members, &f->tiles, error));
    int64_t capacity = f->tiles.capacity;
    if (capacity * lines_of(lp) > INT32_MAX)
        return FAIL(error, CANTLE_NO_MEMORY, "the LP is too large for a batch");
    request_side(p, COLUMNS, capacity * lp->cols);
    request_side(p, ROWS, capacity * lp->rows);
    arena_request(&p->memory, &p->control, precision, capacity * CONTROL_SIZE, NULL);
    arena_request(&p->memory, &f->tick, precision, capacity * CONTROL_SIZE, NULL);
    arena_request(&p->memory, &p->totals, precision, capacity * CHECK_TOTALS, NULL);
    arena_request(&p->memory, &f->first_totals, precision, capacity * CHECK_TOTALS, NULL);
    arena_request(&p->memory, &f->staging, precision, capacity * lines_of(lp), NULL);
    arena_request(&p->memory, &f->listed, CANTLE_INT32, capacity, NULL);
    TRY(arena_commit(&p->memory, error));
    f->courses = POOL_ARRAY(&f->host, pdhg_course, capacity);
    f->marks = POOL_ZEROS(&f->host, int32_t, capacity);
    f->control = POOL_ZEROS(&f->host, double, capacity *CONTROL_SIZE);
    f->totals = POOL_ARRAY(&f->host, double, capacity *CHECK_TOTALS);
    f->first_host_totals = POOL_ARRAY(&f->host, double, capacity *CHECK_TOTALS);
    if (f->host.failed)
        return OUT_OF_MEMORY(error, "a batch");
    device_fill(p->device, p->totals, 0);
    device_fill(p->device, p->control, 0);
    device_upload(p->device, f->marks, f->tiles.marks);
    for (int64_t place = 0; place < capacity; place++)
        *control_of(f, place, CONTROL_COUNT) = 1;
    device_write(p->device, f->control, NULL, f->tick);
    return tiles_finish(&f->tiles, lines, error);
}

cantle_status fleet_create(cantle_device *device, const lp_problem *lp, cantle_type precision, int64_t capacity,
                           fleet **out, cantle_error *error)
{
    fleet *f = *out = calloc(1, sizeof *f);
    if (!f)
        return OUT_OF_MEMORY(error, "a batch");
    f->all = (pdhg){device, {.precision = precision}, {.device = device}, .tiles = &f->tiles, .lp = *lp};
    cantle_status status = build(f, lp, capacity, error);
    if (status != CANTLE_OK) {
        fleet_destroy(f);
        *out = NULL;
    }
    return status;
}

void fleet_destroy(fleet *f)
{
    if (!f)
        return;
    (void)cantle_device_wait(f->all.device, NULL);
    device_forget_batch(f->all.device, &f->recording);
    tiles_release(&f->tiles);
    arena_release(&f->all.memory);
    pool_release(&f->host);
    free(f);
}

static void write_vectors(fleet *f, side_id side, strided from, buffer to)
{
    int64_t count = from.stride * (f->count - 1) + tiles_length(&f->tiles, side);
    device_write(f->all.device, from.values, NULL, buffer_part(f->staging, 0, count));
    tiles_spread(&f->tiles, side, f->staging, from.stride, to);
}

static void write_members(fleet *f, const fleet_scaling *scaling, const strided vectors[LP_VECTORS],
                          const double *starts)
{
    pdhg *p = &f->all;
    const pdhg_side *rows = &p->side[ROWS], *columns = &p->side[COLUMNS];
    const buffer targets[LP_VECTORS] = {columns->cost, columns->lower, columns->upper, rows->lower, rows->upper};
    for (lp_vector vector = 0; vector < LP_VECTORS; vector++)
        write_vectors(f, side_of(vector), vectors[vector], targets[vector]);
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        write_vectors(f, side, (strided){scaling->steps[side], 0}, p->side[side].steps);
        write_vectors(f, side, (strided){scaling->base[side], 0}, p->side[side].base);
        device_fill(p->device, buffer_part(f->staging, 0, tiles_length(&f->tiles, side)), 1);
        tiles_spread(&f->tiles, side, f->staging, 0, p->side[side].motion);
    }
    device_write(p->device, starts, NULL, buffer_part(f->staging, 0, f->count * lines_of(&p->lp)));
    tiles_spread(&f->tiles, COLUMNS, f->staging, lines_of(&p->lp), columns->next);
    tiles_spread(&f->tiles, ROWS, buffer_part(f->staging, p->lp.cols, 0), lines_of(&p->lp), rows->next);
}

cantle_status fleet_load(fleet *f, int64_t count, const fleet_scaling *scaling, const strided vectors[LP_VECTORS],
                         const lp_goal *goals, const double *starts, cantle_error *error)
{
    f->count = count;
    f->ray_turn = 0;
    take_all(f);
    write_members(f, scaling, vectors, starts);
    queue_restart(&f->all);
    queue_scaled_norms(&f->all);
    TRY(read_totals(f, f->all.totals, f->totals, error));
    for (int64_t place = 0; place < count; place++) {
        pdhg_pace pace = pdhg_fresh_pace(first_weight(f->totals + place * CHECK_TOTALS));
        f->courses[place] = begin_course(&f->all.settings, &goals[place], f->all.lp.offset, pace);
        f->marks[place] = KEEP_BEST;
    }
    return CANTLE_OK;
}

const pdhg_state *fleet_status(const fleet *f, int32_t place)
{
    return &f->courses[place].state;
}

cantle_status fleet_read(fleet *f, fleet_points which, const int32_t *places, int64_t count, double *points,
                         cantle_error *error)
{
    pdhg *p = &f->all;
    buffer listed = buffer_part(f->listed, 0, count);
    device_upload(p->device, places, listed);
    take_all(f);
    for (side_id id = 0; id < SIDE_COUNT; id++) {
        const pdhg_side *side = &p->side[id];
        if (which == RAYS) /* the other side's test may have overwritten it */
            queue_ray(p, id, f->ray_turn - 1);
        tiles_collect(&f->tiles, id, listed,
                      which == RAYS          ? side->product
                      : which == BEST_POINTS ? side->best
                                             : side->next,
                      buffer_part(f->staging, id == ROWS ? p->lp.cols : 0, 0), lines_of(&p->lp));
    }
    return device_read(p->device, buffer_part(f->staging, 0, count * lines_of(&p->lp)), NULL, points, error);
}

cantle_status fleet_seek_rays(fleet *f, bool (*found)[SIDE_COUNT], cantle_error *error)
{
    take_all(f);
    queue_ray_search(&f->all, f->ray_turn++);
    TRY(read_totals(f, f->all.totals, f->totals, error));
    for (int64_t place = 0; place < f->count; place++)
        for (side_id side = 0; side < SIDE_COUNT; side++)
            found[place][side] =
                looks_like_proof(&f->all.settings, (const ray_totals *)(f->totals + place * CHECK_TOTALS) + side);
    return CANTLE_OK;
}

void fleet_shrink(fleet *f, int64_t count, const int32_t *pairs, int64_t moves)
{
    pdhg *p = &f->all;
    f->count = count;
    if (!moves)
        return;
    device_upload(p->device, pairs, buffer_part(f->listed, 0, 2 * moves));
    for (side_id id = 0; id < SIDE_COUNT; id++) {
        const pdhg_side *side = &p->side[id];
        int64_t length = tiles_length(&f->tiles, id);
        device_map(p->device, buffer_part(side->next, 0, moves * length), OP_move_members,
                   &(move_members_args){f->listed, side->steps, side->motion, side->lower, side->upper, side->cost,
                                        side->anchor, side->current, side->next, side->best, f->tiles.log_width,
                                        length});
    }
    for (const int32_t *pair = pairs; pair < pairs + 2 * moves; pair += 2) {
        f->courses[pair[1]] = f->courses[pair[0]];
        f->marks[pair[1]] = f->marks[pair[0]];
    }
}
