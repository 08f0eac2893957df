target_sources(cantle_objects PRIVATE check.c classic.c controller.c curvature.c iteration.c load.c mixed_precision.c pdhg.c
  primal_weight.c pruning.c rays.c restarts.c scaling.c snapshot.c step_sizes.c vectors.c)
