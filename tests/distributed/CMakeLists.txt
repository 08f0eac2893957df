# Open MPI refuses by default to run as root or with more ranks than cores, and does not free all that it allocates.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
  PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
  OMPI_MCA_btl=self,vader LSAN_OPTIONS=detect_leaks=0)

# Ranks wait for each other thousands of times a second, so these tests need the cores to themselves.
function(cantle_mpi_properties name)
  set_tests_properties(${name} PROPERTIES RUN_SERIAL ON TIMEOUT 300 ENVIRONMENT "${mpi_environment};${ARGN}")
endfunction()

# Runs test_<subject>.c on each number of ranks after it. A rank whose assertion fails must end the others too.
function(cantle_mpi_test subject)
  set(program test_distributed_${subject})
  add_executable(${program} test_${subject}.c)
  set_target_properties(${program} PROPERTIES CANTLE_IS_TEST ON)
  target_link_libraries(${program} PRIVATE cantle_objects cantle_solver_cases cantle_test_ranks)
  add_dependencies(${program} cantle_mpi)
  foreach(ranks ${ARGN})
    add_test(NAME distributed_${subject}_${ranks}
      COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:${program}>)
    cantle_mpi_properties(distributed_${subject}_${ranks} CMOCKA_TEST_ABORT=1)
  endforeach()
endfunction()

add_library(cantle_test_ranks OBJECT ranks.c)
set_target_properties(cantle_test_ranks PROPERTIES CANTLE_IS_TEST ON)
target_link_libraries(cantle_test_ranks PUBLIC cantle_test_support MPI::MPI_C)
target_compile_definitions(cantle_test_ranks PUBLIC CANTLE_WITH_ARCHIVE=$<BOOL:${CANTLE_WITH_ARCHIVE}>)

cantle_mpi_test(answers 1 2 3 4)
cantle_mpi_test(control 3)
cantle_mpi_test(faults 2)
cantle_mpi_test(linear 3)
target_sources(test_distributed_faults PRIVATE ../solver/watched_backend.c)
target_link_libraries(test_distributed_faults PRIVATE cantle_allocation_faults)
target_link_libraries(test_distributed_linear PRIVATE cantle_allocation_faults)

find_package(Python3 3.10 COMPONENTS Interpreter)
if(CANTLE_WITH_CLI AND Python3_FOUND)
  add_test(NAME distributed_program COMMAND ${Python3_EXECUTABLE} -B -m unittest test_program
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  cantle_mpi_properties(distributed_program PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli
    CANTLE_PROGRAM=$<TARGET_FILE:cantle_cli> CANTLE_MPIEXEC=${MPIEXEC_EXECUTABLE})
endif()

add_test(NAME example_blocks
  COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 $<TARGET_FILE:example_blocks> 10 backend cpu tol 1e-8)
cantle_mpi_properties(example_blocks)
set_tests_properties(example_blocks PROPERTIES PASS_REGULAR_EXPRESSION "^optimal: the plan costs 2025\\.")
