cantle_test(options test_options.c)
cantle_test(sparse_import test_sparse_import.c)
