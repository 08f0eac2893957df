target_sources(cantle_objects PRIVATE answer.c edits.c iterate.c placement.c plain_proofs.c polish.c ranks.c report.c run.c solver.c)
