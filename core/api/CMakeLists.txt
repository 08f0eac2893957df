target_sources(cantle_objects PRIVATE matrix.c vector.c vector_operations.c)
