target_sources(cantle_objects PRIVATE
  block_matrix.c
  coupling.c
  factors.c
  fill.c
  krylov.c
  krylov_methods.c
  preconditioner.c
  schedule.c
  slots.c
  square.c
  steps.c
  triangular.c
)
