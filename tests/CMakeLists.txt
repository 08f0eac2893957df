add_library(cantle_test_support STATIC support/support.c)
set_target_properties(cantle_test_support PROPERTIES CANTLE_IS_TEST ON)
target_link_libraries(cantle_test_support PUBLIC cantle_flags ${CMOCKA_LIBRARIES} m)
target_compile_definitions(cantle_test_support PRIVATE CANTLE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Makes a test program from the sources after its name.
function(cantle_test name)
  add_executable(test_${name} ${ARGN})
  set_target_properties(test_${name} PROPERTIES CANTLE_IS_TEST ON)
  target_link_libraries(test_${name} PRIVATE cantle_objects cantle_test_support)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

add_subdirectory(backends)
add_subdirectory(core)
add_subdirectory(fuzz)
add_subdirectory(lp)
add_subdirectory(presolve)
add_subdirectory(support)
if(CANTLE_WITH_CLI)
  add_subdirectory(cli)
endif()

add_test(NAME example_resolve COMMAND example_resolve)
set_tests_properties(example_resolve PROPERTIES PASS_REGULAR_EXPRESSION
  "^optimal: 20.00 tables and 60.00 chairs earn 180.00[^\n]*1.00\noptimal: 40.00 tables and 20.00 chairs earn 240.00[^\n]*2.00\n$")
