/* The kernel dialect in CUDA and HIP. */
#ifndef __OPENCL_VERSION__

#if defined(__CUDACC__)
#include <stdint.h>
#elif defined(__HIPCC_RTC__)
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned uint32_t;
#define int64_t long long
#define uint64_t unsigned long long
#define INFINITY __builtin_inff()
#else
#include <hip/hip_runtime.h>
#endif

#if REAL_BITS == 64
typedef double real;
#else
typedef float real;
#endif

#define GLOBAL
#define LOCAL
#define FUNCTION static __device__ __forceinline__
#define GROUP_MEMORY __shared__
#define THREAD_ID ((int)threadIdx.x)
#define GROUP_ID ((int64_t)blockIdx.x)
#define GROUP_BARRIER() __syncthreads()
#define bits_of(value) __float_as_uint(value)
#define float_of(bits) __uint_as_float(bits)

/* Declares a kernel whose body sees the views `where` and `op`. */
#define JOIN_NAME(name, bits) name##_fp##bits
#define NAME_WITH_BITS(name, bits) JOIN_NAME(name, bits)
#define KERNEL_NAME(name) NAME_WITH_BITS(name, REAL_BITS)
#define BOUNDED_KERNEL(name, first, second, ...) \
    __global__ void __launch_bounds__(__VA_ARGS__) KERNEL_NAME(name)(const first##_view where, const second##_view op)
#define KERNEL(name, first, second) BOUNDED_KERNEL(name, first, second, GROUP_SIZE)
/* One whose registers should leave room for so many groups on a compute unit. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define LEAN_KERNEL(groups, name, first, second) BOUNDED_KERNEL(name, first, second, GROUP_SIZE, groups)
#define MOST_GROUPS (__CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10 ? 8 : 6)
#else
#define LEAN_KERNEL(groups, name, first, second) KERNEL(name, first, second)
#endif
#define UNPACK_VIEWS(first, second)

#define SHUFFLE_LANES SLICE_LANES
#define WIDEST_SHUFFLE(lanes) ((lanes) / 2)
/* A split row is finished by the slice that arrives last, so it needs no second kernel. A ticket is taken only once the
 * thread's stores have reached the whole device. */
#define LAST_PIECE_FINISHES 1
#define MAY_SKIP_BARRIERS 1

#ifdef __CUDACC__
#define shuffle_down(value, distance) __shfl_down_sync(~0U, value, distance)
#define first_lane_of(value) __shfl_sync(~0U, value, 0)
#define FRESH(address) __ldcg(address)    /* past the L1 cache, which other groups' stores do not reach */
#define STREAMED(address) __ldcs(address) /* read once, so it should not push x out of the caches */
/* A fence would empty the L1 cache of every group on the compute unit, and FRESH does not read that cache. */
#define AFTER_LAST_TICKET() asm volatile("" ::: "memory")
/* A division would bring a call for the rare cases, across which no load moves. */
#define RECIPROCAL(value) refined_reciprocal(value)
FUNCTION float refined_reciprocal(float value)
{
    float rough;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(value));
    return fmaf(rough, fmaf(-value, rough, 1), rough);
}
FUNCTION uint32_t take_ticket(uint32_t *counter, uint32_t last)
{
    uint32_t ticket;
    asm volatile("atom.release.gpu.global.inc.u32 %0, [%1], %2;" : "=r"(ticket) : "l"(counter), "r"(last) : "memory");
    return ticket;
}
#else
#define shuffle_down(value, distance) __shfl_down(value, distance, SLICE_LANES)
#define first_lane_of(value) __shfl(value, 0, SLICE_LANES)
/* Unlike a volatile load, this need not be waited for at once. */
#define FRESH(address) __hip_atomic_load(address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)
#define STREAMED(address) (*(address))
#define AFTER_LAST_TICKET() __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent")
FUNCTION uint32_t take_ticket(uint32_t *counter, uint32_t last)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
#if defined(__gfx942__) || defined(__gfx950__)
    /* Each die has its own L2 cache. The fence starts to write that back, and compilers drop the wait for it. */
    asm volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
    return atomicInc(counter, last);
}
#endif

/* With programmatic dependent launch a kernel starts early and waits here. It lets the next one start only afterwards,
 * so at most two overlap. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define AWAIT_PREVIOUS_KERNEL() asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;" ::: "memory")
#else
#define AWAIT_PREVIOUS_KERNEL()
#endif

#endif
