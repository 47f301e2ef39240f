TEST_PROGRAMS += $(PROGRAMS)/parts/stuck $(PROGRAMS)/parts/unaware
