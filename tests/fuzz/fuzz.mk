# Every tests/fuzz/NAME.c is a libFuzzer target. `make fuzz` runs each for FUZZ_SECONDS, and
# `make fuzz-NAME` runs one; they need clang. tests/fuzz/corpus/NAME holds its seeds and every input
# that ever broke it, and `make test` replays those with the ordinary compiler.

FUZZ_SECONDS ?= 600
FUZZ_TARGETS := $(basename $(notdir $(wildcard tests/fuzz/*.c)))
TESTS += $(FUZZ_TARGETS:%=test-fuzz-%)

build/obj/fuzz/%.o: CC = clang
build/obj/fuzz/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(TEST_FLAGS) $(SANITIZERS) -fsanitize=fuzzer-no-link -O1 -c $< -o $@

build/obj/fuzz/units.a: $(patsubst %.c,build/obj/fuzz/%.o,$(UNITS) tests/fuzz/support/exercise.c)
	rm -f $@ && $(AR) qcs $@ $^

build/obj/fuzz/library.a: $(patsubst %.c,build/obj/fuzz/%.o,\
                              $(filter-out %/string_functions.c,$(HANDLER_SOURCES)))
	rm -f $@ && $(AR) qcs $@ $^

LIBRARY_TARGETS := machine_code remote_walk perf_map python_lines seccomp_filter unwind_table \
                   v8_objects jitdump java_frames
$(LIBRARY_TARGETS:%=build/fuzz/%): build/obj/fuzz/library.a
$(LIBRARY_TARGETS:%=build/tests/fuzz/%): build/obj/asan/library.a

# The walker as the tool has it.
REMOTE_WALKER := $(patsubst %.c,%.o,$(WALKER_SOURCES))
build/fuzz/remote_walk: $(REMOTE_WALKER:%=build/obj/fuzz/%)
build/tests/fuzz/remote_walk: $(REMOTE_WALKER:%=build/obj/asan/%)

JAVA_WALKER := $(REMOTE_WALKER) $(patsubst %.c,%.o,$(HOTSPOT_SOURCES) lib/signal/state/methods.c)
build/fuzz/java_frames: $(JAVA_WALKER:%=build/obj/fuzz/%)
build/tests/fuzz/java_frames: $(JAVA_WALKER:%=build/obj/asan/%)

OBJECTS_THEN_ARCHIVES = $(filter %.o,$^) $(filter %.a,$^)

build/fuzz/%: build/obj/fuzz/tests/fuzz/%.o build/obj/fuzz/units.a
	@mkdir -p $@.corpus
	clang $(SANITIZERS) -fsanitize=fuzzer $(OBJECTS_THEN_ARCHIVES) $(TOOL_LIBS) -o $@

build/tests/fuzz/%: build/obj/asan/tests/fuzz/%.o build/obj/asan/tests/fuzz/support/replay.o \
                    build/obj/asan/tests/fuzz/support/exercise.o build/obj/asan/units.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZERS) $(OBJECTS_THEN_ARCHIVES) $(TOOL_LIBS) -o $@

test-fuzz-%: build/tests/fuzz/%
	@$< tests/fuzz/corpus/$*/* >/dev/null

fuzz-%: build/fuzz/%
	nice $< -max_total_time=$(FUZZ_SECONDS) -timeout=10 -close_fd_mask=3 -print_final_stats=1 \
	    -artifact_prefix=tests/fuzz/corpus/$*/ $<.corpus tests/fuzz/corpus/$*

.PHONY: fuzz
fuzz: $(FUZZ_TARGETS:%=fuzz-%)
