ifeq ($(ARCH),x86_64)
TEST_PROGRAMS += $(PROGRAMS)/stacks/stepper
endif

$(PROGRAMS)/stacks/stepper: tests/programs/stacks/stepper.c build/obj/library/parts.a
	$(BUILD_PROGRAM) -lz
