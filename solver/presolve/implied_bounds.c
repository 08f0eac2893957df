/* Bounds that a row puts on its columns. Such a bound absorbs dual residual that the original LP cannot, so a column
 * gets one only where that makes another row redundant: rows first offer bounds, and then the useful offers are taken.
 */
#include "core/base/parallel.h"
#include "solver/presolve/activity.h"
#include "solver/presolve/reductions.h"
#include "solver/presolve/screen.h"
#include "solver/presolve/steps.h"

#include "core/base/bits.h"

#include <float.h>
#include <stdatomic.h>
#include <string.h>

#define FARTHEST_BOUND 1e30 /* offers are floats */
#define SIGN_BIT 0x80000000U

/* Undoing each bound reads the row that it came from. */
enum { LONGEST_SOURCE = 256 };
/* A probe looks at so many of a row's columns, and at so many rows of each. */
enum { PROBED_TERMS = 16, PROBED_SOURCES = 8, LEAST_HITS = 2 };

typedef struct {
    int32_t row, row_version;
    entry column;
    interval inherited;
} implied_bound;

/* A reduced cost that rests on the bound becomes a multiplier of the row. That presses the row's other columns against
 * the bounds from which this one came, so the dual objective does not fall. */
static void undo_dual(const void *step, const recovery *to)
{
    const implied_bound *s = step;
    if (!rests_on(to->r[s->column.index], s->inherited))
        return;
    double moved = to->r[s->column.index] / s->column.value;
    line entries = line_version(&to->w->rows, s->row, s->row_version);
    for (int32_t k = 0; k < entries.length; k++)
        to->r[entries.index[k]] -= moved * entries.value[k];
    to->r[s->column.index] = 0;
    to->y[s->row] += moved;
}

static const step_type IMPLIED_BOUND = {sizeof(implied_bound), .undo_dual = undo_dual};

void imply_bounds(workspace *w, int32_t row, entry column, interval limits)
{
    interval inherited = narrow_column(w, row, column, limits);
    if (contains(inherited, WHOLE_LINE))
        return;
    record_step(w, &IMPLIED_BOUND, &(implied_bound){row, version_of(&w->rows, row), column, inherited});
    bitset_add(w->cols.altered, column.index);
}

/* Orders offers by how tight their bound is in fp32, then by row. Never 0. */
static uint64_t encode_offer(double inward, int32_t row)
{
    uint32_t bits = float_bits((float)inward);
    return (uint64_t)(bits & SIGN_BIT ? ~bits : bits | SIGN_BIT) << 32 | (uint32_t)row;
}

static double offered_inward(uint64_t offer)
{
    uint32_t key = (uint32_t)(offer >> 32), bits = key & SIGN_BIT ? key ^ SIGN_BIT : ~key;
    float rounded = 0;
    memcpy(&rounded, &bits, sizeof bits);
    return rounded;
}

/* The best offer for one end of a column's range. Offers hold lower bounds as they are and upper bounds negated. */
static _Atomic uint64_t *best_offer(const workspace *w, int32_t col, bool upper)
{
    return (_Atomic uint64_t *)w->scratch.data + 2 * (int64_t)col + upper;
}

static bool make_offer(const workspace *w, int32_t row, int32_t col, bool upper, double inward, double present)
{
    if (!(fabs(inward) < FARTHEST_BOUND && inward > present))
        return false;
    _Atomic uint64_t *best = best_offer(w, col, upper);
    uint64_t offer = encode_offer(inward, row), held = atomic_load_explicit(best, memory_order_relaxed);
    while (held < offer && !atomic_compare_exchange_weak(best, &held, offer)) {
    }
    return true;
}

static int offer_bounds(const workspace *w, int32_t row)
{
    if (w->rows.count[row] > LONGEST_SOURCE)
        return false;
    line entries = line_of(&w->rows, row);
    activity a = activity_of(w, entries);
    interval bounds = bounds_of(&w->rows, row);
    if ((a.least.infinite_terms > 1 || isinf(bounds.upper)) && (a.most.infinite_terms > 1 || isinf(bounds.lower)))
        return false;
    bool offered = false;
    FOR_LIVE (k, entries, &w->cols) {
        interval term = term_range(w, entries, k), room = room_for_term(a, bounds, term);
        if (contains(room, term))
            continue;
        int32_t col = entries.index[k];
        interval own = bounds_of(&w->cols, col), implied = interval_over(room, entries.value[k]);
        offered |= make_offer(w, row, col, false, implied.lower, own.lower);
        offered |= make_offer(w, row, col, true, -implied.upper, -own.upper);
    }
    return offered;
}

/* The row from which a column has its best offer, or -1. */
static int32_t source_of(const workspace *w, int32_t col, bool upper)
{
    uint64_t offer = atomic_load_explicit(best_offer(w, col, upper), memory_order_relaxed);
    return offer ? (int32_t)(uint32_t)offer : -1;
}

/* Whether `sign` times the row would stay within `limit`, under the offers of other rows. */
static bool stays_within(const workspace *w, int32_t row, double sign, double limit)
{
    line entries = line_of(&w->rows, row);
    double most = 0, size = 0;
    for (int32_t k = 0; k < entries.length && limit < INFINITY; k++) {
        int32_t col = entries.index[k];
        bool upper = sign * entries.value[k] > 0;
        uint64_t offer = atomic_load_explicit(best_offer(w, col, upper), memory_order_relaxed);
        double inward = upper ? -bounds_of(&w->cols, col).upper : bounds_of(&w->cols, col).lower;
        if (offer && (int32_t)(uint32_t)offer != row)
            inward = offered_inward(offer);
        if (isinf(inward))
            return false;
        most -= fabs(entries.value[k]) * inward;
        size += fabs(entries.value[k] * inward);
    }
    return most - FLT_EPSILON * size <= limit;
}

static int would_be_redundant(const workspace *w, int32_t row)
{
    interval bounds = bounds_of(&w->rows, row);
    return !is_point(bounds) && stays_within(w, row, 1, bounds.upper) && stays_within(w, row, -1, -bounds.lower);
}

/* Holds the columns whose offers make a row redundant, with the ends as their verdict, and the rows that made them. */
static void accept_offers(workspace *w, int32_t row)
{
    interval bounds = bounds_of(&w->rows, row);
    line entries = line_of(&w->rows, row);
    FOR_LIVE (k, entries, &w->cols)
        for (int upper = 0; upper < 2; upper++) {
            int32_t col = entries.index[k], source = source_of(w, col, upper);
            if (source < 0 || source == row || isinf(upper == (entries.value[k] > 0) ? bounds.upper : bounds.lower))
                continue;
            w->cols.verdict[col] = (uint8_t)((bitset_has(w->cols.held, col) ? w->cols.verdict[col] : 0) | 1 << upper);
            bitset_add(w->cols.held, col);
            bitset_add(w->rows.held, source);
        }
}

static void deliver_bounds(workspace *w, int32_t row)
{
    line entries = line_of(&w->rows, row);
    activity a = activity_of(w, entries);
    for (int32_t k = 0; k < entries.length; k++) {
        int32_t col = entries.index[k];
        if (!bitset_has(w->cols.held, col))
            continue;
        interval room = room_for_term(a, bounds_of(&w->rows, row), term_range(w, entries, k));
        interval implied = interval_over(room, entries.value[k]);
        if (!(w->cols.verdict[col] & 1) || source_of(w, col, false) != row)
            implied.lower = -INFINITY;
        if (!(w->cols.verdict[col] & 2) || source_of(w, col, true) != row)
            implied.upper = INFINITY;
        imply_bounds(w, row, (entry){col, entries.value[k]}, implied);
    }
}

/* The column's bounds under a few of its rows, other than `skipped`. */
static interval probe_bounds(const workspace *w, int32_t col, int32_t skipped, int64_t *budget)
{
    interval bounds = bounds_of(&w->cols, col);
    line sources = line_of(&w->cols, col);
    for (int64_t k = 0; k < sources.length; k += divide_up(sources.length, PROBED_SOURCES)) {
        int32_t row = sources.index[k];
        --*budget;
        if (row == skipped || !is_live(&w->rows, row) || w->rows.count[row] > LONGEST_SOURCE)
            continue;
        line entries = line_of(&w->rows, row);
        interval term = interval_times(bounds_of(&w->cols, col), sources.value[k]);
        interval room = room_for_term(activity_of(w, entries), bounds_of(&w->rows, row), term);
        interval implied = interval_over(room, sources.value[k]);
        bounds = (interval){greater(implied.lower, bounds.lower), lesser(implied.upper, bounds.upper)};
        *budget -= entries.length;
    }
    return bounds;
}

/* Scales up the range of a few of the row's terms, if it has many. */
static bool probe_row(const workspace *w, const void *context, int32_t row, int64_t budget)
{
    interval bounds = bounds_of(&w->rows, row), range = {0, 0};
    if (is_point(bounds))
        return false;
    line entries = line_of(&w->rows, row);
    int32_t stride = (int32_t)divide_up(entries.length, PROBED_TERMS), probed = 0;
    for (int64_t k = 0; k < entries.length && budget > 0; k += stride, probed++)
        if (is_live(&w->cols, entries.index[k])) {
            interval own = probe_bounds(w, entries.index[k], row, &budget);
            range = interval_plus(range, interval_times(own, entries.value[k]));
            if ((isinf(range.lower) && isfinite(bounds.lower)) || (isinf(range.upper) && isfinite(bounds.upper)))
                return false;
        }
    range = interval_times(range, (double)entries.length / probed);
    return !exceeds(range.upper, bounds.upper, shift_of(w, row)) &&
           !exceeds(-range.lower, -bounds.lower, shift_of(w, row));
}

static bool clear_offers(workspace *w)
{
    int64_t count = 2 * (int64_t)w->cols.size;
    _Atomic uint64_t *offers = take_scratch(w, count * (int64_t)sizeof *offers);
    if (!offers)
        return false;
#pragma omp parallel for num_threads(threads_for(count, w->threads))
    for (int64_t k = 0; k < count; k++)
        atomic_init(&offers[k], 0);
    return true;
}

void adopt_useful_bounds(workspace *w)
{
    if (w->cols.live == 0 || !is_promising(w, &w->rows, probe_row, NULL, LEAST_HITS) || !clear_offers(w))
        return;
    bool offered = screen(w, &w->rows, PASS_IMPLYING, offer_bounds) > 0;
    bitset_clear(w->rows.found);
    if (offered)
        screen(w, &w->rows, PASS_IMPLIED, would_be_redundant);
    DRAIN (row, w->rows.found)
        accept_offers(w, row);
    DRAIN (row, w->rows.held)
        deliver_bounds(w, row);
    bitset_clear(w->cols.held);
}
