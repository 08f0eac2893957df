/* The dialect of phased operations, whose work-groups step through phases with a barrier between them.
 *
 * name_run(op, group, shared) is the work of one group, and `shared` is name_SHARED reals of its local memory. What all
 * its threads do alike is plain code. A phase is an EACH_THREAD statement, which a GPU's threads run side by side and
 * the CPU runs as a loop; after END_PHASE() every thread sees what the others wrote, in local and in global memory.
 * What a thread keeps between phases is an array of THREAD_COPIES, which it reaches with OWN.
 *
 * name_run calls AWAIT_PREVIOUS_KERNEL() before it touches anything that the previous launch may use. */
#ifndef CANTLE_CORE_OPS_PHASES_H
#define CANTLE_CORE_OPS_PHASES_H

#include "core/ops/layout.h"

/* Declares an operation with the very arguments of another, so that they can share functions. */
#ifndef REAL_BITS
#define SHARE_FIELDS(name, other) typedef other##_args name##_args
#else
#define SHARE_FIELDS(name, other) typedef other##_view name##_view

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#ifdef THREAD_ID
#define THREADS_ARE_REAL 1
#define THREAD_COPIES 1
#define EACH_THREAD(thread, count) \
    for (int thread = THREAD_ID, once = (count) >= GROUP_SIZE || thread < (count); once; once = 0)
#define OWN(state, thread) (&(state)[0])
#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("unroll 1")
#else
#define THREADS_ARE_REAL 0
#define THREAD_COPIES GROUP_SIZE
#define EACH_THREAD(thread, count) for (int thread = 0; thread < (count); thread++)
#define OWN(state, thread) (&(state)[thread])
#define UNROLLED
#define NOT_UNROLLED
#define LOCAL
#define AWAIT_PREVIOUS_KERNEL()
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

#if defined(__OPENCL_VERSION__)
#define END_PHASE() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#elif defined(THREAD_ID)
#define END_PHASE() GROUP_BARRIER()
#else
#define END_PHASE()
#endif

/* Lets the next launch start at once, so that several can load their constants while one works. It is only for a launch
 * whose successor, before it waits, reads nothing that any launch still running writes. */
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
#define START_NEXT_KERNEL_IF(wanted) \
    if (wanted) \
    asm volatile("griddepcontrol.launch_dependents;")
#else
#define START_NEXT_KERNEL_IF(wanted) (void)(wanted)
#endif

/* A hint that an address will be read before long. */
#ifdef __CUDACC__
#define FETCH_SOON(address) asm volatile("prefetch.global.L2 [%0];" ::"l"(address))
#else
#define FETCH_SOON(address) (void)(address)
#endif

#endif
#endif
