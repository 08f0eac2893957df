target_sources(cantle_objects PRIVATE graph.c groups.c rcm.c)
