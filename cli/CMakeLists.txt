add_executable(cantle_cli
  command_convert.c
  command_devices.c
  command_iis.c
  command_info.c
  command_linsolve.c
  command_pagerank.c
  command_selftest.c
  command_solve.c
  common/arguments.c
  common/console.c
  common/files.c
  common/json.c
  common/ranking.c
  common/signals.c
  common/suggest.c
  device_report.c
  fallback.c
  heap.c
  help.c
  long_lists.c
  main.c
  outputs.c
  ranging.c
  ranks.c
  solution_read.c
  solution_read_sol.c
  solution_write.c
  statistics.c
  trace.c
)
set_target_properties(cantle_cli PROPERTIES OUTPUT_NAME cantle BUILD_RPATH ${own_folder})
target_include_directories(cantle_cli SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
target_link_libraries(cantle_cli PRIVATE cantle cantle_base cantle_flags OpenMP::OpenMP_C ${JANSSON_LIBRARY} m)
if(CANTLE_SANITIZE)
  target_compile_definitions(cantle_cli PRIVATE CANTLE_SANITIZED)
endif()
add_subdirectory(ampl)

add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/cantle.1
  COMMAND cantle_cli --man-page > ${PROJECT_BINARY_DIR}/cantle.1
  DEPENDS cantle_cli cantle)
add_custom_target(cantle_man_page ALL DEPENDS ${PROJECT_BINARY_DIR}/cantle.1)
