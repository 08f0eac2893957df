#include "core/distributed/halo.h"

#include "core/base/error.h"
#include "core/base/parallel.h"

#include <string.h>

/* A line takes a partial sum from a rank in place of copies that cost it more than this. A copy costs 1, in equal
 * shares to the lines that read it. */
#define SUM_COST 1.25

/* What this rank asks of another. */
typedef struct {
    int64_t foreign, copies, sums, summed_entries;
    bool sends_sums;
    int64_t next_order, next_entry; /* while the orders are written */
    int32_t line;                   /* the latest to read from it, plus 1 */
    double cost;                    /* of that line's copies */
    bool sum_begun;
} supplier;

/* An element of another rank that some line reads. */
typedef struct {
    int32_t rank, place; /* where it is held */
    int32_t readers;
    int32_t ghost; /* -1 while no line needs a copy */
} foreign_element;

typedef struct {
    cantle_group *group;
    csr *lines;
    int32_t own, foreign_count;
    foreign_element *foreign; /* in the order of their numbers, and so of their ranks */
    supplier *suppliers;
    csr orders;
} planner;

static void list_foreign(planner *p, const uint64_t *read, int64_t words, const int64_t *firsts)
{
    foreign_element *next = p->foreign;
    int32_t rank = 0;
    for (int64_t word = 0; word < words; word++)
        for (uint64_t bits = read[word]; bits; bits &= bits - 1) {
            int64_t number = word * 64 + __builtin_ctzll(bits);
            while (number >= firsts[rank + 1])
                rank++;
            *next++ = (foreign_element){rank, (int32_t)(number - firsts[rank]), 0, -1};
            p->suppliers[rank].foreign++;
        }
}

/* Makes each index an own element's, or `own` plus a foreign one's. It takes 1.5 bits for each of the whole vector. */
static bool find_foreign(planner *p, const int64_t *firsts, pool *scratch)
{
    int64_t first = firsts[p->group->rank], end = first + p->own, words = divide_up(firsts[p->group->size], 64);
    uint64_t *read = POOL_ZEROS(scratch, uint64_t, words);
    int32_t *before = POOL_ARRAY(scratch, int32_t, words), *index = p->lines->index;
    if (!read || !before)
        return false;
    for (int64_t k = 0; k < csr_nnz(p->lines); k++)
        if (index[k] < first || index[k] >= end)
            read[index[k] / 64] |= UINT64_C(1) << index[k] % 64;
    for (int64_t word = 0; word < words; word++) {
        before[word] = p->foreign_count;
        p->foreign_count += __builtin_popcountll(read[word]);
    }
    p->foreign = POOL_ZEROS(scratch, foreign_element, p->foreign_count);
    if (!p->foreign)
        return false;
    list_foreign(p, read, words, firsts);
    for (int64_t k = 0; k < csr_nnz(p->lines); k++) {
        int32_t number = index[k];
        if (number >= first && number < end) {
            index[k] = (int32_t)(number - first);
            continue;
        }
        int32_t place = before[number / 64] + __builtin_popcountll(read[number / 64] & ~(UINT64_MAX << number % 64));
        p->foreign[place].readers++;
        index[k] = p->own + place;
    }
    return true;
}

static foreign_element *foreign_at(const planner *p, int64_t entry)
{
    return p->lines->index[entry] < p->own ? NULL : &p->foreign[p->lines->index[entry] - p->own];
}

/* Sets the cost of each supplier that the line reads from. */
static void price_line(const planner *p, int32_t line, int64_t first, int64_t end)
{
    for (int64_t k = first; k < end; k++) {
        const foreign_element *element = foreign_at(p, k);
        if (!element)
            continue;
        supplier *from = &p->suppliers[element->rank];
        if (from->line != line + 1)
            from->line = line + 1, from->cost = 0, from->sum_begun = false;
        from->cost += 1.0 / element->readers;
    }
}

/* Sums are taken only from the ranks whose traffic they cut. */
static void choose_sums(const planner *p)
{
    for (int32_t line = 0; line < p->lines->rows; line++) {
        price_line(p, line, p->lines->start[line], p->lines->start[line + 1]);
        for (int64_t k = p->lines->start[line]; k < p->lines->start[line + 1]; k++) {
            foreign_element *element = foreign_at(p, k);
            supplier *from = element ? &p->suppliers[element->rank] : NULL;
            if (from && from->cost > SUM_COST) {
                from->sums += !from->sum_begun;
                from->sum_begun = true;
                from->summed_entries++;
            } else if (from) {
                from->copies += element->ghost < 0;
                element->ghost = 0;
            }
        }
    }
    for (supplier *from = p->suppliers; from < p->suppliers + p->group->size; from++)
        from->sends_sums = (double)from->copies + SUM_COST * (double)from->sums < (double)from->foreign;
}

/* A supplier's copies come before its sums. `counts` gets the number of both. */
static bool make_room_for_orders(planner *p, int64_t *counts, pool *scratch)
{
    int64_t orders = 0, entries = 0;
    for (int rank = 0; rank < p->group->size; rank++) {
        supplier *from = &p->suppliers[rank];
        if (!from->sends_sums)
            *from = (supplier){.copies = from->foreign};
        from->line = 0;
        from->next_order = orders;
        from->next_entry = entries;
        counts[rank] = from->copies + from->sums;
        orders += counts[rank];
        entries += from->copies + from->summed_entries;
    }
    return csr_allocate(scratch, (int32_t)orders, 0, entries, &p->orders);
}

/* Adds an entry to the supplier's latest order. */
static void add_to_order(const planner *p, supplier *from, int32_t place, double value)
{
    p->orders.index[from->next_entry] = place;
    p->orders.value[from->next_entry] = value;
    p->orders.start[from->next_order] = ++from->next_entry;
}

static void order_copies(const planner *p)
{
    for (foreign_element *element = p->foreign; element < p->foreign + p->foreign_count; element++) {
        supplier *from = &p->suppliers[element->rank];
        if (from->sends_sums && element->ghost < 0)
            continue;
        element->ghost = (int32_t)from->next_order++;
        add_to_order(p, from, element->place, 1);
    }
}

/* Points the line at its ghosts and orders its sums. It moves down to `kept`; returns its new end. */
static int64_t rewrite_line(const planner *p, int32_t line, int64_t first, int64_t end, int64_t kept)
{
    const csr *lines = p->lines;
    price_line(p, line, first, end);
    for (int64_t k = first; k < end; k++) {
        const foreign_element *element = foreign_at(p, k);
        supplier *from = element ? &p->suppliers[element->rank] : NULL;
        double value = lines->value[k];
        if (!from || !from->sends_sums || from->cost <= SUM_COST) {
            lines->index[kept] = element ? p->own + element->ghost : lines->index[k];
            lines->value[kept++] = value;
            continue;
        }
        if (!from->sum_begun) {
            lines->index[kept] = p->own + (int32_t)from->next_order++;
            lines->value[kept++] = 1;
            from->sum_begun = true;
        }
        add_to_order(p, from, element->place, value);
    }
    return kept;
}

static void rewrite_lines(const planner *p)
{
    int64_t *start = p->lines->start, first = 0;
    for (int32_t line = 0; line < p->lines->rows; line++) {
        int64_t end = start[line + 1];
        start[line + 1] = rewrite_line(p, line, first, end, start[line]);
        first = end;
    }
    p->lines->cols = p->own + p->orders.rows;
}

cantle_status halo_create(cantle_group *group, csr *lines, const int64_t *firsts, halo_kind kind, pool *owner,
                          halo *out, cantle_error *error)
{
    SCRATCH_POOL(scratch);
    planner p = {.group = group, .lines = lines, .own = (int32_t)(firsts[group->rank + 1] - firsts[group->rank])};
    int64_t *counts = POOL_ARRAY(&scratch, int64_t, p.group->size);
    p.suppliers = POOL_ZEROS(&scratch, supplier, p.group->size);
    if (!counts || !p.suppliers || !find_foreign(&p, firsts, &scratch))
        return OUT_OF_MEMORY(error, "an exchange");
    if (kind == HALO_COPIES_AND_SUMS)
        choose_sums(&p);
    if (!make_room_for_orders(&p, counts, &scratch))
        return OUT_OF_MEMORY(error, "an exchange");
    order_copies(&p);
    rewrite_lines(&p);
    traffic asked;
    TRY(traffic_plan(p.group, counts, owner, &asked, error));
    *out = (halo){.own = p.own, .ghosts = p.orders.rows, .flow = traffic_reversed(&asked)};
    TRY(all_to_all_lines(&asked, &p.orders, owner, &out->orders, error));
    out->orders.cols = p.own;
    out->sent = POOL_ARRAY(owner, double, out->orders.rows);
    out->extended = POOL_ZEROS(owner, double, p.lines->cols);
    return out->sent && out->extended ? CANTLE_OK : OUT_OF_MEMORY(error, "an exchange");
}

cantle_status halo_widen(const halo *copies, int width, pool *owner, halo *out, cantle_error *error)
{
    const traffic *flow = &copies->flow;
    int64_t count = (int64_t)copies->orders.rows * width, extent = ((int64_t)copies->own + copies->ghosts) * width;
    if (max_int(count, extent) > CSR_MAX_DIMENSION)
        return FAIL(error, CANTLE_UNSUPPORTED, "a rank would hold or send more than %d elements", CSR_MAX_DIMENSION);
    int64_t *sent = POOL_ARRAY(owner, int64_t, flow->group->size + 1);
    int64_t *received = POOL_ARRAY(owner, int64_t, flow->group->size + 1);
    *out = (halo){.own = copies->own * width, .ghosts = copies->ghosts * width, .flow = {flow->group, sent, received}};
    if (!sent || !received || !csr_allocate(owner, (int32_t)count, out->own, count, &out->orders))
        return OUT_OF_MEMORY(error, "an exchange");
    for (int rank = 0; rank <= flow->group->size; rank++)
        sent[rank] = flow->sent[rank] * width, received[rank] = flow->received[rank] * width;
    for (int32_t k = 0; k < count; k++) {
        out->orders.index[k] = copies->orders.index[k / width] * width + k % width;
        out->orders.value[k] = 1;
        out->orders.start[k + 1] = k + 1;
    }
    return CANTLE_OK;
}

bool reads_ghost(const csr *lines, int32_t line, int32_t own)
{
    for (int64_t k = lines->start[line]; k < lines->start[line + 1]; k++)
        if (lines->index[k] >= own)
            return true;
    return false;
}

const double *halo_extend(const halo *h, const double *own)
{
    if (!h->flow.group)
        return own;
    csr_multiply(&h->orders, own, h->sent, 1);
    memcpy(h->extended, own, (size_t)h->own * sizeof *own);
    (void)all_to_all(&h->flow, h->sent, h->extended + h->own, sizeof *own, NULL);
    return h->extended;
}
