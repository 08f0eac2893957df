/* What backends/gpu needs to run on CUDA. */
#ifndef CANTLE_BACKENDS_CUDA_RUNTIME_H
#define CANTLE_BACKENDS_CUDA_RUNTIME_H

#include "core/ops/layout.h"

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

typedef struct {
    int ptx_version; /* of the loaded kernels; 0 until the first launch */
} launcher;

/* Programmatic dependent launch is safe only with kernels that were compiled to wait. */
static inline cudaError_t launch_kernel(launcher *state, const void *kernel, unsigned groups, void **args, bool early,
                                        cudaStream_t stream)
{
    struct cudaFuncAttributes attributes;
    if (!state->ptx_version && cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess)
        state->ptx_version = attributes.ptxVersion;
    cudaLaunchAttribute overlap = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                   .val.programmaticStreamSerializationAllowed = 1};
    cudaLaunchConfig_t config = {.gridDim = {groups, 1, 1},
                                 .blockDim = {GROUP_SIZE, 1, 1},
                                 .stream = stream,
                                 .attrs = &overlap,
                                 .numAttrs = early && state->ptx_version >= 90};
    return cudaLaunchKernelExC(&config, kernel, args);
}

static inline cudaError_t instantiate_graph(cudaGraphExec_t *executable, cudaGraph_t graph)
{
    return cudaGraphInstantiateWithFlags(executable, graph, 0);
}

#endif
