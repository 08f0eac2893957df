target_sources(cantle_objects PRIVATE model_parts.c spread.c)
