cantle_test(presolve_properties test_properties.c dense_lp.c planted.c)
