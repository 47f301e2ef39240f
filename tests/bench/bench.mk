# `make bench`: sampler beside its peers. `make bench-NAME` runs one tests/bench/NAME.sh. Nothing
# here passes or fails; docs/performance.md explains the methods.

BENCHES := capture handler slowdown peers startup footprint accuracy periodic clocks first_report import functions reader gate verdicts outside pausing python runtimes page locks heap
BENCH_TOOLS := $(addprefix build/tests/bench/,capture cpu_time synthesize floor.so empty.so)

build/tests/bench/capture: tests/bench/capture.c build/obj/library/parts.a
	$(BUILD_PROGRAM) -lunwind -lz
build/tests/bench/cpu_time: tests/bench/cpu_time.c
	$(BUILD_PROGRAM)
build/tests/bench/synthesize: build/obj/test/tests/bench/synthesize.o build/obj/test/support.a
	@mkdir -p $(@D)
	$(CC) $^ -lz -o $@
build/tests/bench/floor.so: tests/bench/floor.c
	$(BUILD_PROGRAM) -shared -fPIC
build/tests/bench/empty.so:
	@mkdir -p $(@D)
	$(CC) -shared -x c /dev/null -o $@

bench-page: have-browser-deps all build/tests/browser/write_profile
	@tests/bench/page.sh

bench-%: all $(LIBRARY_TEST_PROGRAMS) $(BENCH_TOOLS)
	@tests/bench/$*.sh

build/tests/bench/lock_cost: tests/bench/lock_cost.c
	$(BUILD_PROGRAM)
bench-locks: build/tests/bench/lock_cost

bench-outside: $(PROGRAMS)/parts/static_split

.PHONY: bench
bench:
	@$(MAKE) --no-print-directory -s -j1 --keep-going $(BENCHES:%=bench-%)
