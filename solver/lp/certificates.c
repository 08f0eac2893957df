/* Rays that prove what they claim.
 *
 * The matrix times a ray must have certain signs. Each entry of that product is held against the sum of its own terms'
 * magnitudes, and may miss only by rounding. So the ray is exact for a matrix that differs from the LP's by rounding,
 * in any units. An iteration's ray is rougher: its noise is dropped, and the rest is projected onto the lines that it
 * should leave at zero. */
#include "solver/lp/termination.h"

#include "core/distributed/share.h"

#include <math.h>

/* The least gain over the sum of its terms: rounding must not be able to explain it. */
#define GAIN_MARGIN 1e-11

/* Shares of the largest equilibrated entry under which an entry is taken for noise. They are tried in turn. */
static const double noise_levels[] = {1e-12, 1e-8, 1e-5, 1e-3};
enum { NOISE_LEVELS = sizeof noise_levels / sizeof *noise_levels, PROJECTIONS = 8 };

/* A line that the rough ray leaves this near zero, beside its terms, is meant to be zero. */
#define NEARLY_ZERO 1e-7
/* An entry that a projection shrinks to this share was noise. */
#define VANISHED 1e-5
/* What a projection asks of its squared residual. */
#define PROJECTION_GAIN 1e-18

typedef struct {
    const lp_problem *lp;
    side_id side;
    lp_side own, across; /* the ray's lines, and those of its product */
    double *ray;
    int64_t steps_left;
    /* Over the product's lines. */
    double *weight; /* one over its terms if the line must be zero, and else 0 */
    double *residual, *image;
    /* Over the ray's. */
    double *change, *direction, *gradient;
} certificate;

static double rounding_of(int64_t terms)
{
    return 1e-15 * (10 + sqrt((double)terms));
}

static double total(const certificate *c, double own)
{
    return group_sum(share_group(c->lp->share), own);
}

/* The bound that a multiplier of this sign leans on, or that a move of this sign would meet. */
static double bound_ahead(const certificate *c, const lp_side *lines, int32_t k, double value)
{
    return (value > 0) == (c->side == ROWS) ? lines->lower[k] : lines->upper[k];
}

static bool sign_is_allowed(const certificate *c, const lp_side *lines, int32_t k, double value)
{
    return (bool)isinf(bound_ahead(c, lines, k, value)) == (c->side == COLUMNS);
}

enum { GAIN, GAIN_TERMS, VIOLATIONS, FINDINGS };

static void measure_entries(const certificate *c, double found[FINDINGS])
{
    for (int32_t k = 0; k < c->own.count; k++) {
        if (!sign_is_allowed(c, &c->own, k, c->ray[k]))
            c->ray[k] = 0;
        if (c->ray[k] == 0)
            continue;
        double term = c->ray[k] * (c->side == ROWS ? bound_ahead(c, &c->own, k, c->ray[k]) : -c->own.cost[k]);
        found[GAIN] += term;
        found[GAIN_TERMS] += fabs(term);
    }
}

/* Also marks the lines that must be zero, for good, and leaves their residuals. */
static void measure_product(const certificate *c, double found[FINDINGS])
{
    const csr *a = c->across.lines;
    const double *ray = share_extend(c->lp->share, other_side(c->side), c->ray);
    for (int32_t line = 0; line < c->across.count; line++) {
        double terms = 0, product = csr_product_and_terms(a, line, ray, &terms);
        double value = c->side == ROWS ? -product : product;
        bool allowed = sign_is_allowed(c, &c->across, line, value);
        bool is_free = sign_is_allowed(c, &c->across, line, -value) && allowed && c->side == COLUMNS;
        bool must_vanish = !is_free && (c->weight[line] > 0 || !allowed || fabs(value) <= NEARLY_ZERO * terms);
        c->weight[line] = must_vanish && terms > 0 ? 1 / terms : 0;
        c->residual[line] = -product * c->weight[line];
        if (fabs(value) <= rounding_of(csr_length(a, line)) * terms)
            continue;
        found[VIOLATIONS] += !allowed;
        if (allowed && c->side == ROWS) {
            double bound = bound_ahead(c, &c->across, line, value);
            found[GAIN] += value * bound;
            found[GAIN_TERMS] += terms * fabs(bound);
        }
    }
}

static bool proves(const certificate *c)
{
    double found[FINDINGS] = {0};
    measure_entries(c, found);
    measure_product(c, found);
    group_join(share_group(c->lp->share), found, FINDINGS, ALL_SUMS);
    return found[VIOLATIONS] == 0 && found[GAIN] > GAIN_MARGIN * found[GAIN_TERMS];
}

/* out = diag(left) M diag(right) in, for the matrix M whose lines are those of `side`. Returns its squared norm. `in`
 * is scaled in `room`, which may be `in` itself. */
static double scaled_product(const certificate *c, side_id side, const double *left, const double *right,
                             const double *in, double *room, double *out)
{
    lp_side lines = side_of_lp(c->lp, side);
    for (int32_t k = 0, count = side_of_lp(c->lp, other_side(side)).count; k < count; k++)
        room[k] = right[k] * in[k];
    const double *extended = share_extend(c->lp->share, side, room);
    double squares = 0;
    for (int32_t k = 0; k < lines.count; k++) {
        out[k] = left[k] != 0 ? left[k] * csr_row_product(lines.lines, k, extended) : 0;
        squares += out[k] * out[k];
    }
    return total(c, squares);
}

static void add_multiple(double *to, double keep, double factor, const double *from, int32_t count)
{
    for (int32_t k = 0; k < count; k++)
        to[k] = keep * to[k] + factor * from[k];
}

/* Finds the least relative changes of the ray's entries that zero the marked lines, by conjugate gradients on the
 * normal equations. */
static void project(certificate *c)
{
    int32_t count = c->own.count;
    memset(c->change, 0, (size_t)count * sizeof *c->change);
    memset(c->direction, 0, (size_t)count * sizeof *c->direction);
    for (double first = 0, last = INFINITY; c->steps_left > 0; c->steps_left--) {
        double slope = scaled_product(c, c->side, c->ray, c->weight, c->residual, c->image, c->gradient);
        first = isinf(last) ? slope : first;
        if (!(slope > PROJECTION_GAIN * first))
            break;
        add_multiple(c->direction, slope / last, 1, c->gradient, count);
        double curvature =
            scaled_product(c, other_side(c->side), c->weight, c->ray, c->direction, c->gradient, c->image);
        if (!(curvature > 0))
            break;
        add_multiple(c->change, 1, slope / curvature, c->direction, count);
        add_multiple(c->residual, 1, -slope / curvature, c->image, c->across.count);
        last = slope;
    }
    for (int32_t k = 0; k < count; k++)
        c->ray[k] = fabs(1 + c->change[k]) > VANISHED ? c->ray[k] + c->ray[k] * c->change[k] : 0;
}

static double largest_entry(const certificate *c, const double *ray, const double *factor)
{
    double largest = 0;
    for (int32_t k = 0; k < c->own.count; k++)
        largest = fmax(largest, fabs(ray[k]) / (factor ? factor[k] : 1));
    return group_maximum(share_group(c->lp->share), largest);
}

/* Takes the entries of `rough` that reach this share of the largest, scaled by a power of two, which rounds nothing. */
static void take_entries(const certificate *c, const double *rough, const double *factor, double level)
{
    double least = level * largest_entry(c, rough, factor), largest = largest_entry(c, rough, NULL);
    int exponent = isnormal(largest) ? ilogb(largest) : 0;
    for (int32_t k = 0; k < c->own.count; k++)
        c->ray[k] = fabs(rough[k]) >= least * factor[k] ? ldexp(rough[k], -exponent) : 0;
    memset(c->weight, 0, (size_t)c->across.count * sizeof *c->weight);
}

static bool cleans_up(certificate *c)
{
    for (int round = 0; !proves(c); round++) {
        if (round == PROJECTIONS || c->steps_left <= 0)
            return false;
        project(c);
        c->steps_left--;
    }
    return true;
}

static const double *padded_with_zeros(const double *values, int32_t count, int32_t size, pool *owner)
{
    double *padded = POOL_ZEROS(owner, double, size);
    return padded ? memcpy(padded, values, (size_t)count * sizeof *values) : NULL;
}

/* The LP with the further rows Qx = 0, which has the same primal rays as the QP. False when memory ran out. */
static bool straighten(const lp_problem *qp, pool *owner, lp_problem *out)
{
    const csr *a = &qp->by_row, *q = &qp->quadratic;
    int64_t rows = (int64_t)qp->rows + qp->cols, nnz = csr_nnz(a);
    csr stacked;
    if (rows > CSR_MAX_DIMENSION || !csr_allocate(owner, (int32_t)rows, qp->cols, nnz + csr_nnz(q), &stacked))
        return false;
    for (int32_t row = 0; row <= rows; row++)
        stacked.start[row] = row < qp->rows ? a->start[row] : nnz + q->start[row - qp->rows];
    for (int64_t k = 0; k < csr_nnz(&stacked); k++) {
        stacked.index[k] = k < nnz ? a->index[k] : q->index[k - nnz];
        stacked.value[k] = k < nnz ? a->value[k] : q->value[k - nnz];
    }
    *out = *qp;
    out->rows = stacked.rows, out->by_row = stacked, out->quadratic = (csr){0};
    out->row_lower = padded_with_zeros(qp->row_lower, qp->rows, out->rows, owner);
    out->row_upper = padded_with_zeros(qp->row_upper, qp->rows, out->rows, owner);
    return csr_transpose(&stacked, 1, owner, &out->by_col, NULL) == CANTLE_OK && !owner->failed;
}

bool prove_ray(const lp_problem *lp, const lp_scaling *scaling, side_id side, int64_t *steps, double *ray,
               pool *scratch)
{
    lp_problem straight;
    if (side == COLUMNS && is_quadratic(lp)) {
        if (!straighten(lp, scratch, &straight))
            return false;
        for (int32_t col = 0; col < lp->cols; col++)
            ray[col] = csr_length(&lp->quadratic, col) == 1 ? 0 : ray[col];
        lp = &straight;
    }
    certificate c = {lp, side, side_of_lp(lp, side), side_of_lp(lp, other_side(side)), .ray = ray};
    const double *rough = pool_copy(scratch, ray, c.own.count, sizeof *ray);
    c.weight = POOL_ARRAY(scratch, double, 3 * (int64_t)c.across.count);
    c.change = POOL_ARRAY(scratch, double, 3 * (int64_t)c.own.count);
    if (scratch->failed)
        return false;
    c.residual = c.weight + c.across.count, c.image = c.residual + c.across.count;
    c.direction = c.change + c.own.count, c.gradient = c.direction + c.own.count;
    take_entries(&c, rough, scaling->factor[side], 0);
    bool proven = proves(&c);
    int64_t share = *steps / NOISE_LEVELS;
    *steps = 1;
    for (int level = 0; level < NOISE_LEVELS && !proven; level++) {
        take_entries(&c, rough, scaling->factor[side], noise_levels[level]);
        c.steps_left = share;
        proven = cleans_up(&c);
        *steps += share - c.steps_left + 1;
    }
    return proven;
}
