# Every .c file in tests/unit, tests/end_to_end and tests/wide is a Check suite and a program.
# `make test` runs the first and the quick part of the second, `make test-long` the rest of that, and
# `make test-wide` the third. `make test-all` is all three.
# `make test-FOLDER-NAME` runs one suite; CK_RUN_CASE picks a case in it.

TEST_FLAGS = $(TOOL_FLAGS) -Itests
TEST_LIBS = $(shell pkg-config --libs check jansson) $(TOOL_LIBS)
SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

# Tests and benchmarks leave the user's own build-id cache alone.
test test% bench bench% soak soak%: export SAMPLER_STORE := $(CURDIR)/build/store

SUPPORT_SOURCES := $(wildcard tests/support/*.c)
UNITS := $(filter-out tools/main.c,$(TOOL_SOURCES)) $(FORMAT_SOURCES) \
         $(filter %/eh_frame.c,$(WALKER_SOURCES))
UNIT_SUITES := $(basename $(notdir $(wildcard tests/unit/*.c)))
END_TO_END_SUITES := $(basename $(notdir $(wildcard tests/end_to_end/*.c)))
LONG_SUITES := targets install control privilege unsampled wall outside pack limits output signals \
               build_id_cache processes stand_in recorded_targets locks
WIDE_SUITES := $(basename $(notdir $(wildcard tests/wide/*.c)))

build/obj/asan/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) $(SANITIZERS) -O1 -c $< -o $@

build/obj/test/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) $(if $(filter tests/%,$<),-O0) -c $< -o $@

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

build/tests/wide/%: build/obj/test/tests/wide/%.o build/obj/test/support.a
	@mkdir -p $(@D)
	$(CC) $^ $(TEST_LIBS) -o $@

# Each folder adds its own to these, to TEST_PROGRAMS and to WIDE_PROGRAMS. The programs come first:
# others depend on them.
TESTS := $(UNIT_SUITES:%=test-unit-%) test-accuracy-demo \
         $(patsubst %,test-end_to_end-%,$(filter-out accuracy periodic $(LONG_SUITES),$(END_TO_END_SUITES)))
WIDE_TESTS := $(WIDE_SUITES:%=test-wide-%)
include tests/programs/programs.mk
include $(filter-out tests/programs/programs.mk,$(wildcard tests/*/*.mk))

test-unit-%: build/tests/unit/%
	@$<

test-end_to_end-%: build/tests/end_to_end/% all $(TEST_PROGRAMS)
	@$<

test-wide-%: build/tests/wide/% all $(TEST_PROGRAMS) $(WIDE_PROGRAMS)
	@$<

IN_PARALLEL = $(MAKE) --no-print-directory -j$$(nproc) --output-sync --keep-going

test-accuracy-%: build/tests/end_to_end/accuracy all $(TEST_PROGRAMS)
	@CK_RUN_CASE=$* $<

# A crowded machine hides threads from the scheduler's tick, so these have it to themselves.
ALONE_TESTS := test-accuracy-long test-accuracy-short test-accuracy-threads test-end_to_end-periodic

.PHONY: test test-long test-wide test-all
test:
	@$(IN_PARALLEL) $(TESTS)

test-long:
	@$(IN_PARALLEL) $(LONG_SUITES:%=test-end_to_end-%)
	@$(MAKE) --no-print-directory -j1 --keep-going $(ALONE_TESTS)

test-wide:
	@$(IN_PARALLEL) $(WIDE_TESTS)

test-all: test
	@$(MAKE) --no-print-directory test-long
	@$(MAKE) --no-print-directory test-wide
