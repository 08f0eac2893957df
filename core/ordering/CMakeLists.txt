target_sources(cantle_objects PRIVATE graph.c groups.c indices.c rcm.c seeds.c)
