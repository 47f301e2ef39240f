# The C++ program whose templates the tests of --own-code hide.

TEST_PROGRAMS += $(PROGRAMS)/workloads/templates

$(PROGRAMS)/workloads/templates: tests/programs/workloads/templates.cc
	@mkdir -p $(@D)
	$(CXX) $(PROGRAM_FLAGS) $< -o $@
