#include "solver/lp/scale.h"

#include "core/base/bits.h"
#include "core/base/parallel.h"
#include "core/distributed/share.h"

#include <math.h>

/* Rounds end once few factors change by as much as this many bits. */
#define SETTLED_BITS 0.5
#define LARGEST_LOG 400
enum { MOST_ROUNDS = 20, FEW_SHARE = 16, SHARES = 64 };

enum { BIN_BITS = 11, BINS = 1 << BIN_BITS };
#define TYPICAL_QUANTILE 0.25
#define OUTLIER_BITS 24 /* above the typical */

/* The inverse of rough_log2, for logarithms that give a normal number. */
static double rough_exp2(double log)
{
    return value_of_bits((uint64_t)(int64_t)((log + EXPONENT_BIAS) * 0x1p52));
}

/* The logarithms are summed as integers. With no `across`, its logarithms are 0. */
static double mean_log(const csr *lines, int32_t line, const double *across)
{
    enum { DROPPED_BITS = 32 };
    int64_t own = 0, length = csr_length(lines, line);
    double others = 0;
    for (int64_t k = lines->start[line]; k < lines->start[line + 1]; k++) {
        own += (int64_t)(magnitude_bits(lines->value[k]) >> DROPPED_BITS);
        others += across ? across[lines->index[k]] : 0;
    }
    own -= length * (EXPONENT_BIAS << (FRACTION_BITS - DROPPED_BITS));
    return ((double)own / (1 << (FRACTION_BITS - DROPPED_BITS)) + others) / (double)max_int(length, 1);
}

/* Sets one side's logarithms from the other's, and counts those that have not settled. Before the first round all
 * stand for 0, and are not read. */
static int64_t balance_side(const lp_problem *lp, side_id side, const lp_point *all, bool first, int threads)
{
    const csr *lines = side_of_lp(lp, side).lines;
    const double *across =
        first && side == ROWS ? NULL : share_extend(lp->share, side, point_side(all, other_side(side)));
    double *logs = point_side(all, side);
    int64_t unsettled = 0;
#pragma omp parallel for reduction(+ : unsettled) schedule(dynamic) num_threads(threads_for(lp_size(lp), threads))
    for (int share = 0; share < SHARES; share++) {
        int32_t end = csr_share_start(lines, share + 1, SHARES);
        for (int32_t line = csr_share_start(lines, share, SHARES); line < end; line++) {
            double log = -mean_log(lines, line, across);
            unsettled += fabs(log - (first ? 0 : logs[line])) > SETTLED_BITS;
            logs[line] = log;
        }
    }
    return unsettled;
}

void scale_by_curvature(const csr *by_col, const csr *q, double *factor)
{
    double logs = 0, count = 0;
    for (int32_t col = 0; col < q->rows; col++)
        if (csr_length(q, col) && csr_length(by_col, col)) {
            logs += rough_log2(quadratic_entry(q, col, col)) / 2 + rough_log2(factor[col]);
            count++;
        }
    double root = exp2(logs / fmax(count, 1));
    for (int32_t col = 0; col < q->rows; col++)
        if (csr_length(q, col) && !csr_length(by_col, col))
            factor[col] = root / sqrt(quadratic_entry(q, col, col));
}

bool equilibrate(const lp_problem *lp, int threads, pool *owner, lp_scaling *out)
{
    cantle_group *group = share_group(lp->share);
    lp_point logs = {POOL_ARRAY(owner, double, lp->cols), POOL_ARRAY(owner, double, lp->rows)};
    if (!logs.x || !logs.y)
        return false;
    for (int round = 0; round < MOST_ROUNDS; round++) {
        int64_t unsettled = balance_side(lp, ROWS, &logs, round == 0, threads);
        unsettled += balance_side(lp, COLUMNS, &logs, round == 0, threads);
        if (group_sum(group, (double)(FEW_SHARE * unsettled - lp->rows - lp->cols)) <= 0)
            break;
    }
    for (side_id side = 0; side < SIDE_COUNT; side++) {
        double *factor = point_side(&logs, side);
        int32_t count = side_of_lp(lp, side).count;
#pragma omp parallel for num_threads(threads_for(count, threads))
        for (int32_t k = 0; k < count; k++)
            factor[k] = rough_exp2(clamp_to(factor[k], -LARGEST_LOG, LARGEST_LOG));
        out->factor[side] = factor;
    }
    scale_by_curvature(&lp->by_col, &lp->quadratic, logs.x);
    return true;
}

/* How many magnitudes have each exponent. Zeros and infinities fall into the two ends, which do not count. */
typedef struct {
    double count[BINS];
} histogram;

/* A line with no entries has no scale. Where Q has some, the x at which it balances the cost counts as a bound. */
static void count_side(const lp_problem *lp, side_id side, const double *factor, int threads, histogram *bounds,
                       histogram *costs)
{
    lp_side lines = side_of_lp(lp, side);
    int32_t of_bounds[BINS] = {0}, of_costs[BINS] = {0};
#pragma omp parallel for reduction(+ : of_bounds, of_costs) num_threads(threads_for_lines(lines.count, threads))
    for (int32_t k = 0; k < lines.count; k++) {
        bool curved = side == COLUMNS && is_curved(lp, k);
        if (!csr_length(lines.lines, k) && !curved)
            continue;
        double unit = side == ROWS ? factor[k] : 1 / factor[k];
        if (curved)
            of_bounds[biased_exponent(lines.cost[k] / quadratic_entry(&lp->quadratic, k, k) * unit)]++;
        if (isnormal(lines.lower[k]) && lines.lower[k] <= lines.upper[k]) /* or it may be a rounded zero */
            of_bounds[biased_exponent(lines.lower[k] * unit)]++;
        if (isnormal(lines.upper[k]) && lines.upper[k] != lines.lower[k])
            of_bounds[biased_exponent(lines.upper[k] * unit)]++;
        if (lines.cost && lines.cost[k] != 0)
            of_costs[biased_exponent(lines.cost[k] * factor[k])]++;
    }
    for (int bin = 1; bin < BINS - 1; bin++) {
        bounds->count[bin] += of_bounds[bin];
        costs->count[bin] += of_costs[bin];
    }
}

/* The bin that holds the item of that rank, which becomes its rank within the bin. */
static int find_rank(const histogram *h, double *rank)
{
    int bin = 0;
    for (; bin < BINS - 1 && *rank >= h->count[bin]; bin++)
        *rank -= h->count[bin];
    return bin;
}

static double total_count(const histogram *h)
{
    double total = 0;
    for (int bin = 0; bin < BINS; bin++)
        total += h->count[bin];
    return total;
}

static double bin_middle(int bin)
{
    return ldexp(sqrt(2), bin - EXPONENT_BIAS);
}

static magnitudes magnitudes_of(const lp_problem *lp, histogram h)
{
    group_join(share_group(lp->share), h.count, BINS, ALL_SUMS);
    double total = total_count(&h), squares = 0;
    if (total == 0)
        return (magnitudes){0, 0, 0};
    int least = find_rank(&h, &(double){0}), typical = find_rank(&h, &(double){TYPICAL_QUANTILE * (total - 1)});
    for (int bin = least; bin <= min_int(typical + (int)OUTLIER_BITS, BINS - 1); bin++)
        squares += ldexp(h.count[bin], 2 * (bin - typical));
    return (magnitudes){bin_middle(least), bin_middle(typical), sqrt(squares) * bin_middle(typical)};
}

/* Q's diagonal times a typical x counts as a cost. Returns the least that it gives with the least x. */
static double count_curvatures(const lp_problem *lp, const double *factor, magnitudes bounds, histogram *costs)
{
    double least = INFINITY;
    for (int32_t col = 0; col < lp->quadratic.rows; col++) {
        double curvature = quadratic_entry(&lp->quadratic, col, col) * factor[col] * factor[col];
        if (!isnormal(curvature * bounds.typical))
            continue;
        costs->count[biased_exponent(curvature * bounds.typical)]++;
        least = fmin(least, curvature * bounds.least);
    }
    return least;
}

lp_scale measure_scale(const lp_problem *lp, const lp_scaling *scaling, int threads)
{
    histogram bounds = {{0}}, costs = {{0}};
    count_side(lp, ROWS, scaling->factor[ROWS], threads, &bounds, &costs);
    lp_scale scale = {.row_bounds = magnitudes_of(lp, bounds)};
    count_side(lp, COLUMNS, scaling->factor[COLUMNS], threads, &bounds, &costs);
    scale.bounds = magnitudes_of(lp, bounds);
    double least = count_curvatures(lp, scaling->factor[COLUMNS], scale.bounds, &costs);
    scale.costs = magnitudes_of(lp, costs);
    scale.costs.least = fmin(scale.costs.least, least);
    return scale;
}

/* Counts the nonzero costs whose bits above `shift` begin with `prefix`, by the last BIN_BITS of those bits. */
static histogram count_costs(const lp_problem *lp, uint64_t prefix, int shift, int threads)
{
    histogram h = {{0}};
    double *count = h.count; /* whole numbers, so the order of their sum does not matter */
#pragma omp parallel for reduction(+ : count[:BINS]) num_threads(threads_for_lines(lp->cols, threads))
    for (int32_t j = 0; j < lp->cols; j++) {
        uint64_t bits = magnitude_bits(lp->cost[j]) >> shift;
        if (lp->cost[j] != 0 && bits >> BIN_BITS == prefix)
            count[bits % BINS]++;
    }
    group_join(share_group(lp->share), h.count, BINS, ALL_SUMS);
    return h;
}

double median_cost(const lp_problem *lp, int threads)
{
    histogram exponents = count_costs(lp, 0, FRACTION_BITS, threads);
    double rank = (total_count(&exponents) - 1) / 2;
    if (rank < 0)
        return 0;
    int exponent = find_rank(&exponents, &rank);
    histogram fractions = count_costs(lp, (uint64_t)exponent, FRACTION_BITS - BIN_BITS, threads);
    return ldexp(1 + (double)find_rank(&fractions, &rank) / BINS, exponent - EXPONENT_BIAS);
}
