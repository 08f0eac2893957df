target_sources(cantle_objects PRIVATE blocks.c dictionary.c matrix.c operator.c row_lengths.c slice_order.c slices.c)
