target_sources(cantle_objects PRIVATE alone.c batch.c fleet.c fleet_advance.c inputs.c part.c)
