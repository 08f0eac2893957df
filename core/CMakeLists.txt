target_sources(cantle_objects PRIVATE
  callbacks.c
  csr.c
  options.c
  pool.c
)
set_source_files_properties(options.c TARGET_DIRECTORY cantle_objects
  PROPERTIES COMPILE_DEFINITIONS CANTLE_VERSION="${PROJECT_VERSION}")
