target_sources(cantle_objects PRIVATE
  compact.c
  implied_bounds.c
  parallel_columns.c
  parallel_lines.c
  parallel_rows.c
  postsolve.c
  presolve.c
  rewrite.c
  screen.c
  settled_columns.c
  settled_rows.c
  short_rows.c
  slack_columns.c
  steps.c
  substitutions.c
  workspace.c
)
