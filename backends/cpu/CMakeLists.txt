target_sources(cantle_objects PRIVATE backend.c)

set(instruction_sets base)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(APPEND instruction_sets avx2 avx512)
  # The tunings make the compiler use gathers and full-width vectors.
  set(avx2_flags -mavx2 -mfma -mtune=skylake)
  set(avx512_flags -mavx512f -mavx512vl -mavx512bw -mavx512dq -mfma -mtune=skylake-avx512 -mprefer-vector-width=512)
endif()

foreach(set ${instruction_sets})
  foreach(bits 64 32)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/kernels_${set}_${bits}.c)
    file(CONFIGURE OUTPUT ${source} CONTENT [[
#define REAL_BITS @bits@
#define KERNEL_SET cpu_kernels_@set@_@bits@
#include "backends/cpu/kernel_set.h"
]] @ONLY)
    target_sources(cantle_objects PRIVATE ${source})
    set_source_files_properties(${source} TARGET_DIRECTORY cantle_objects
      PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;-fno-math-errno;-ffp-contract=fast;${${set}_flags}")
  endforeach()
endforeach()
