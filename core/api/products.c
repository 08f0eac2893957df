/* A matrix's products with vectors and with dense blocks. */
#include "core/api/handles.h"
#include "core/base/error.h"

#include <inttypes.h>

static cantle_status check_operands(const cantle_matrix *a, const cantle_vector *x, const cantle_vector *y,
                                    int64_t columns, cantle_error *error)
{
    if (!a)
        return FAIL(error, CANTLE_BAD_INPUT, "the matrix is NULL");
    if (columns < 0 || columns > CSR_MAX_DIMENSION)
        return FAIL(error, CANTLE_BAD_INPUT, "a dense block has 0 to %d columns, not %" PRId64, CSR_MAX_DIMENSION,
                    columns);
    TRY(vector_check(x, "x", a->device, a->info.precision, a->info.cols * columns, error));
    TRY(vector_check(y, "y", a->device, a->info.precision, a->info.rows * columns, error));
    if (buffers_overlap(a->device, x->elements, y->elements))
        return FAIL(error, CANTLE_BAD_INPUT, "x and y overlap");
    return CANTLE_OK;
}

cantle_status cantle_spmv(double alpha, const cantle_matrix *a, const cantle_vector *x, double beta, cantle_vector *y,
                          cantle_error *error)
{
    TRY(check_operands(a, x, y, 1, error));
    matrix_multiply(a->device, &a->layout.product, alpha, x->elements, beta, y->elements);
    return CANTLE_OK;
}

void forget_dense_products(cantle_matrix *a)
{
    for (struct dense_product *next = NULL; a->dense_products; a->dense_products = next) {
        next = a->dense_products->next;
        spmm_release(&a->dense_products->plan);
        pool_drop(&a->host, a->dense_products);
    }
}

/* The matrix as CSR on the device, with its offsets in a->entries. */
static cantle_status find_plain_csr(cantle_matrix *a, const matrix **out, cantle_error *error)
{
    if (!a->entries.start)
        TRY(import_offsets_from_device(a->device, &a->borrowed, &a->host, &a->entries, error));
    bool sliced = a->layout.product.variant == SPMV_SLICED;
    *out = sliced ? &a->plain.product : &a->layout.product;
    if (!sliced || a->plain.memory.device)
        return CANTLE_OK;
    cantle_status status = layout_choose(a->device, &(matrix_source){.entries = &a->entries}, SPMV_SCALAR,
                                         a->info.precision, &a->plain, error);
    if (status != CANTLE_OK) {
        layout_release(&a->plain);
        a->plain = (chosen_layout){0};
    }
    return status;
}

static cantle_status add_dense_product(cantle_matrix *a, buffer x, buffer y, int64_t columns, cantle_error *error)
{
    if (a->device->recording)
        return FAIL(error, CANTLE_BAD_INPUT,
                    "the first product with %" PRId64 " columns waits for the device: run it once before the batch",
                    columns);
    const matrix *plain = NULL;
    TRY(find_plain_csr(a, &plain, error));
    struct dense_product *added = POOL_ZEROS(&a->host, struct dense_product, 1);
    if (!added)
        return OUT_OF_MEMORY(error, "a dense product");
    cantle_status status = spmm_prepare(a->device, plain, &a->entries, x, y, columns, &added->plan, error);
    if (status == CANTLE_OK) {
        added->next = a->dense_products;
        a->dense_products = added;
    } else {
        spmm_release(&added->plan);
        pool_drop(&a->host, added);
    }
    return status;
}

cantle_status cantle_spmm(double alpha, cantle_matrix *a, const cantle_vector *x, double beta, cantle_vector *y,
                          int64_t columns, cantle_error *error)
{
    TRY(check_operands(a, x, y, columns, error));
    if (columns <= 1)
        return columns ? cantle_spmv(alpha, a, x, beta, y, error) : CANTLE_OK;
    const struct dense_product *known = a->dense_products;
    while (known && known->plan.columns != columns)
        known = known->next;
    if (!known) {
        TRY(add_dense_product(a, x->elements, y->elements, columns, error));
        known = a->dense_products;
    }
    spmm_multiply(&known->plan, alpha, x->elements, beta, y->elements);
    return CANTLE_OK;
}
