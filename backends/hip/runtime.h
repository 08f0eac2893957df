/* What backends/gpu needs to run on HIP, for AMD's platform and for NVIDIA's. */
#ifndef CANTLE_BACKENDS_HIP_RUNTIME_H
#define CANTLE_BACKENDS_HIP_RUNTIME_H

#include "core/base/error.h"
#include "core/ops/layout.h"

#ifdef __HIP_PLATFORM_NVIDIA__
#include "backends/gpu/early_launch.h"
#include "backends/hip/nvidia_compatibility.h"
#else
typedef int launcher; /* AMD has no early launch, and so nothing to remember */
#endif
#include <hip/hip_runtime_api.h>
#include <string.h>

#define RUNTIME(name) hip##name
#define RUNTIME_NAME "HIP"
typedef hipDeviceProp_t device_properties;
typedef hipMemcpyKind copy_kind;
#define allocate_pinned(address, bytes) hipHostMalloc(address, bytes, hipHostMallocDefault)
#define release_pinned(address) hipHostFree(address)

#ifdef SPARSE_LIBRARY /* the build defines it where it finds hipSPARSE */
#include <hip/library_types.h>
#include <hipsparse/hipsparse.h>

#define SPARSE(name) hipsparse##name
#define SPARSE_CONSTANT(name) HIPSPARSE_##name
#define SPARSE_FP64 HIP_R_64F
#define SPARSE_FP32 HIP_R_32F
typedef hipDataType sparse_data_type;
#endif

/* AMD's runtime may end the process if it is asked for a kernel that it lacks, so this goes by names. The build lists
 * them between spaces. A generic target covers GPUs that only the runtime knows. */
static inline cantle_status check_has_code(const device_properties *gpu, const char *name, cantle_error *error)
{
#ifdef BUILT_ARCHITECTURES
    char own[64];
    int length = (int)strcspn(gpu->gcnArchName, ":"); /* features follow */
    snprintf(own, sizeof own, " %.*s ", length, gpu->gcnArchName);
    if (length && !strstr(BUILT_ARCHITECTURES, own) && !strstr(BUILT_ARCHITECTURES, "generic"))
        return FAIL(error, CANTLE_DEVICE_ERROR,
                    "this build has no code for %s: build with -DCANTLE_HIP_ARCHITECTURES=%.*s", name, length,
                    gpu->gcnArchName);
#endif
    return CANTLE_OK;
}

static inline hipError_t launch_kernel(launcher *state, const void *kernel, unsigned groups, void **args, bool early,
                                       hipStream_t stream)
{
#ifdef __HIP_PLATFORM_NVIDIA__
    if (early && may_launch_early(state, kernel))
        return hipCUDAErrorTohipError(launch_early(kernel, groups, args, stream));
#endif
    return hipLaunchKernel(kernel, (dim3){groups, 1, 1}, (dim3){GROUP_SIZE, 1, 1}, args, 0, stream);
}

static inline hipError_t instantiate_graph(hipGraphExec_t *executable, hipGraph_t graph)
{
    return hipGraphInstantiateWithFlags(executable, graph, 0);
}

#endif
