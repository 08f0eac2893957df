# The package itself is plain Python over the C API. This module lies beside the library, as the back ends do.
add_library(cantle_python MODULE poll.c)
set_target_properties(cantle_python PROPERTIES PREFIX "")
target_link_libraries(cantle_python PRIVATE cantle_flags)
