target_sources(cantle_objects PRIVATE arena.c device.c discovery.c)
