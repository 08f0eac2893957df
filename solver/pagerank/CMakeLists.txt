target_sources(cantle_objects PRIVATE edge_list.c graph.c links.c node_files.c pagerank.c table.c)
