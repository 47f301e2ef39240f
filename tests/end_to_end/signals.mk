SIGNAL_PARTS := $(addprefix $(PROGRAMS)/parts/,every_wait late_start)
TEST_PROGRAMS += $(SIGNAL_PARTS)

$(PROGRAMS)/parts/late_start: build/$(SONAME)
$(PROGRAMS)/parts/late_start: private OWN_LIBS := -Lbuild -lsampler -Wl,-rpath,'$$ORIGIN/..'
