TEST_PROGRAMS += build/tests/programs/parts/filtered
