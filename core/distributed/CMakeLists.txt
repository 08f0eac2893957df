target_sources(cantle_objects PRIVATE bytes.c exchange.c group.c halo.c partition.c share.c shared_operator.c trade.c)
