# `make soak`: about an hour of harder tests. `make soak-NAME` runs one tests/soak/NAME.sh.

SOAKS := $(filter-out common,$(basename $(notdir $(wildcard tests/soak/*.sh))))

soak-%: all $(LIBRARY_TEST_PROGRAMS) $(WIDE_PROGRAMS) build/tests/end_to_end/targets
	@tests/soak/$*.sh

.PHONY: soak
soak: $(SOAKS:%=soak-%)
