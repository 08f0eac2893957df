add_subdirectory(lp)
add_subdirectory(presolve)
