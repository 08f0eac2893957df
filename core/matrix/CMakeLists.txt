target_sources(cantle_objects PRIVATE blocks.c choice.c dictionary.c locality.c matrix.c pruned.c
  row_lengths.c segments.c slice_diagonals.c slice_order.c slice_plan.c slice_windows.c slices.c spmm.c)
