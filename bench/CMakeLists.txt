# Each benchmark is a `cantle bench` command.
target_sources(cantle_cli PRIVATE lp.c)
