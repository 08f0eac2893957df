/* NVIDIA's programmatic dependent launch, with which a kernel starts while the one before it ends. It serves CUDA, and
 * HIP on NVIDIA's platform. */
#ifndef CANTLE_BACKENDS_GPU_EARLY_LAUNCH_H
#define CANTLE_BACKENDS_GPU_EARLY_LAUNCH_H

#include "core/ops/layout.h"

#include <cuda_runtime_api.h>

typedef struct {
    int ptx_version; /* of the loaded kernels; 0 until the first launch */
} launcher;

/* It is safe only with kernels that were compiled to wait. */
static inline bool may_launch_early(launcher *state, const void *kernel)
{
    struct cudaFuncAttributes attributes;
    if (!state->ptx_version && cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess)
        state->ptx_version = attributes.ptxVersion;
    return state->ptx_version >= 90;
}

static inline cudaError_t launch_early(const void *kernel, unsigned groups, void **args, cudaStream_t stream)
{
    cudaLaunchAttribute overlap = {.id = cudaLaunchAttributeProgrammaticStreamSerialization,
                                   .val.programmaticStreamSerializationAllowed = 1};
    cudaLaunchConfig_t config = {
        .gridDim = {groups, 1, 1}, .blockDim = {GROUP_SIZE, 1, 1}, .stream = stream, .attrs = &overlap, .numAttrs = 1};
    return cudaLaunchKernelExC(&config, kernel, args);
}

#endif
