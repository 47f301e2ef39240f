TEST_PROGRAMS += $(PROGRAMS)/parts/counts_signals
