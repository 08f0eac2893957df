cantle_test(options test_options.c)
