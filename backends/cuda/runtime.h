/* What backends/gpu needs to run on CUDA. */
#ifndef CANTLE_BACKENDS_CUDA_RUNTIME_H
#define CANTLE_BACKENDS_CUDA_RUNTIME_H

#include "backends/gpu/early_launch.h"
#include "core/base/error.h"

#include <cuda_runtime_api.h>
#include <cusparse.h>

#define RUNTIME(name) cuda##name
#define RUNTIME_NAME "CUDA"
typedef struct cudaDeviceProp device_properties;
typedef enum cudaMemcpyKind copy_kind;
#define allocate_pinned(address, bytes) cudaMallocHost(address, bytes)
#define release_pinned(address) cudaFreeHost(address)

#define SPARSE(name) cusparse##name
#define SPARSE_CONSTANT(name) CUSPARSE_##name
#define SPARSE_LIBRARY "libcusparse.so.12"
#define SPARSE_SOLVES cusparse_solves
#define SPARSE_FP64 CUDA_R_64F
#define SPARSE_FP32 CUDA_R_32F
typedef cudaDataType sparse_data_type;

enum { OLDEST_PTX = 75 };

/* Machine code runs on the later GPUs of its major version. PTX needs a driver as new as the toolkit. */
static inline cantle_status check_has_code(const device_properties *gpu, const char *name, cantle_error *error)
{
    static const int built[] = {BUILT_ARCHITECTURES};
    int capability = 10 * gpu->major + gpu->minor, driver = 0;
    for (size_t k = 0; k < sizeof built / sizeof *built; k++)
        if (built[k] / 10 == gpu->major && built[k] <= capability)
            return CANTLE_OK;
    if (capability < OLDEST_PTX)
        return FAIL(error, CANTLE_DEVICE_ERROR, "%s has compute capability %d.%d, and the CUDA back end needs 7.5",
                    name, gpu->major, gpu->minor);
    if (cudaDriverGetVersion(&driver) == cudaSuccess && driver < CUDART_VERSION)
        return FAIL(
            error, CANTLE_DEVICE_ERROR,
            "this build has no machine code for %s, and the driver is too old to make it: update the driver, or "
            "build with -DCANTLE_CUDA_ARCHITECTURES=%d",
            name, capability);
    return CANTLE_OK;
}

static inline cudaError_t launch_kernel(launcher *state, const void *kernel, unsigned groups, void **args, bool early,
                                        cudaStream_t stream)
{
    if (early && may_launch_early(state, kernel))
        return launch_early(kernel, groups, args, stream);
    return cudaLaunchKernel(kernel, (dim3){groups, 1, 1}, (dim3){GROUP_SIZE, 1, 1}, args, 0, stream);
}

static inline cudaError_t instantiate_graph(cudaGraphExec_t *executable, cudaGraph_t graph)
{
    return cudaGraphInstantiateWithFlags(executable, graph, 0);
}

#endif
