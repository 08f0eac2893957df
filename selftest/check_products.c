/* Products and folds of one variant, on matrices of every awkward shape. */
#include "core/matrix/layouts.h"
#include "core/matrix/pruned.h"
#include "core/matrix/spmm.h"
#include "selftest/serial.h"
#include "selftest/suite.h"

#include <math.h>

/* The small ones come first. */
static const matrix_recipe recipes[] = {
    {"no rows", 0, 5, 0, 0, 0, 0, VALUES_RANDOM},
    {"no columns", 5, 0, 0, 0, 0, 0, VALUES_RANDOM},
    {"no entries", 300, 7, 0, 0, 0, 0, VALUES_RANDOM},
    {"one entry", 1, 1, 1, 1, 0, 0, VALUES_RANDOM},
    {"short and empty rows, all ones", 300, 200, 0, 3, 0, 0, VALUES_ONE},
    {"a few broad and split rows", 24, 70000, 0, 40, 6, 5000, VALUES_MOSTLY_FEW},
    {"even rows, few values", 3000, 900, 20, 24, 0, 0, VALUES_FEW},
    {"rows of every length", 700, 3000, 0, 700, 0, 0, VALUES_RANDOM},
    {"far columns", 20000, 200000, 0, 9, 16, 30000, VALUES_MOSTLY_FEW},
    {"enough rows to fill a GPU", 280000, 100000, 0, 5, 8, 5000, VALUES_MOSTLY_FEW},
    {"one row of a million", 3, 1000000, 0, 2, 1, 1000000, VALUES_RANDOM},
};
static const matrix_recipe diagonal_recipes[] = {
    {"diagonals of ones, with holes", 150, 140, 2, 5, 0, 0, VALUES_ONE},
    {"diagonals with holes", 3000, 3100, 4, 9, 0, 0, VALUES_RANDOM},
    {"many diagonals, few values", 70000, 70000, 31, 33, 0, 0, VALUES_FEW},
};
enum { SMALL_RECIPES = 6, SMALL_DIAGONAL_RECIPES = 1 };
enum { WIDTH_WITHOUT_TEAMS = 8 }; /* stands in for blocks too wide for them */

typedef struct {
    csr host;
    matrix a;
    double *x, *old_y, *expected, *sizes;
    buffer device_x, device_y;
} product_case;

typedef cantle_status (*product_check)(suite *s, product_case *c, cantle_error *error);

static cantle_status prepare_case(suite *s, const matrix_recipe *recipe, product_case *c, cantle_error *error)
{
    uint64_t state = 1;
    c->x = random_vector(&s->host, recipe->cols, -1, 1, &state);
    c->old_y = random_vector(&s->host, recipe->rows, -1, 1, &state);
    c->expected = POOL_ARRAY(&s->host, double, recipe->rows);
    c->sizes = POOL_ARRAY(&s->host, double, recipe->rows);
    TRY(make_vector(s, c->x, recipe->cols, &c->device_x, error));
    TRY(make_vector(s, NULL, recipe->rows, &c->device_y, error));
    TRY(matrix_request(&s->memory, &(matrix_source){.entries = &c->host}, s->format, &c->a, error));
    TRY(arena_commit(&s->memory, error));
    return matrix_finish(s->device, &c->a, c->device_x, error);
}

static cantle_status check_recipes(suite *s, const matrix_recipe *list, size_t count,
                                   csr (*make)(pool *, const matrix_recipe *, uint64_t), product_check check,
                                   cantle_error *error)
{
    cantle_status status = CANTLE_OK;
    for (size_t k = 0; k < count && status == CANTLE_OK; k++) {
        begin_case(s, list[k].name);
        product_case c = {.host = make(&s->host, &list[k], (uint64_t)list[k].rows)};
        status = prepare_case(s, &list[k], &c, error);
        if (status == CANTLE_OK)
            status = check(s, &c, error);
        matrix_release(s->device, &c.a);
    }
    return status;
}

static cantle_status check_each_matrix(suite *s, product_check check, cantle_error *error)
{
    size_t count = s->quick ? SMALL_RECIPES : sizeof recipes / sizeof *recipes;
    TRY(check_recipes(s, recipes, count, random_matrix, check, error));
    if (s->format.variant != SPMV_SLICED || !device_is_host(s->device))
        return CANTLE_OK; /* no other layout tells diagonals apart */
    count = s->quick ? SMALL_DIAGONAL_RECIPES : sizeof diagonal_recipes / sizeof *diagonal_recipes;
    return check_recipes(s, diagonal_recipes, count, random_diagonals, check, error);
}

static cantle_status multiply(suite *s, product_case *c, cantle_error *error)
{
    serial_fold(&c->host, FOLD_PRODUCT, c->x, c->expected, c->sizes);
    device_spmv(s->device, &c->a.stored, 1, c->device_x, 0, c->device_y); /* over NaN */
    TRY(compare(s, c->device_y, NULL, c->expected, c->sizes, error));

    device_write(s->device, c->old_y, NULL, c->device_y);
    device_spmv(s->device, &c->a.stored, -0.5, c->device_x, 2, c->device_y);
    for (int32_t row = 0; row < c->host.rows; row++)
        c->expected[row] = -0.5 * c->expected[row] + 2 * c->old_y[row];
    TRY(compare(s, c->device_y, NULL, c->expected, c->sizes, error));
    if (!c->host.cols)
        return CANTLE_OK;

    c->x[0] = c->x[c->host.cols / 2] = NAN; /* must reach only the rows that use them, and no padding */
    device_write(s->device, c->x, NULL, c->device_x);
    serial_fold(&c->host, FOLD_PRODUCT, c->x, c->expected, c->sizes);
    device_spmv(s->device, &c->a.stored, 1, c->device_x, 0, c->device_y);
    return compare(s, c->device_y, NULL, c->expected, c->sizes, error);
}

/* Keeps two lines in three, in runs of 1 and of 100, so that some slices are thinned and others go. */
static double *pruning_marks(suite *s, int32_t count)
{
    double *marks = POOL_ARRAY(&s->host, double, count);
    for (int32_t k = 0; k < count; k++)
        marks[k] = (k < count / 2 ? k : k / 100) % 3 != 1;
    return marks;
}

static cantle_status multiply_pruned(suite *s, product_case *c, cantle_error *error)
{
    const int32_t *order = order_for_slices(s->device, &c->host, &s->host);
    const double *kept_rows = pruning_marks(s, c->host.rows), *kept_columns = pruning_marks(s, c->host.cols);
    matrix whole;
    pruned_matrix pruned;
    buffer row_marks, column_marks, scratch, work;
    TRY(matrix_request(&s->memory, &(matrix_source){.entries = &c->host, .row_order = order}, s->format, &whole,
                       error));
    TRY(arena_commit(&s->memory, error));
    pruned_request(&s->memory, &whole.stored, &pruned);
    arena_request(&s->memory, &row_marks, CANTLE_FP32, c->host.rows, NULL);
    arena_request(&s->memory, &column_marks, CANTLE_FP32, c->host.cols, NULL);
    arena_request(&s->memory, &scratch, s->precision, MAX_TOTAL_GROUPS, NULL);
    arena_request(&s->memory, &work, s->precision, 1, NULL);
    TRY(arena_commit(&s->memory, error));
    device_write(s->device, kept_rows, order, row_marks);
    device_write(s->device, kept_columns, NULL, column_marks);
    queue_pruning(s->device, &whole.stored, row_marks, column_marks, &pruned, scratch, work);
    device_fill(s->device, c->device_y, 0); /* a dropped row gets 0 or nothing */
    device_spmv(s->device, &pruned.stored, 1, c->device_x, 0, c->device_y);

    for (int32_t col = 0; col < c->host.cols; col++)
        c->x[col] *= kept_columns[col];
    serial_fold(&c->host, FOLD_PRODUCT, c->x, c->expected, c->sizes);
    for (int32_t row = 0; row < c->host.rows; row++)
        c->expected[row] *= kept_rows[row];
    return compare(s, c->device_y, order, c->expected, c->sizes, error);
}

static cantle_status fold_rows(suite *s, product_case *c, cantle_error *error)
{
    for (int fold = FOLD_MAGNITUDE; fold <= FOLD_LOG; fold++) {
        serial_fold(&c->host, fold, c->x, c->expected, c->sizes);
        device_fold(s->device, &c->a.stored, fold, c->device_x, c->device_y);
        TRY(compare(s, c->device_y, NULL, c->expected, c->sizes, error));
    }
    return CANTLE_OK;
}

typedef struct {
    double *x, *old_y, *expected, *sizes;
} dense_case;

/* Column after column, each as a product with a vector. */
static void expect_block(const product_case *c, int64_t columns, const dense_case *d)
{
    for (int64_t column = 0; column < columns; column++) {
        for (int64_t col = 0; col < c->host.cols; col++)
            c->x[col] = d->x[col * columns + column];
        serial_fold(&c->host, FOLD_PRODUCT, c->x, c->expected, c->sizes);
        for (int64_t row = 0; row < c->host.rows; row++) {
            d->expected[row * columns + column] = c->expected[row];
            d->sizes[row * columns + column] = c->sizes[row];
        }
    }
}

static cantle_status multiply_block(suite *s, const product_case *c, int64_t columns, cantle_error *error)
{
    uint64_t state = 2;
    int64_t x_size = c->host.cols * columns, y_size = c->host.rows * columns;
    dense_case d = {random_vector(&s->host, x_size, -1, 1, &state), random_vector(&s->host, y_size, -1, 1, &state),
                    POOL_ARRAY(&s->host, double, y_size), POOL_ARRAY(&s->host, double, y_size)};
    buffer x, y;
    TRY(make_vector(s, d.x, x_size, &x, error));
    TRY(make_vector(s, NULL, y_size, &y, error));
    __attribute__((cleanup(spmm_release))) spmm_plan plan = {0};
    TRY(columns == WIDTH_WITHOUT_TEAMS && !c->a.stored.vendor_plan
            ? spmm_prepare_without_teams(s->device, &c->a, &c->host, columns, &plan, error)
            : spmm_prepare(s->device, &c->a, &c->host, x, y, columns, &plan, error));
    expect_block(c, columns, &d);
    spmm_multiply(&plan, 1, x, 0, y); /* over NaN */
    TRY(compare(s, y, NULL, d.expected, d.sizes, error));
    device_write(s->device, d.old_y, NULL, y);
    spmm_multiply(&plan, -0.5, x, 2, y);
    for (int64_t k = 0; k < y_size; k++)
        d.expected[k] = -0.5 * d.expected[k] + 2 * d.old_y[k];
    return compare(s, y, NULL, d.expected, d.sizes, error);
}

/* Widths with and without aligned packs, in one tile and in several. 95 takes every length of run on a CPU. */
static cantle_status multiply_blocks(suite *s, product_case *c, cantle_error *error)
{
    static const int64_t widths[] = {3, 4, WIDTH_WITHOUT_TEAMS, 12, 95, 132};
    enum { MOST_ELEMENTS = 1 << 22, MOST_QUICK_ELEMENTS = 1 << 12 };
    for (size_t k = 0; k < sizeof widths / sizeof *widths; k++) {
        if (k && widths[k] * (c->host.rows + c->host.cols) > (s->quick ? MOST_QUICK_ELEMENTS : MOST_ELEMENTS))
            break;
        TRY(multiply_block(s, c, widths[k], error));
    }
    return CANTLE_OK;
}

cantle_status check_spmm(suite *s, cantle_error *error)
{
    return check_each_matrix(s, multiply_blocks, error);
}

cantle_status check_spmv(suite *s, cantle_error *error)
{
    TRY(check_each_matrix(s, multiply, error));
    bool prunes = s->format.variant == SPMV_SLICED && !device_is_host(s->device);
    return prunes ? check_each_matrix(s, multiply_pruned, error) : CANTLE_OK;
}

cantle_status check_folds(suite *s, cantle_error *error)
{
    return check_each_matrix(s, fold_rows, error);
}
