target_sources(cantle_objects PRIVATE adapt.c check.c classic.c course.c halpern.c load.c pdhg.c rays.c restarts.c scaling.c)
