TEST_PROGRAMS += $(addprefix $(PROGRAMS)/parts/,calls_plugin new_and_delete new_and_delete.so)
WIDE_PACKAGES += libtcmalloc-minimal4

$(PROGRAMS)/parts/new_and_delete $(PROGRAMS)/parts/new_and_delete.so: tests/programs/parts/new_and_delete.cc
	@mkdir -p $(@D)
	$(CXX) -std=c++17 -O2 -g $(if $(filter %.so,$@),-shared -fPIC) $< -o $@
