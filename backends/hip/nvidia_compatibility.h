/* What HIP's headers for NVIDIA lack when C includes them. */
#ifndef CANTLE_BACKENDS_HIP_NVIDIA_COMPATIBILITY_H
#define CANTLE_BACKENDS_HIP_NVIDIA_COMPATIBILITY_H

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <hip/hip_version.h>

/* They declare these only for nvcc. */
#define hipStreamBeginCapture(...) hipCUDAErrorTohipError(cudaStreamBeginCapture(__VA_ARGS__))
#define hipStreamEndCapture(...) hipCUDAErrorTohipError(cudaStreamEndCapture(__VA_ARGS__))
#define hipStreamIsCapturing(...) hipCUDAErrorTohipError(cudaStreamIsCapturing(__VA_ARGS__))
#define hipStreamCaptureStatus cudaStreamCaptureStatus /* as the tag of an enum, too */
#define hipGraphInstantiateWithFlags(...) hipCUDAErrorTohipError(cudaGraphInstantiateWithFlags(__VA_ARGS__))
#define hipGraphLaunch(...) hipCUDAErrorTohipError(cudaGraphLaunch(__VA_ARGS__))
#define hipGraphDestroy(graph) hipCUDAErrorTohipError(cudaGraphDestroy(graph))
#define hipGraphExecDestroy(graph) hipCUDAErrorTohipError(cudaGraphExecDestroy(graph))

/* Older ones name things that CUDA 13 changed or removed. Cantle uses none, so the stand-ins only have to compile. */
#if CUDART_VERSION >= 13000 && HIP_VERSION_MAJOR < 7
#undef cuCtxCreate
#define cuCtxCreate(context, flags, device) CUDA_ERROR_NOT_SUPPORTED
#define cudaMemPrefetchAsync(address, bytes, device, stream) cudaErrorNotSupported
#define cudaMemAdvise(address, bytes, advice, device) cudaErrorNotSupported
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrCooperativeLaunch

/* Members of cudaDeviceProp that are gone become ones of like type that HIP's struct lacks. */
#define clockRate persistingL2CacheMaxSize
#define memoryClockRate accessPolicyMaxWindowSize
#define computeMode hostRegisterSupported
#define kernelExecTimeoutEnabled sparseCudaArraySupported
#define cooperativeMultiDeviceLaunch hostRegisterReadOnlySupported
#endif

#endif
