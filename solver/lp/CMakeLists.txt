target_sources(cantle_objects PRIVATE model.c)
add_subdirectory(formats)
