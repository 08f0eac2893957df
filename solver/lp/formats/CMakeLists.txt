target_sources(cantle_objects PRIVATE draft.c model_file.c mps_line.c mps_read.c)
