target_sources(cantle_objects PRIVATE edit.c model.c)
add_subdirectory(formats)
target_sources(cantle_objects PRIVATE verdict_point.c verdict_ray.c)
