TEST_PROGRAMS += build/tests/programs/parts/uses_up
