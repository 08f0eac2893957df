cantle_test(conformance test_conformance.c)
