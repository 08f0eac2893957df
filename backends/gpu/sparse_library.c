/* The vendor's variant: cuSPARSE or hipSPARSE, loaded on first use because loading is slow. runtime.h defines
 * SPARSE(name) and SPARSE_CONSTANT(name). */
#include "backends/gpu/stream_queue.h"

#include <dlfcn.h>
#include <stdlib.h>

#define SPARSE_FUNCTIONS(X) \
    X(Create) \
    X(Destroy) \
    X(SetStream) \
    X(CreateCsr) \
    X(DestroySpMat) \
    X(CreateDnVec) \
    X(DnVecSetValues) \
    X(DestroyDnVec) \
    X(SpMV_bufferSize) \
    X(SpMV_preprocess) \
    X(SpMV)

#define DECLARE_FUNCTION(name) __typeof__(SPARSE(name)) *name; /* NOLINT(bugprone-macro-parentheses) */
typedef struct sparse_library {
    SPARSE(Handle_t) handle;
    SPARSE_FUNCTIONS(DECLARE_FUNCTION)
} sparse_library;

typedef struct {
    SPARSE(SpMatDescr_t) matrix;
    SPARSE(DnVecDescr_t) x, y;
    sparse_data_type type;
    SPARSE(SpMVAlg_t) algorithm;
    void *workspace;
} sparse_plan;

#define NOT_TRANSPOSED SPARSE_CONSTANT(OPERATION_NON_TRANSPOSE)

static cantle_status sparse_status(SPARSE(Status_t) code, const char *action, cantle_error *error)
{
    if (code == SPARSE_CONSTANT(STATUS_SUCCESS))
        return CANTLE_OK;
    cantle_status status = code == SPARSE_CONSTANT(STATUS_ALLOC_FAILED) ? CANTLE_NO_MEMORY : CANTLE_DEVICE_ERROR;
    return FAIL(error, status, SPARSE_LIBRARY " failed to %s, with status %d", action, (int)code);
}

void sparse_library_close(sparse_library *library)
{
    if (library && library->handle)
        library->Destroy(library->handle);
    free(library);
}

#define SYMBOL_TEXT(symbol) #symbol
#define SYMBOL_NAME(symbol) SYMBOL_TEXT(symbol)
#define FIND_FUNCTION(name) found = found && (*(void **)&library->name = dlsym(module, SYMBOL_NAME(SPARSE(name))));

static cantle_status start_library(stream_queue *q, sparse_library *library, cantle_error *error)
{
    void *module = dlopen(SPARSE_LIBRARY, RTLD_NOW); /* stays loaded, as drivers expect */
    bool found = module != NULL;
    SPARSE_FUNCTIONS(FIND_FUNCTION)
    if (!found)
        return FAIL(error, CANTLE_UNSUPPORTED, "the variant 'vendor' needs " SPARSE_LIBRARY ": %s", dlerror());
    TRY(sparse_status(library->Create(&library->handle), "start", error));
    return sparse_status(library->SetStream(library->handle, q->stream), "take a stream", error);
}

static cantle_status load_library(stream_queue *q, cantle_error *error)
{
    if (q->sparse)
        return CANTLE_OK;
    sparse_library *library = calloc(1, sizeof *library);
    cantle_status status = library ? start_library(q, library, error) : OUT_OF_MEMORY(error, SPARSE_LIBRARY);
    if (status == CANTLE_OK)
        q->sparse = library;
    else
        sparse_library_close(library);
    return status;
}

static word scalar_of(const sparse_plan *plan, double value)
{
    return plan->type == SPARSE_FP64 ? (word){.fp64 = value} : (word){.fp32 = (float)value};
}

static cantle_status describe_operands(const sparse_library *library, const device_matrix *a, buffer x, buffer y,
                                       sparse_plan *plan, cantle_error *error)
{
    if (!a->arrays.start.block || !a->arrays.value.block)
        return FAIL(error, CANTLE_UNSUPPORTED, "the variant 'vendor' needs stored values and 32-bit offsets");
    TRY(sparse_status(library->CreateCsr(&plan->matrix, a->rows, a->cols, a->nnz, buffer_address(a->arrays.start),
                                         buffer_address(a->arrays.index), buffer_address(a->arrays.value),
                                         SPARSE_CONSTANT(INDEX_32I), SPARSE_CONSTANT(INDEX_32I),
                                         SPARSE_CONSTANT(INDEX_BASE_ZERO), plan->type),
                      "describe a matrix", error));
    TRY(sparse_status(library->CreateDnVec(&plan->x, a->cols, buffer_address(x), plan->type), "describe x", error));
    return sparse_status(library->CreateDnVec(&plan->y, a->rows, buffer_address(y), plan->type), "describe y", error);
}

static cantle_status analyse(const sparse_library *library, sparse_plan *plan, cantle_error *error)
{
    word one = scalar_of(plan, 1), zero = scalar_of(plan, 0);
    size_t bytes = 0;
    TRY(sparse_status(library->SpMV_bufferSize(library->handle, NOT_TRANSPOSED, &one, plan->matrix, plan->x, &zero,
                                               plan->y, plan->type, plan->algorithm, &bytes),
                      "size its workspace", error));
    TRY(runtime_status(RUNTIME(Malloc)(&plan->workspace, bytes + 1), "allocate a workspace", error));
    return sparse_status(library->SpMV_preprocess(library->handle, NOT_TRANSPOSED, &one, plan->matrix, plan->x, &zero,
                                                  plan->y, plan->type, plan->algorithm, plan->workspace),
                         "analyse a matrix", error);
}

static void forget_plan(queue *q, void *handle)
{
    const sparse_library *library = enter_queue(q)->sparse;
    sparse_plan *plan = handle;
    (void)RUNTIME(Free)(plan->workspace);
    if (plan->matrix)
        library->DestroySpMat(plan->matrix);
    if (plan->x)
        library->DestroyDnVec(plan->x);
    if (plan->y)
        library->DestroyDnVec(plan->y);
    free(plan);
}

static cantle_status make_plan(queue *base, const device_matrix *a, buffer x, buffer y, void **out, cantle_error *error)
{
    stream_queue *q = enter_queue(base);
    TRY(load_library(q, error));
    sparse_plan *plan = calloc(1, sizeof *plan);
    if (!plan)
        return OUT_OF_MEMORY(error, "a vendor's plan");
    plan->type = a->precision == CANTLE_FP64 ? SPARSE_FP64 : SPARSE_FP32;
    plan->algorithm = SPARSE_CONSTANT(SPMV_CSR_ALG2); /* the one with repeatable sums */
    cantle_status status = describe_operands(q->sparse, a, x, y, plan, error);
    if (status == CANTLE_OK)
        status = analyse(q->sparse, plan, error);
    if (status == CANTLE_OK)
        *out = plan;
    else
        forget_plan(base, plan);
    return status;
}

static cantle_status multiply(queue *q, void *handle, buffer x, const scale_add_args *into, cantle_error *error)
{
    const sparse_library *library = enter_queue(q)->sparse;
    const sparse_plan *plan = handle;
    word alpha = scalar_of(plan, into->alpha), beta = scalar_of(plan, into->beta);
    TRY(sparse_status(library->DnVecSetValues(plan->x, buffer_address(x)), "take x", error));
    TRY(sparse_status(library->DnVecSetValues(plan->y, buffer_address(into->y)), "take y", error));
    return sparse_status(library->SpMV(library->handle, NOT_TRANSPOSED, &alpha, plan->matrix, plan->x, &beta, plan->y,
                                       plan->type, plan->algorithm, plan->workspace),
                         "multiply", error);
}

const vendor_operations sparse_operations = {make_plan, multiply, forget_plan};
