#include "solver/linear/tiles.h"

#include "core/parallel.h"

enum {
    TILE_LOG_LANES = 2,   /* four fp64 columns are one sector of memory */
    LAUNCH_TILES = 8,     /* a group walks about so many tiles in the time of a launch */
    LEVEL_LOG_LANES = 5,  /* lanes across the columns of a wide level */
    PLAIN_WORK = 1 << 18, /* so many results repay a level a second launch */
    MAX_OPERANDS = GROUP_SIZE * (SLOT_TERMS - 1) + 1,
    SLOT_WORDS = sizeof(solve_slot) / sizeof(int32_t)
};

typedef struct {
    int32_t source;
    int ready; /* the least depth of a slot that reads it */
    int64_t origin;
} operand;

typedef struct {
    const csr *triangle;
    pool *owner;
    tiling *out;
    int64_t tile_slots, capacity;
    int64_t ring_first; /* the slot at which the ring last began */
    int64_t *slot_of;   /* each row's */
    operand waiting[MAX_OPERANDS], sums[GROUP_SIZE];
} packer;

static int64_t terms_of(const packer *p, int32_t row)
{
    return csr_length(p->triangle, row) - 1;
}

/* Every slot but the last passes its sum on as a term. */
static int64_t slots_for(int64_t terms)
{
    return terms <= SLOT_TERMS ? 1 : divide_up(terms - 1, SLOT_TERMS - 1);
}

static int64_t free_slots(const packer *p)
{
    return p->tile_slots - p->out->slot_count % p->tile_slots;
}

/* Makes room for the rest of this tile and all of the next. */
static bool reserve(packer *p)
{
    tiling *out = p->out;
    if (out->slot_count + 2 * p->tile_slots <= p->capacity)
        return true;
    int64_t capacity = max_int(p->triangle->rows, out->slot_count + out->slot_count / 2) + 2 * p->tile_slots;
    solve_slot *slots = pool_resize(p->owner, out->slots, capacity, sizeof *slots);
    out->slots = slots ? slots : out->slots;
    int64_t *origins = slots ? pool_resize(p->owner, out->origins, capacity, SLOT_WEIGHTS * sizeof *origins) : NULL;
    if (!origins)
        return false;
    out->origins = origins;
    p->capacity = capacity;
    return true;
}

static int64_t add_slot(packer *p, const operand *terms, int count)
{
    int64_t at = p->out->slot_count++, *origins = p->out->origins + at * SLOT_WEIGHTS;
    solve_slot *slot = &p->out->slots[at];
    *slot = (solve_slot){.row = -1};
    for (int k = 0; k < SLOT_WEIGHTS; k++)
        origins[k] = k < count ? terms[k].origin : ORIGIN_ZERO;
    for (int k = 0; k < SLOT_TERMS; k++) {
        slot->source[k] = k < count ? terms[k].source : NO_SOURCE;
        slot->depth = (uint16_t)max_int(slot->depth, k < count ? terms[k].ready : 0);
    }
    return at;
}

static void end_tile(packer *p)
{
    while (free_slots(p) < p->tile_slots)
        add_slot(p, NULL, 0);
}

/* The result of slot `at` as the open tile reads it; `row` is where it lies in x. */
static operand operand_from(const packer *p, int64_t at, int32_t row, int64_t origin)
{
    int64_t open_tile = p->out->slot_count - p->out->slot_count % p->tile_slots;
    if (at < p->ring_first || at < open_tile - (RING_TILES - 1) * p->tile_slots)
        return (operand){row, 0, origin};
    int32_t place = (int32_t)((at - p->ring_first) % (RING_TILES * p->tile_slots));
    return (operand){RING_SOURCE(place), at >= open_tile ? p->out->slots[at].depth + 1 : 0, origin};
}

static void add_waiting(packer *p, int count, operand added)
{
    for (; count > 0 && p->waiting[count - 1].ready > added.ready; count--)
        p->waiting[count] = p->waiting[count - 1];
    p->waiting[count] = added;
}

/* Sums the waiting operands in a tree that joins the earliest first, so the latest pass through the fewest slots.
 * Returns its root. */
static int64_t add_tree(packer *p, int count)
{
    int slots = (int)slots_for(count), width = count - (slots - 1) * (SLOT_TERMS - 1);
    for (int made = 0, next = 0, next_sum = 0;; made++, width = SLOT_TERMS) {
        operand terms[SLOT_TERMS];
        for (int k = 0; k < width; k++) {
            bool takes_sum = next == count || (next_sum < made && p->sums[next_sum].ready < p->waiting[next].ready);
            terms[k] = takes_sum ? p->sums[next_sum++] : p->waiting[next++];
        }
        int64_t at = add_slot(p, terms, width);
        if (made == slots - 1)
            return at;
        p->sums[made] = operand_from(p, at, -1, ORIGIN_ONE);
    }
}

/* What does not fit the open tile goes on in the next, from the sum so far. */
static bool add_row(packer *p, int32_t row)
{
    const csr *a = p->triangle;
    int64_t k = a->start[row], diagonal = a->start[row + 1] - 1, root = -1;
    do {
        if (!reserve(p))
            return false;
        int count = 0, room = (int)free_slots(p) * (SLOT_TERMS - 1) + 1;
        if (root >= 0)
            add_waiting(p, count++, operand_from(p, root, -1, ORIGIN_ONE));
        for (; k < diagonal && count < room; k++)
            add_waiting(p, count++, operand_from(p, p->slot_of[a->index[k]], a->index[k], k));
        root = add_tree(p, count);
    } while (k < diagonal);
    p->out->slots[root].row = row;
    p->out->origins[root * SLOT_WEIGHTS + SLOT_TERMS] = diagonal;
    p->slot_of[row] = root;
    return true;
}

static void begin_stage(packer *p, bool is_run)
{
    end_tile(p);
    p->ring_first = p->out->slot_count;
    p->out->stages[p->out->stage_count++] = (tile_stage){.first = p->ring_first / p->tile_slots, .is_run = is_run};
}

/* Adds those of a level's rows that take from `least` to `most` slots, so that no tile reads another. */
static bool add_apart(packer *p, const int32_t *rows, int32_t count, int64_t least, int64_t most)
{
    for (int32_t k = 0; k < count; k++) {
        int64_t slots = slots_for(terms_of(p, rows[k]));
        if (slots < least || slots > most)
            continue;
        if (slots > free_slots(p))
            end_tile(p);
        if (free_slots(p) == p->tile_slots)
            p->ring_first = p->out->slot_count;
        if (!add_row(p, rows[k]))
            return false;
    }
    end_tile(p);
    return true;
}

static bool add_wide_level(packer *p, const int32_t *rows, int32_t count)
{
    begin_stage(p, false);
    tile_stage *stage = &p->out->stages[p->out->stage_count - 1];
    if (!add_apart(p, rows, count, 1, 1))
        return false;
    stage->plain = p->out->slot_count / p->tile_slots - stage->first;
    return add_apart(p, rows, count, 2, p->tile_slots);
}

/* Rows too long for one tile always join a run. */
static bool add_level(packer *p, const int32_t *rows, int32_t count, schedule_choice schedule)
{
    int64_t slots = 0;
    for (int32_t k = 0; k < count; k++) {
        int64_t own = slots_for(terms_of(p, rows[k]));
        slots += own <= p->tile_slots ? own : 0;
    }
    bool wide = slots && level_is_wide(schedule, divide_up(slots, p->tile_slots), LAUNCH_TILES);
    if (wide && !add_wide_level(p, rows, count))
        return false;
    for (int32_t k = 0; k < count; k++) {
        if (wide && slots_for(terms_of(p, rows[k])) <= p->tile_slots)
            continue;
        if (!p->out->stage_count || !p->out->stages[p->out->stage_count - 1].is_run)
            begin_stage(p, true);
        if (!add_row(p, rows[k]))
            return false;
    }
    return true;
}

static void finish_tiling(packer *p)
{
    tiling *out = p->out;
    end_tile(p);
    for (int64_t k = 0; k < out->stage_count; k++) {
        int64_t end = k + 1 < out->stage_count ? out->stages[k + 1].first : out->slot_count / p->tile_slots;
        out->stages[k].count = end - out->stages[k].first;
    }
    for (int64_t first = 0; first < out->slot_count; first += p->tile_slots) {
        int64_t deepest = 0;
        for (int64_t k = first; k < first + p->tile_slots; k++)
            deepest = max_int(deepest, out->slots[k].depth);
        for (int64_t k = first; k < first + p->tile_slots; k++)
            out->slots[k].tile_depth = (uint16_t)deepest;
    }
}

bool make_tiling(const csr *triangle, const row_groups *levels, schedule_choice schedule, pool *owner, tiling *out)
{
    *out = (tiling){.log_lanes = TILE_LOG_LANES, .stages = POOL_ARRAY(owner, tile_stage, 2 * (int64_t)levels->count)};
    packer p = {.triangle = triangle, .owner = owner, .out = out, .tile_slots = GROUP_SIZE >> out->log_lanes};
    p.slot_of = POOL_ARRAY(owner, int64_t, triangle->rows);
    bool made = out->stages && p.slot_of && reserve(&p);
    for (int32_t level = 0; made && level < levels->count; level++)
        made = add_level(&p, levels->rows + levels->start[level], levels->start[level + 1] - levels->start[level],
                         schedule);
    if (made)
        finish_tiling(&p);
    pool_drop(owner, p.slot_of);
    return made;
}

/* The arguments that both kernels begin with, from slot `first` on. */
#define SLOT_ARGUMENTS(first) \
    .slots = buffer_part(slots, (first)*SLOT_WORDS, 0), .weights = buffer_part(weights, (first)*SLOT_WEIGHTS, 0), \
    .b = b, .x = x, .columns = columns

void queue_tiles(cantle_device *device, const tiling *tiles, buffer slots, buffer weights, int64_t columns, buffer b,
                 buffer x)
{
    int64_t tile_slots = GROUP_SIZE >> tiles->log_lanes, log_lanes = 0;
    while (log_lanes < LEVEL_LOG_LANES &&
           (columns > (LEVEL_COLUMNS << log_lanes) || (log_lanes < 2 && columns >> log_lanes > 1)))
        log_lanes++;
    for (const tile_stage *stage = tiles->stages; stage < tiles->stages + tiles->stage_count; stage++) {
        int64_t tile_work = tile_slots * columns;
        int64_t plain = stage->plain == stage->count || stage->plain * tile_work >= PLAIN_WORK ? stage->plain : 0;
        solve_level_args level = {SLOT_ARGUMENTS(stage->first * tile_slots),
                                  .slices = divide_up(columns, LEVEL_COLUMNS << log_lanes), .log_lanes = log_lanes,
                                  .count = plain * tile_slots};
        device_phased(device, divide_up(level.count, GROUP_SIZE >> log_lanes) * level.slices, plain * tile_work,
                      &(operation){OP_solve_level, x.type, &level, true});

        int64_t others = stage->count - plain;
        solve_tiles_args rest = {SLOT_ARGUMENTS((stage->first + plain) * tile_slots),
                                 .slices = divide_up(columns, 1 << tiles->log_lanes), .log_lanes = tiles->log_lanes,
                                 .run = stage->is_run ? others : 1};
        device_phased(device, (stage->is_run ? 1 : others) * rest.slices, others * tile_work,
                      &(operation){stage->is_run ? OP_solve_tiles : OP_solve_tile, x.type, &rest, true});
    }
}
