TEST_PROGRAMS += $(PROGRAMS)/parts/unpacks
