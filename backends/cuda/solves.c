/* The schedule "vendor": cuSPARSE's SpSV and SpSM, and its deprecated block ILU(0) for as long as it has one. */
#define DISABLE_CUSPARSE_DEPRECATED
#include "backends/gpu/stream_queue.h"

#include <dlfcn.h>
#include <stdlib.h>

/* clang-format off */
#define TRIANGLE_FUNCTIONS(X) \
    X(Create) X(Destroy) X(SetStream) X(CreateCsr) X(SpMatSetAttribute) X(DestroySpMat) \
    X(CreateDnVec) X(DestroyDnVec) X(CreateDnMat) X(DestroyDnMat) \
    X(SpSV_createDescr) X(SpSV_destroyDescr) X(SpSV_bufferSize) X(SpSV_analysis) X(SpSV_solve) \
    X(SpSM_createDescr) X(SpSM_destroyDescr) X(SpSM_bufferSize) X(SpSM_analysis) X(SpSM_solve)
#define TYPED_FUNCTIONS(X, type) \
    X(type##bsrilu02_bufferSize) X(type##bsrilu02_analysis) X(type##bsrilu02) \
    X(type##bsrsv2_bufferSize) X(type##bsrsv2_analysis) X(type##bsrsv2_solve)
#define ILU_FUNCTIONS(X) \
    X(CreateMatDescr) X(DestroyMatDescr) X(SetMatFillMode) X(SetMatDiagType) \
    X(CreateBsrilu02Info) X(DestroyBsrilu02Info) X(CreateBsrsv2Info) X(DestroyBsrsv2Info) \
    TYPED_FUNCTIONS(X, D) TYPED_FUNCTIONS(X, S)
/* clang-format on */

enum { LOWER, UPPER, WHOLE, PARTS };

#define MEMBER(name) __typeof__(cusparse##name) *name; /* NOLINT(bugprone-macro-parentheses) */
typedef struct {
    TRIANGLE_FUNCTIONS(MEMBER)
    ILU_FUNCTIONS(MEMBER)
    vendor_system system;
    cudaDataType type;
    word one;
    cusparseHandle_t handle;
    void *workspaces[PARTS];
    cusparseSpMatDescr_t triangle;
    cusparseDnVecDescr_t b, x;
    cusparseDnMatDescr_t bs, xs;
    cusparseSpSVDescr_t one_column;
    cusparseSpSMDescr_t columns;
    cusparseMatDescr_t parts[PARTS];
    bsrsv2Info_t halves[WHOLE];
    bsrilu02Info_t factors;
} plan;

static cantle_status check(cusparseStatus_t code, cantle_error *error)
{
    if (code == CUSPARSE_STATUS_SUCCESS)
        return CANTLE_OK;
    return FAIL(error, code == CUSPARSE_STATUS_ALLOC_FAILED ? CANTLE_NO_MEMORY : CANTLE_DEVICE_ERROR,
                "cuSPARSE failed in a solve, with status %d", (int)code);
}

/* These use the locals `p` and `error`. */
#define CALL(name, ...) TRY(check(p->name(__VA_ARGS__), error))
#define PLAIN CUSPARSE_OPERATION_NON_TRANSPOSE
#define SPSV(name, ...) \
    CALL(SpSV_##name, p->handle, PLAIN, &p->one, p->triangle, p->b, p->x, p->type, CUSPARSE_SPSV_ALG_DEFAULT, \
         __VA_ARGS__)
#define SPSM(name, ...) \
    CALL(SpSM_##name, p->handle, PLAIN, PLAIN, &p->one, p->triangle, p->bs, p->xs, p->type, CUSPARSE_SPSM_ALG_DEFAULT, \
         __VA_ARGS__)
#define BLOCKS(name, ...) \
    TRY(check(p->type == CUDA_R_64F ? p->D##name(p->handle, CUSPARSE_DIRECTION_ROW, __VA_ARGS__) \
                                    : p->S##name(p->handle, CUSPARSE_DIRECTION_ROW, __VA_ARGS__), \
              error))
#define BSR_SIZE p->system.rows, (int)p->system.index.count
#define BSR(part) \
    p->parts[part], buffer_address(p->system.values), buffer_address(p->system.start), \
        buffer_address(p->system.index), p->system.block_size
#define POLICY CUSPARSE_SOLVE_POLICY_USE_LEVEL

static cantle_status allocate_workspace(plan *p, int part, size_t bytes, cantle_error *error)
{
    return runtime_status(cudaMalloc(&p->workspaces[part], bytes + 1), "allocate a workspace", error);
}

static cantle_status analyse_one_column(plan *p, cantle_error *error)
{
    size_t bytes = 0;
    CALL(CreateDnVec, &p->b, p->system.rows, buffer_address(p->system.b), p->type);
    CALL(CreateDnVec, &p->x, p->system.rows, buffer_address(p->system.x), p->type);
    CALL(SpSV_createDescr, &p->one_column);
    SPSV(bufferSize, p->one_column, &bytes);
    TRY(allocate_workspace(p, WHOLE, bytes, error));
    SPSV(analysis, p->one_column, p->workspaces[WHOLE]);
    return CANTLE_OK;
}

static cantle_status analyse_triangle(plan *p, cantle_error *error)
{
    const vendor_system *s = &p->system;
    cusparseFillMode_t mode = s->kind == VENDOR_UPPER ? CUSPARSE_FILL_MODE_UPPER : CUSPARSE_FILL_MODE_LOWER;
    CALL(CreateCsr, &p->triangle, s->rows, s->rows, s->index.count, buffer_address(s->start), buffer_address(s->index),
         buffer_address(s->values), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, p->type);
    CALL(SpMatSetAttribute, p->triangle, CUSPARSE_SPMAT_FILL_MODE, &mode, sizeof mode);
    if (s->columns == 1)
        return analyse_one_column(p, error);
    size_t bytes = 0;
    CALL(CreateDnMat, &p->bs, s->rows, s->columns, s->columns, buffer_address(s->b), p->type, CUSPARSE_ORDER_ROW);
    CALL(CreateDnMat, &p->xs, s->rows, s->columns, s->columns, buffer_address(s->x), p->type, CUSPARSE_ORDER_ROW);
    CALL(SpSM_createDescr, &p->columns);
    SPSM(bufferSize, p->columns, &bytes);
    TRY(allocate_workspace(p, WHOLE, bytes, error));
    SPSM(analysis, p->columns, p->workspaces[WHOLE]);
    return CANTLE_OK;
}

static cantle_status analyse_blocks(plan *p, cantle_error *error)
{
    int bytes = 0;
    for (int part = 0; part < PARTS; part++)
        CALL(CreateMatDescr, &p->parts[part]);
    CALL(SetMatFillMode, p->parts[LOWER], CUSPARSE_FILL_MODE_LOWER);
    CALL(SetMatDiagType, p->parts[LOWER], CUSPARSE_DIAG_TYPE_UNIT);
    CALL(SetMatFillMode, p->parts[UPPER], CUSPARSE_FILL_MODE_UPPER);
    CALL(CreateBsrilu02Info, &p->factors);
    BLOCKS(bsrilu02_bufferSize, BSR_SIZE, BSR(WHOLE), p->factors, &bytes);
    TRY(allocate_workspace(p, WHOLE, (size_t)bytes, error));
    BLOCKS(bsrilu02_analysis, BSR_SIZE, BSR(WHOLE), p->factors, POLICY, p->workspaces[WHOLE]);
    for (int part = LOWER; part <= UPPER; part++) {
        CALL(CreateBsrsv2Info, &p->halves[part]);
        BLOCKS(bsrsv2_bufferSize, PLAIN, BSR_SIZE, BSR(part), p->halves[part], &bytes);
        TRY(allocate_workspace(p, part, (size_t)bytes, error));
        BLOCKS(bsrsv2_analysis, PLAIN, BSR_SIZE, BSR(part), p->halves[part], POLICY, p->workspaces[part]);
    }
    return CANTLE_OK;
}

#define LOAD(name) missing = (*(void **)&p->name = dlsym(module, "cusparse" #name)) ? missing : "cusparse" #name;

static cantle_status analyse(stream_queue *q, plan *p, cantle_error *error)
{
    void *module = dlopen(SPARSE_LIBRARY, RTLD_NOW); /* stays loaded, as drivers expect */
    if (!module)
        return FAIL(error, CANTLE_UNSUPPORTED, "the schedule 'vendor' needs " SPARSE_LIBRARY ": %s", dlerror());
    const char *missing = NULL;
    TRIANGLE_FUNCTIONS(LOAD)
    if (p->system.kind == VENDOR_ILU) {
        ILU_FUNCTIONS(LOAD)
    }
    if (missing)
        return FAIL(error, CANTLE_UNSUPPORTED, SPARSE_LIBRARY " has no %s", missing);
    CALL(Create, &p->handle);
    CALL(SetStream, p->handle, q->stream);
    return p->system.kind == VENDOR_ILU ? analyse_blocks(p, error) : analyse_triangle(p, error);
}

#define DESTROY(name, object) ((object) ? (void)p->name(object) : (void)0)

static void forget(queue *q, void *handle)
{
    plan *p = handle;
    (void)cudaStreamSynchronize(enter_queue(q)->stream);
    DESTROY(SpSV_destroyDescr, p->one_column);
    DESTROY(SpSM_destroyDescr, p->columns);
    DESTROY(DestroyDnVec, p->b);
    DESTROY(DestroyDnVec, p->x);
    DESTROY(DestroyDnMat, p->bs);
    DESTROY(DestroyDnMat, p->xs);
    DESTROY(DestroySpMat, p->triangle);
    DESTROY(DestroyBsrilu02Info, p->factors);
    DESTROY(DestroyBsrsv2Info, p->halves[LOWER]);
    DESTROY(DestroyBsrsv2Info, p->halves[UPPER]);
    for (int part = 0; part < PARTS; part++) {
        DESTROY(DestroyMatDescr, p->parts[part]);
        (void)cudaFree(p->workspaces[part]);
    }
    DESTROY(Destroy, p->handle);
    free(p);
}

static cantle_status make_plan(queue *q, const vendor_system *system, void **out, cantle_error *error)
{
    plan *p = malloc(sizeof *p);
    if (!p)
        return OUT_OF_MEMORY(error, "a vendor's plan");
    bool fp64 = system->values.type == CANTLE_FP64;
    *p = (plan){.system = *system, .type = fp64 ? CUDA_R_64F : CUDA_R_32F};
    p->one = fp64 ? (word){.fp64 = 1} : (word){.fp32 = 1};
    cantle_status status = analyse(enter_queue(q), p, error);
    if (status == CANTLE_OK)
        *out = p;
    else
        forget(q, p);
    return status;
}

static cantle_status factor(queue *q, void *handle, cantle_error *error)
{
    const plan *p = handle;
    enter_queue(q);
    BLOCKS(bsrilu02, BSR_SIZE, BSR(WHOLE), p->factors, POLICY, p->workspaces[WHOLE]);
    return CANTLE_OK;
}

static cantle_status solve(queue *q, void *handle, cantle_error *error)
{
    const plan *p = handle;
    enter_queue(q);
    if (p->one_column)
        SPSV(solve, p->one_column);
    if (p->columns)
        SPSM(solve, p->columns);
    void *vectors[] = {buffer_address(p->system.b), buffer_address(p->system.x)};
    for (int part = LOWER; p->factors && part <= UPPER; part++)
        BLOCKS(bsrsv2_solve, PLAIN, BSR_SIZE, (const void *)&p->one, BSR(part), p->halves[part], vectors[part],
               vectors[1 - part], POLICY, p->workspaces[part]);
    return CANTLE_OK;
}

const vendor_solves cusparse_solves = {make_plan, factor, solve, forget};
