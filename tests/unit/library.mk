# The suites that test parts of the library, and the ring's once more under ThreadSanitizer.

LIBRARY_UNITS := $(filter-out %/string_functions.c,$(HANDLER_SOURCES)) \
                 $(addprefix lib/lifecycle/linking/,libunwind_loader.c own_files.c private_library.c) $(FORMAT_SOURCES)

build/obj/asan/library.a: $(LIBRARY_UNITS:%.c=build/obj/asan/%.o)
	rm -f $@ && $(AR) qcs $@ $^

$(addprefix build/tests/unit/,checked_reads clocks code_table private_library ring sandbox handler_utilities \
                              unwind unwind_data): build/obj/asan/library.a

build/tests/unit/ring_races: tests/unit/ring.c lib/signal/record/ring.c tests/support/main.c \
                             $(wildcard lib/signal/record/ring.h tests/support/suite.h)
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(TEST_FLAGS) -O1 -g -fsanitize=thread $(filter %.c,$^) $(TEST_LIBS) -o $@

# ThreadSanitizer cannot cope with the address randomisation of recent kernels.
TESTS += test-ring-races
test-ring-races: build/tests/unit/ring_races
	@TSAN_OPTIONS=halt_on_error=1 setarch -R $<
