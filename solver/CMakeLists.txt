add_subdirectory(lp)
add_subdirectory(presolve)
add_subdirectory(pdlp)
add_subdirectory(driver)
