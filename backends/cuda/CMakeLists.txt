cantle_choice(CUDA "the CUDA back end")
cantle_decide(CUDA CUDAToolkit_NVCC_EXECUTABLE "CUDA Toolkit 12 or later")
if(NOT CANTLE_WITH_CUDA)
  return()
endif()

cantle_device_objects(kernels ${nvcc_command})
cantle_backend(cuda solves.c ${gpu}/stream_queue.c ${gpu}/sparse_library.c ${kernels})
target_link_libraries(cantle_cuda PRIVATE CUDA::cudart_static stdc++)
