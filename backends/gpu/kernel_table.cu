/* The kernels for CUDA or HIP in one precision, as a table that C can launch from. */
#include "backends/gpu/kernels/kernels.h"

#include "backends/gpu/kernel_list.h"

#define KERNEL_ENTRY(name) (const void *)KERNEL_NAME(name)

extern "C" const void *KERNEL_NAME(find_kernel)(int id, int walk)
{
    static const void *const table[KERNEL_ROWS][WALK_COUNT] = ALL_KERNELS;
    return table[id][walk];
}
