# `make test`. Every tests/unit/*.c and tests/end_to_end/*.c is a Check suite and a program.
# `make test-unit-NAME` or `make test-end_to_end-NAME` runs one; CK_RUN_CASE picks a case in it.

TEST_FLAGS = $(TOOL_FLAGS) -Itests
TEST_LIBS = $(shell pkg-config --libs check jansson) $(TOOL_LIBS)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

# Tests and benchmarks leave the user's own store alone.
test% bench% soak%: export SAMPLER_STORE := $(CURDIR)/build/store

SUPPORT_SOURCES := $(wildcard tests/support/*.c)
UNITS := $(filter-out tools/main.c,$(TOOL_SOURCES)) $(FORMAT_SOURCES)
UNIT_SUITES := $(basename $(notdir $(wildcard tests/unit/*.c)))
END_TO_END_SUITES := $(basename $(notdir $(wildcard tests/end_to_end/*.c)))

build/obj/asan/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) $(SANITIZERS) -O1 -c $< -o $@

build/obj/test/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) -c $< -o $@

build/obj/asan/units.a: $(patsubst %.c,build/obj/asan/%.o,$(UNITS) $(SUPPORT_SOURCES))
	rm -f $@ && $(AR) qcs $@ $^

build/obj/test/support.a: $(patsubst %.c,build/obj/test/%.o,$(SUPPORT_SOURCES) $(FORMAT_SOURCES))
	rm -f $@ && $(AR) qcs $@ $^

build/tests/unit/%: build/obj/asan/tests/unit/%.o build/obj/asan/units.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) $^ $(TEST_LIBS) -o $@

build/tests/end_to_end/%: build/obj/test/tests/end_to_end/%.o build/obj/test/support.a
	@mkdir -p $(@D)
	$(CC) $^ $(TEST_LIBS) -o $@

# Each folder adds its own to TEST_PROGRAMS and TESTS. The programs come first: others depend on them.
TESTS := $(UNIT_SUITES:%=test-unit-%) $(END_TO_END_SUITES:%=test-end_to_end-%)
include tests/programs/programs.mk
include $(filter-out tests/programs/%,$(wildcard tests/*/*.mk))

test-unit-%: build/tests/unit/%
	@$<

test-end_to_end-%: build/tests/end_to_end/% all $(TEST_PROGRAMS)
	@$<

IN_PARALLEL = $(MAKE) --no-print-directory -j$$(nproc) --output-sync --keep-going

test-accuracy-%: build/tests/end_to_end/accuracy all $(TEST_PROGRAMS)
	@CK_RUN_CASE=$* $<

# A crowded machine hides threads from the scheduler's tick, so accuracy is tested after the rest.
.PHONY: test
test:
	@$(IN_PARALLEL) $(filter-out test-end_to_end-accuracy,$(TESTS))
	@$(IN_PARALLEL) test-accuracy-long test-accuracy-short
	@$(IN_PARALLEL) test-accuracy-threads
