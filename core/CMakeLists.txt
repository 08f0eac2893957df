target_sources(cantle_objects PRIVATE
  callbacks.c
  csr.c
  csr_tidy.c
  matrix_market_read.c
  matrix_market_write.c
  options.c
  pool.c
  sparse_import.c
)
set_source_files_properties(options.c TARGET_DIRECTORY cantle_objects
  PROPERTIES COMPILE_DEFINITIONS CANTLE_VERSION="${PROJECT_VERSION}")
add_subdirectory(text)
