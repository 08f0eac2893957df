cmake_minimum_required(VERSION 3.22)
project(cantle VERSION 0.1.0 DESCRIPTION "Sparse kernels and a linear-programming solver for any GPU" LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The program, the library and its modules sit side by side in the build folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/Choices.cmake)
find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

# Each folder adds its sources to this target. Tests link to it, and so reach what the shared library hides.
add_library(cantle_objects OBJECT)
target_link_libraries(cantle_objects PUBLIC cantle_flags OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS} m)
add_subdirectory(core)
add_subdirectory(solver)

add_library(cantle SHARED)
target_link_libraries(cantle PRIVATE cantle_objects)
target_include_directories(cantle PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(cantle PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

cantle_choice(TESTS "the tests (CMocka)")
if(CANTLE_TESTS)
  find_package(cmocka CONFIG QUIET)
endif()
cantle_decide(TESTS cmocka_FOUND "CMocka")
if(CANTLE_WITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
