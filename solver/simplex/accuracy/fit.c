/* Rounded data can keep a ray from being one: where more lines vanish along it than it takes to fix it, the basis
 * satisfies some exactly, and leaves their errors to the others, magnified. Least squares shares the errors out again.
 * It changes each entry by a share of itself, so zeros stay, and weighs each line by its own terms. */
#include "solver/simplex/accuracy/accuracy.h"

enum { MOST_ITERATIONS = 60 };

/* For conjugate gradients on the normal equations. The first three are over lines, and the rest over entries. */
typedef struct {
    const csr *lines;
    double *ray;
    double *weight, *residual, *image;
    double *change, *direction, *gradient;
} ray_fit;

/* Returns the largest residual. */
static double measure(const ray_fit *f, const double *line_value)
{
    double largest = 0;
    for (int32_t line = 0; line < f->lines->rows; line++) {
        double terms = 0, residual = precise_residual(f->lines, line, 0, f->ray, &terms);
        f->weight[line] = line_value[line] == 0 && terms > 0 ? 1 / terms : 0;
        f->residual[line] = f->weight[line] * residual;
        largest = larger(fabs(f->residual[line]), largest);
    }
    return largest;
}

/* Returns its squared norm. */
static double find_gradient(const ray_fit *f)
{
    const csr *a = f->lines;
    double squares = 0;
    memset(f->gradient, 0, (size_t)a->cols * sizeof *f->gradient);
    for (int32_t line = 0; line < a->rows; line++)
        for (int64_t k = a->start[line]; f->weight[line] != 0 && k < a->start[line + 1]; k++)
            f->gradient[a->index[k]] += a->value[k] * f->ray[a->index[k]] * f->weight[line] * f->residual[line];
    for (int32_t k = 0; k < a->cols; k++)
        squares += f->gradient[k] * f->gradient[k];
    return squares;
}

/* Returns the largest residual. */
static double descend(const ray_fit *f, double squares, double last_squares)
{
    const csr *a = f->lines;
    double curvature = 0, largest = 0;
    for (int32_t k = 0; k < a->cols; k++)
        f->direction[k] = f->ray[k] * f->gradient[k] + squares / last_squares * f->direction[k];
    for (int32_t line = 0; line < a->rows; line++) {
        f->image[line] = f->weight[line] == 0 ? 0 : f->weight[line] * csr_row_product(a, line, f->direction);
        curvature += f->image[line] * f->image[line];
    }
    if (!(curvature > 0))
        return 0;
    for (int32_t k = 0; k < a->cols; k++)
        f->change[k] += squares / curvature * f->direction[k];
    for (int32_t line = 0; line < a->rows; line++) {
        f->residual[line] -= squares / curvature * f->image[line];
        largest = larger(fabs(f->residual[line]), largest);
    }
    return largest;
}

static bool adjust(double *number, double change)
{
    bool is_slight = fabs(change) <= fabs(*number) / 2;
    *number += change;
    return is_slight;
}

static bool fit(simplex *s, const ray_fit *f, double sign, double *line_value)
{
    int64_t pass_work = 3 * csr_nnz(f->lines) + 6 * (int64_t)s->variables;
    double largest = measure(f, line_value), last_squares = INFINITY;
    s->meter.work += pass_work;
    if (largest <= ROUNDING)
        return true;
    for (int k = 0; k < MOST_ITERATIONS && largest > ROUNDING / 4; k++) {
        double squares = find_gradient(f);
        largest = descend(f, squares, last_squares);
        last_squares = squares;
        s->meter.work += pass_work;
    }
    bool keeps_signs = true;
    for (int32_t k = 0; k < f->lines->cols; k++)
        keeps_signs &= adjust(&f->ray[k], f->change[k]);
    for (int32_t line = 0; line < f->lines->rows; line++)
        if (line_value[line] != 0)
            keeps_signs &= adjust(&line_value[line], sign * csr_row_product(f->lines, line, f->change));
    return keeps_signs && measure(f, line_value) <= ROUNDING;
}

bool fit_ray(simplex *s, csr lines, double sign, double *line_value, double *ray)
{
    SCRATCH_POOL(memory);
    ray_fit f = {&lines,
                 ray,
                 POOL_ARRAY(&memory, double, lines.rows),
                 POOL_ARRAY(&memory, double, lines.rows),
                 POOL_ARRAY(&memory, double, lines.rows),
                 POOL_ZEROS(&memory, double, lines.cols),
                 POOL_ZEROS(&memory, double, lines.cols),
                 POOL_ARRAY(&memory, double, lines.cols)};
    return memory.failed ? halt_for(&s->meter, HALTED_BY_MEMORY) : fit(s, &f, sign, line_value);
}
