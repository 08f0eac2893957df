/* The rows that the guess leaves without a pivot get their logicals, and each of those with a multiplier would need a
 * push. Most can instead give way to variables whose reduced cost is 0, all at once: their rows of the tableau, in
 * those variables' columns, make a matrix whose pivots are the exchanges. */
#include "solver/simplex/crossover/crossover.h"

#include "solver/simplex/pivoting.h"

enum {
    FEWEST_ROWS = 20,      /* fewer pushes cost less than the factoring that this ends with */
    ENTRIES_PER_ENTRY = 4, /* of the LP; the rows that do not fit are left to the pushes */
};

struct completion {
    pool memory;
    int32_t next_slot;
    int32_t *slot_of_row;
    csr by_row, by_col;
    int64_t capacity;
    bool is_eliminating;
    elimination elimination;
};

void abandon_completion(simplex *s)
{
    if (!s->completion)
        return;
    if (s->completion->is_eliminating)
        elimination_release(&s->completion->elimination);
    pool memory = s->completion->memory;
    pool_release(&memory);
    s->completion = NULL;
}

static bool needs_push(const simplex *s, int32_t slot)
{
    return s->reduced[s->basic[slot]] != 0;
}

static int32_t count_pushes(const simplex *s)
{
    int32_t count = 0;
    for (int32_t slot = lu_rank(&s->lu); slot < s->rows; slot++)
        count += needs_push(s, slot);
    return count;
}

static bool begin(simplex *s, int32_t rows)
{
    pool memory = {0};
    struct completion *c = s->completion = POOL_ZEROS(&memory, struct completion, 1);
    if (!c)
        return false;
    c->memory = memory;
    c->next_slot = lu_rank(&s->lu);
    c->slot_of_row = POOL_ARRAY(&c->memory, int32_t, rows);
    c->capacity = ENTRIES_PER_ENTRY * csr_nnz(&s->by_col);
    bool allocated = csr_allocate(&c->memory, rows, s->variables, c->capacity + s->variables, &c->by_row);
    c->by_row.rows = 0;
    return allocated && c->slot_of_row;
}

static void add_row(simplex *s, int32_t slot)
{
    csr *z = &s->completion->by_row;
    int64_t end = csr_nnz(z);
    compute_inverse_row(s, slot);
    compute_row(s, TABLEAU_DROP);
    for (int32_t k = 0; k < s->row.count; k++) {
        z->index[end] = s->row.index[k];
        z->value[end] = s->row.value[k];
        end += s->reduced[s->row.index[k]] == 0;
    }
    s->completion->slot_of_row[z->rows] = slot;
    z->start[++z->rows] = end;
    s->meter.work += 2 * (int64_t)s->row.count;
}

static bool begin_elimination(simplex *s)
{
    struct completion *c = s->completion;
    int32_t count = 0;
    if (csr_transpose(&c->by_row, 1, &c->memory, &c->by_col, NULL) != CANTLE_OK)
        return false;
    for (int32_t j = 0; j < s->variables; j++)
        if (csr_length(&c->by_col, j) > 0)
            s->order[count++] = j;
    elimination_create(&c->elimination, &c->memory, &s->meter, c->by_row.rows, count);
    if (c->memory.failed)
        return false;
    elimination_begin(&c->elimination, &c->by_col, s->order, count, CROSSOVER_RULE);
    s->meter.work += 6 * (csr_nnz(&c->by_row) + s->variables);
    return c->is_eliminating = true;
}

static void exchange_all(simplex *s)
{
    const elimination *e = &s->completion->elimination;
    int64_t pivots = s->pivots;
    for (int32_t k = 0; k < e->pivots; k++) {
        int32_t slot = s->completion->slot_of_row[e->row_at[k]], entering = e->offered[e->column_at[k]];
        swap_in(s, slot, entering, s->value[entering], s->reduced[s->basic[slot]] < 0);
    }
    s->pivots = pivots;
    if (e->pivots > 0)
        request_factoring(s);
}

/* False if memory ran out. */
static bool advance(simplex *s)
{
    struct completion *c = s->completion;
    if (c->next_slot < s->rows && csr_nnz(&c->by_row) < c->capacity) {
        if (needs_push(s, c->next_slot))
            add_row(s, c->next_slot);
        c->next_slot++;
    } else if (!c->is_eliminating) {
        return begin_elimination(s);
    } else if (elimination_run(&c->elimination)) {
        exchange_all(s);
        abandon_completion(s);
        enter_stage(s, PUSHING_DUALS);
    }
    return true;
}

void complete_guess(simplex *s)
{
    int32_t pushes = s->completion ? 0 : count_pushes(s);
    if (!s->completion && pushes < FEWEST_ROWS) {
        enter_stage(s, PUSHING_DUALS);
    } else if (!(s->completion ? advance(s) : begin(s, pushes))) {
        abandon_completion(s);
        halt_for(&s->meter, HALTED_BY_MEMORY);
    }
}
