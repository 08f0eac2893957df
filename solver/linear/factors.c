/* The analysis of a preconditioner. Rows are numbered in the order of elimination here, and as the caller numbers them
 * in all that goes to the device. */
#include "core/base/error.h"
#include "core/base/parallel.h"
#include "core/ordering/ordering.h"
#include "solver/linear/block_matrix.h"
#include "solver/linear/host_setup.h"
#include "solver/linear/preconditioner.h"

#include <math.h>

typedef struct {
    cantle_preconditioner *m;
    pool *scratch; /* the arena's staging */
    int threads;
    setup_limits *limits;
    int32_t *order;
    const int32_t *row_of; /* the matrix's row that stands in each one's place; NULL if they are the same */
    csr pattern;
    int64_t *diagonal; /* each row's entry */
    int32_t *lower_first, *upper_first;
    int32_t lower_blocks;
    row_groups lower_levels, upper_levels, colours;
} analysis;

static cantle_status diagonal_pattern(analysis *an, int32_t rows, cantle_error *error)
{
    if (!csr_allocate_as(an->scratch, rows, rows, rows, false, &an->pattern))
        return OUT_OF_MEMORY(error, "a preconditioner");
    for (int32_t row = 0; row < rows; row++) {
        an->pattern.index[row] = row;
        an->pattern.start[row + 1] = row + 1;
    }
    return CANTLE_OK;
}

/* Gives each of the rank's own blocks the largest of its magnitudes for a value. */
static cantle_status read_magnitudes(const analysis *an, csr *own, cantle_error *error)
{
    const cantle_block_matrix *a = an->m->a;
    int64_t area = (int64_t)a->info.block_size * a->info.block_size;
    double *values = POOL_ARRAY(an->scratch, double, a->values.count);
    own->value = POOL_ZEROS(an->scratch, double, csr_nnz(own));
    if (!values || !own->value)
        return OUT_OF_MEMORY(error, "the choice of pivots");
    TRY(device_read(a->device, a->values, NULL, values, error));
    for (int32_t row = 0; row < own->rows; row++) {
        for (int64_t k = own->start[row]; k < own->start[row + 1]; k++) {
            const double *block = values + area * find_entry(&a->pattern, row, a->first_block + own->index[k]);
            for (int64_t at = 0; at < area; at++)
                own->value[k] = fmax(own->value[k], fabs(block[at]));
        }
    }
    pool_drop(an->scratch, values);
    return CANTLE_OK;
}

/* Leaves `own` with its rows in the places of their pivots. */
static cantle_status choose_pivots(analysis *an, csr *own, pivot_plan *plan, cantle_error *error)
{
    csr given = *own;
    TRY(read_magnitudes(an, &given, error));
    TRY(plan_pivots(&given, an->limits, an->scratch, plan, error));
    an->row_of = plan->row_of;
    given.value = NULL;
    if (an->row_of && !csr_reorder(&given, an->row_of, NULL, an->threads, an->scratch, own))
        return OUT_OF_MEMORY(error, "the choice of pivots");
    return CANTLE_OK;
}

static cantle_status find_pattern(analysis *an, const cantle_options *options, bool has_weak_diagonal,
                                  cantle_error *error)
{
    csr own;
    pivot_plan plan = {0};
    if (!own_pattern(an->m->a, an->scratch, &own) || !(an->order = POOL_ARRAY(an->scratch, int32_t, own.rows)))
        return OUT_OF_MEMORY(error, "a preconditioner");
    if (has_weak_diagonal && an->m->schedule != SCHEDULE_VENDOR)
        TRY(choose_pivots(an, &own, &plan, error));
    for (int32_t row = 0; row < own.rows; row++)
        an->order[row] = row;
    if (an->m->kind == PRECONDITIONER_JACOBI)
        return diagonal_pattern(an, own.rows, error);
    csr ordered = own;
    if ((options->rcm_seeds && !order_pattern(&own, options->rcm_seeds, an->order)) ||
        !delay_pivots(&plan, false, an->order) ||
        ((options->rcm_seeds || plan.depth) && !pattern_permute(&own, an->order, an->scratch, &ordered)))
        return OUT_OF_MEMORY(error, "an ordering");
    return fill_pattern(&ordered, (int)options->fill, an->limits, an->scratch, &an->pattern, error);
}

static int32_t lower_count(const analysis *an, int32_t row)
{
    return (int32_t)(an->diagonal[row] - an->pattern.start[row]);
}

static int32_t upper_count(const analysis *an, int32_t row)
{
    return (int32_t)(an->pattern.start[row + 1] - an->diagonal[row] - 1);
}

static int32_t block_of(const analysis *an, int32_t row, int64_t entry)
{
    if (entry == an->diagonal[row])
        return (int32_t)an->m->off_diagonal + an->order[row];
    return (int32_t)(entry < an->diagonal[row] ? an->lower_first[row] + entry - an->pattern.start[row]
                                               : an->upper_first[row] + entry - an->diagonal[row] - 1);
}

static bool place_blocks(analysis *an)
{
    const csr view = an->pattern, *pattern = &view;
    an->diagonal = POOL_ARRAY(an->scratch, int64_t, pattern->rows);
    an->lower_first = POOL_ARRAY(an->scratch, int32_t, pattern->rows);
    an->upper_first = POOL_ARRAY(an->scratch, int32_t, pattern->rows);
    if (an->scratch->failed || !find_levels(pattern, false, an->scratch, &an->lower_levels) ||
        !find_levels(pattern, true, an->scratch, &an->upper_levels))
        return false;
    for (int32_t row = 0; row < pattern->rows; row++)
        an->diagonal[row] = find_entry(pattern, row, row);
    int32_t next = 0;
    for (int32_t k = 0; k < pattern->rows; next += lower_count(an, an->lower_levels.rows[k++]))
        an->lower_first[an->lower_levels.rows[k]] = next;
    an->lower_blocks = next;
    for (int32_t k = 0; k < pattern->rows; next += upper_count(an, an->upper_levels.rows[k++]))
        an->upper_first[an->upper_levels.rows[k]] = next;
    an->m->off_diagonal = next;
    an->m->info.blocks = csr_nnz(pattern);
    an->m->info.lower_levels = an->lower_levels.count;
    an->m->info.upper_levels = an->upper_levels.count;
    return true;
}

static bool colour_rows(analysis *an)
{
    csr graph;
    if (!undirected_graph(&an->pattern, an->scratch, &graph) || !find_colours(&graph, an->scratch, &an->colours))
        return false;
    pool_drop(an->scratch, graph.index);
    an->m->info.colours = an->colours.count;
    return true;
}

/* Where each element of a residual comes from, if rows were exchanged. */
static void request_gather(const analysis *an)
{
    const cantle_block_matrix_info *a = &an->m->a->info;
    int32_t *from = an->row_of ? POOL_ARRAY(an->scratch, int32_t, a->rows) : NULL;
    for (int64_t k = 0; from && k < a->rows; k++)
        from[k] = (int32_t)((int64_t)an->row_of[k / a->block_size] * a->block_size + k % a->block_size);
    if (from)
        arena_request(&an->m->memory, &an->m->gather, CANTLE_INT32, a->rows, from);
}

static void request_indices(const analysis *an)
{
    cantle_preconditioner *m = an->m;
    int64_t blocks = csr_nnz(&an->pattern);
    int32_t *index = POOL_ARRAY(an->scratch, int32_t, blocks), *source = POOL_ARRAY(an->scratch, int32_t, blocks);
    if (!index || !source)
        return;
#pragma omp parallel for num_threads(an->threads)
    for (int32_t row = 0; row < an->pattern.rows; row++) {
        int32_t given = an->row_of ? an->row_of[an->order[row]] : an->order[row];
        for (int64_t k = an->pattern.start[row]; k < an->pattern.start[row + 1]; k++) {
            int32_t block = block_of(an, row, k);
            index[block] = an->order[an->pattern.index[k]];
            source[block] = (int32_t)find_entry(&m->a->pattern, given, m->a->first_block + index[block]);
        }
    }
    arena_request(&m->memory, &m->index, CANTLE_INT32, blocks, index);
    arena_request(&m->memory, &m->source, CANTLE_INT32, blocks, source);
}

/* Most steps are short; a search keeps a long row from costing its length at every meeting. */
static int64_t skip_to(const int32_t *index, int64_t at, int64_t end, int32_t column)
{
    for (int64_t near = min_int(at + 4, end); at < near; at++)
        if (index[at] >= column)
            return at;
    return first_at_least(index, at, end, column);
}

/* Counts the updates that a lower entry makes, and lists them unless `out` is NULL. */
static int32_t list_updates(const analysis *an, int32_t row, int64_t entry, block_update *out)
{
    const csr *p = &an->pattern;
    int32_t pivot = p->index[entry], count = 0;
    int64_t own = entry + 1, own_end = p->start[row + 1], other = an->diagonal[pivot] + 1, end = p->start[pivot + 1];
    while (own < own_end && other < end) {
        if (p->index[own] < p->index[other]) {
            own = skip_to(p->index, own + 1, own_end, p->index[other]);
        } else if (p->index[own] > p->index[other]) {
            other = skip_to(p->index, other + 1, end, p->index[own]);
        } else {
            if (out)
                out[count] = (block_update){block_of(an, pivot, other), block_of(an, row, own)};
            count++, own++, other++;
        }
    }
    return count;
}

/* With no `updates`, leaves each lower block's count one place after its own in `start`. */
static void visit_rows(const analysis *an, int32_t first, int32_t end, int32_t *start, block_update *updates)
{
#pragma omp parallel for num_threads(an->threads) schedule(guided)
    for (int32_t row = first; row < end; row++) {
        for (int64_t k = an->pattern.start[row]; k < an->diagonal[row]; k++) {
            int32_t block = block_of(an, row, k);
            if (updates)
                list_updates(an, row, k, updates + start[block]);
            else
                start[block + 1] = list_updates(an, row, k, NULL);
        }
    }
}

static cantle_status visit_lower_blocks(const analysis *an, int32_t *start, block_update *updates, cantle_error *error)
{
    for (int32_t first = 0, end = 0; first < an->pattern.rows; first = end) {
        int64_t work = 0;
        for (; end < an->pattern.rows && work < 4 * (int64_t)WORK_BETWEEN_POLLS * an->threads; end++)
            work += lower_count(an, end) * csr_length(&an->pattern, end);
        visit_rows(an, first, end, start, updates);
        TRY(spend_work(an->limits, work, error));
    }
    return CANTLE_OK;
}

static cantle_status request_updates(const analysis *an, cantle_error *error)
{
    int32_t *start = POOL_ZEROS(an->scratch, int32_t, (int64_t)an->lower_blocks + 1);
    if (!start)
        return OUT_OF_MEMORY(error, "a factorisation");
    TRY(visit_lower_blocks(an, start, NULL, error));
    for (int32_t block = 0; block < an->lower_blocks; block++)
        if (__builtin_add_overflow(start[block], start[block + 1], &start[block + 1]) ||
            start[block + 1] > INT32_MAX - 2 * GROUP_SIZE)
            return FAIL(error, CANTLE_BAD_INPUT, "the factorisation would take 2^31 block products; lower the fill");
    block_update *updates = POOL_ARRAY(an->scratch, block_update, start[an->lower_blocks]);
    if (!updates)
        return OUT_OF_MEMORY(error, "a factorisation");
    TRY(visit_lower_blocks(an, start, updates, error));
    arena_request(&an->m->memory, &an->m->update_start, CANTLE_INT32, (int64_t)an->lower_blocks + 1, start);
    arena_request(&an->m->memory, &an->m->updates, CANTLE_INT32, 2 * (int64_t)start[an->lower_blocks], updates);
    return CANTLE_OK;
}

typedef enum { NO_BLOCKS, LOWER_BLOCKS, UPPER_BLOCKS } row_part;

static const block_row *list_rows(const analysis *an, const row_groups *groups, row_part part)
{
    block_row *rows = POOL_ZEROS(an->scratch, block_row, an->pattern.rows);
    for (int32_t k = 0; rows && k < an->pattern.rows; k++) {
        int32_t row = groups->rows[k];
        if (part == LOWER_BLOCKS)
            rows[k] = (block_row){.first = an->lower_first[row], .count = lower_count(an, row)};
        if (part == UPPER_BLOCKS)
            rows[k] = (block_row){.first = an->upper_first[row], .count = upper_count(an, row)};
        rows[k].row = an->order[row];
    }
    return rows;
}

static void request_solves(const analysis *an)
{
    cantle_preconditioner *m = an->m;
    int size = m->a->info.block_size;
    if (m->kind == PRECONDITIONER_JACOBI) {
        request_product_steps(&an->pattern, size, m->schedule, &m->memory, &m->host, &m->forward);
        return;
    }
    step_source forward = {size, m->schedule, &an->lower_levels, list_rows(an, &an->lower_levels, LOWER_BLOCKS), NULL};
    request_steps(&forward, &m->memory, &m->host, &m->forward);
    step_source backward = {size, m->schedule, &an->upper_levels, list_rows(an, &an->upper_levels, UPPER_BLOCKS), NULL};
    request_steps(&backward, &m->memory, &m->host, &m->backward);
}

/* Jacobi and LU-SGS only invert the diagonal, in all rows at once. */
static cantle_status request_factorisation(const analysis *an, cantle_error *error)
{
    cantle_preconditioner *m = an->m;
    bool is_ilu = m->kind == PRECONDITIONER_ILU;
    row_groups groups = m->sweeps ? an->colours : an->lower_levels;
    if (is_ilu)
        TRY(request_updates(an, error));
    else if (!group_by_key(NULL, an->pattern.rows, an->scratch, &groups))
        return OUT_OF_MEMORY(error, "a factorisation");
    step_source source = {m->a->info.block_size, m->schedule, &groups,
                          list_rows(an, &groups, is_ilu ? LOWER_BLOCKS : NO_BLOCKS),
                          list_rows(an, &groups, is_ilu ? UPPER_BLOCKS : NO_BLOCKS)};
    request_steps(&source, &m->memory, &m->host, &m->factor);
    return CANTLE_OK;
}

static void request_values(cantle_preconditioner *m)
{
    const cantle_block_matrix_info *a = &m->a->info;
    int64_t rows = m->a->pattern.rows, coded = m->kind == PRECONDITIONER_JACOBI ? rows : m->off_diagonal;
    int64_t full = m->quantized ? rows : m->info.blocks;
    arena_request(&m->memory, &m->values, a->precision, full * a->block_size * a->block_size, NULL);
    if (m->quantized)
        arena_request(&m->memory, &m->codes, CANTLE_INT32, divide_up(coded * a->block_size * (a->block_size + 1), 4),
                      NULL);
    arena_request(&m->memory, &m->lifted, a->precision, rows, NULL);
    arena_request(&m->memory, &m->work, a->precision, a->rows, NULL);
}

static cantle_status request_vendor_factors(cantle_preconditioner *m, cantle_error *error)
{
    if (cantle_group_size(m->a->group) > 1)
        return FAIL(error, CANTLE_UNSUPPORTED, "the schedule 'vendor' is for one device");
    if (m->info.blocks != m->a->info.blocks)
        return FAIL(error, CANTLE_UNSUPPORTED, "the schedule 'vendor' needs every diagonal block");
    arena_request(&m->memory, &m->vendor.x, m->a->info.precision, m->a->info.rows, NULL);
    return request_vendor_pattern(&m->memory, &m->a->pattern, &m->vendor, error);
}

static analysis begin_analysis(cantle_preconditioner *m, setup_limits *limits)
{
    return (analysis){m, &m->memory.staging, threads_for(m->a->info.blocks, m->a->device->threads), .limits = limits};
}

static cantle_status look_at_diagonal(cantle_preconditioner *m, bool *is_weak, cantle_error *error)
{
    const cantle_block_matrix *a = m->a;
    double totals[WEIGHT_TOTALS];
    buffer scratch;
    arena_request(&m->memory, &m->weights, a->info.precision, a->info.rows, NULL);
    arena_request(&m->memory, &m->totals, a->info.precision, WEIGHT_TOTALS, NULL);
    TRY(arena_commit(&m->memory, error));
    TRY(device_may_wait(a->device, error));
    TRY(device_scratch(a->device, a->info.precision, &scratch, error));
    TRY(weigh_rows(a, m->weights, scratch, m->totals, totals, error));
    *is_weak = totals[HAS_WEAK_DIAGONAL] > 0;
    return CANTLE_OK;
}

cantle_status analyse_factors(cantle_preconditioner *m, const cantle_options *options, setup_limits *limits,
                              cantle_error *error)
{
    bool is_weak = false;
    TRY(look_at_diagonal(m, &is_weak, error));
    analysis an = begin_analysis(m, limits);
    TRY(find_pattern(&an, options, is_weak, error));
    if (!place_blocks(&an) || !colour_rows(&an))
        return OUT_OF_MEMORY(error, "a preconditioner");
    if (m->schedule == SCHEDULE_VENDOR) {
        TRY(request_vendor_factors(m, error));
    } else {
        request_indices(&an);
        request_gather(&an);
        request_solves(&an);
        TRY(request_factorisation(&an, error));
    }
    request_values(m);
    return arena_commit(&m->memory, error);
}

cantle_status adopt_factors(cantle_preconditioner *m, const host_factors *factors, cantle_error *error)
{
    const cantle_block_matrix_info *a = &m->a->info;
    analysis an = begin_analysis(m, NULL);
    an.pattern = factors->entries, an.order = factors->order, an.row_of = factors->row_of;
    int64_t blocks = csr_nnz(&an.pattern);
    int32_t *index = POOL_ARRAY(an.scratch, int32_t, blocks);
    double *values = POOL_ARRAY(&m->host, double, blocks);
    if (!index || !values || !place_blocks(&an))
        return OUT_OF_MEMORY(error, "a preconditioner");
    for (int32_t row = 0; row < an.pattern.rows; row++) {
        for (int64_t k = an.pattern.start[row]; k < an.pattern.start[row + 1]; k++) {
            index[block_of(&an, row, k)] = an.order[an.pattern.index[k]];
            values[block_of(&an, row, k)] = an.pattern.value[k];
        }
    }
    arena_request(&m->memory, &m->index, CANTLE_INT32, blocks, index);
    arena_request(&m->memory, &m->values, a->precision, blocks, NULL);
    arena_request(&m->memory, &m->work, a->precision, a->rows, NULL);
    request_gather(&an);
    request_solves(&an);
    TRY(arena_commit(&m->memory, error));
    device_write(m->a->device, values, NULL, m->values);
    pool_drop(&m->host, values);
    return cantle_device_wait(m->a->device, error);
}
