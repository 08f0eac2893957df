/* Curtis and Reid's scaling, which brings the entries' logarithms nearest to 0 and so undoes any choice of units, and
 * then makes each row's largest entry 1. */
#include "solver/simplex/load.h"

#include "core/base/bits.h"

enum { MOST_ITERATIONS = 30, LARGEST_EXPONENT = 200 };

/* The iteration ends when the mean square of what the rows' exponents still want to move by is less. */
#define SETTLED 0.01
/* A matrix whose entries all lie within this factor of 1 is left as it is. */
#define WELL_SCALED 8

static double nearest_power(double exponent)
{
    double biased = clamp_to(exponent, -LARGEST_EXPONENT, LARGEST_EXPONENT) + (EXPONENT_BIAS + 0.5);
    return power_of_two((int)biased - EXPONENT_BIAS);
}

static double sum_over(const csr *a, int32_t line, const double *x)
{
    double sum = 0;
    for (int64_t k = a->start[line]; k < a->start[line + 1]; k++)
        sum += x[a->index[k]];
    return sum;
}

static double sum_of_logs(const csr *a, int32_t line)
{
    double sum = 0;
    for (int64_t k = a->start[line]; k < a->start[line + 1]; k++)
        sum += rough_log2(a->value[k]);
    return sum;
}

static double mean(const csr *a, int32_t line, double sum)
{
    return csr_length(a, line) ? sum / (double)csr_length(a, line) : 0;
}

/* The least-squares problem for the rows' exponents, with the columns' eliminated. */
typedef struct {
    const lp_problem *lp;
    double *exponent, *residual, *direction, *product; /* over rows */
    double *over_columns;
} normal_equations;

static double start_iteration(const normal_equations *q)
{
    const csr *rows = &q->lp->by_row, *columns = &q->lp->by_col;
    double squares = 0;
    for (int32_t j = 0; j < columns->rows; j++)
        q->over_columns[j] = mean(columns, j, sum_of_logs(columns, j));
    for (int32_t i = 0; i < rows->rows; i++) {
        q->exponent[i] = 0;
        q->residual[i] = sum_over(rows, i, q->over_columns) - sum_of_logs(rows, i);
        q->direction[i] = mean(rows, i, q->residual[i]);
        squares += q->residual[i] * q->direction[i];
    }
    return squares;
}

/* One step of conjugate gradients, with the rows' lengths as the preconditioner. */
static double iterate(const normal_equations *q, double squares)
{
    const csr *rows = &q->lp->by_row, *columns = &q->lp->by_col;
    double curvature = 0, next_squares = 0;
    for (int32_t j = 0; j < columns->rows; j++)
        q->over_columns[j] = mean(columns, j, sum_over(columns, j, q->direction));
    for (int32_t i = 0; i < rows->rows; i++) {
        q->product[i] = (double)csr_length(rows, i) * q->direction[i] - sum_over(rows, i, q->over_columns);
        curvature += q->direction[i] * q->product[i];
    }
    if (!(curvature > 1e-9 * squares))
        return 0;
    for (int32_t i = 0; i < rows->rows; i++) {
        q->exponent[i] += squares / curvature * q->direction[i];
        q->residual[i] -= squares / curvature * q->product[i];
        next_squares += q->residual[i] * mean(rows, i, q->residual[i]);
    }
    for (int32_t i = 0; i < rows->rows; i++)
        q->direction[i] = mean(rows, i, q->residual[i]) + next_squares / squares * q->direction[i];
    return next_squares;
}

static void fit_row_exponents(simplex *s, const normal_equations *q)
{
    int64_t entries = csr_nnz(&q->lp->by_row), pass_work = 2 * entries + 6 * (int64_t)s->variables;
    double squares = start_iteration(q);
    s->meter.work += 2 * pass_work;
    for (int k = 0; k < MOST_ITERATIONS && squares > SETTLED * s->rows; k++) {
        squares = iterate(q, squares);
        s->meter.work += pass_work;
    }
}

/* The exponent that makes a line's largest entry 1. */
static double equilibrating_exponent(const csr *a, int32_t line, const double *crossing)
{
    double largest = -INFINITY;
    for (int64_t k = a->start[line]; k < a->start[line + 1]; k++)
        largest = larger(rough_log2(a->value[k]) + crossing[a->index[k]], largest);
    return csr_length(a, line) ? -largest : 0;
}

static bool is_well_scaled(const csr *a)
{
    for (int64_t k = 0; k < csr_nnz(a); k++)
        if (fabs(a->value[k]) > WELL_SCALED || fabs(a->value[k]) < 1.0 / WELL_SCALED)
            return false;
    return true;
}

void choose_scales(simplex *s, const lp_problem *lp)
{
    s->meter.work += csr_nnz(&lp->by_col) + s->variables;
    for (int32_t j = 0; j < s->variables; j++)
        s->scale[j] = 1;
    if (is_well_scaled(&lp->by_col))
        return;
    double *of_column = s->scale, *of_row = s->scale + s->cols;
    fit_row_exponents(s, &(normal_equations){lp, of_row, s->y, s->suppressed, s->ceiling, of_column});
    for (int32_t j = 0; j < s->cols; j++)
        of_column[j] = -mean(&lp->by_col, j, sum_of_logs(&lp->by_col, j) + sum_over(&lp->by_col, j, of_row));
    for (int32_t i = 0; i < s->rows; i++)
        of_row[i] = equilibrating_exponent(&lp->by_row, i, of_column);
    for (int32_t j = 0; j < s->variables; j++)
        s->scale[j] = nearest_power(j < s->cols ? s->scale[j] : -s->scale[j]);
    s->meter.work += 4 * csr_nnz(&lp->by_col) + 8 * (int64_t)s->variables;
}
