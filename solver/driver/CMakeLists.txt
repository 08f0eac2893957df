target_sources(cantle_objects PRIVATE answer.c edits.c iterate.c placement.c polish.c ranks.c report.c run.c solver.c)
