TEST_PROGRAMS += $(PROGRAMS)/parts/watched $(PROGRAMS)/parts/static_split

$(PROGRAMS)/parts/static_split: demo/split.c
	$(BUILD_PROGRAM) -static
