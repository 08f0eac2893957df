target_sources(cantle_objects PRIVATE batch.c device_arrays.c matrix.c products.c vector.c vector_operations.c)
