# The programs that the library's tests profile.
#   targets/      each does something that profilers get wrong, and prints "ok" if it was unharmed
#   workloads/  each measures how its own time was split
#   parts/      libraries and small tools that the others use

PROGRAMS := build/tests/programs
PROGRAM_FLAGS := -D_GNU_SOURCE -Iinclude -Ilib -Itests/programs -O2 -g -pthread -MMD -MP
PROGRAM_SOURCES := $(wildcard tests/programs/targets/*.c tests/programs/targets/*.cc tests/programs/workloads/*.c)
PARTS := plugin_a.so plugin_b.so static_program perf_is_allowed dispatch_is_allowed against_backtrace \
         controlled libopens_libunwind.so named_code waiting_unoptimised

LIBRARY_TEST_PROGRAMS := $(addprefix build/,$(basename $(PROGRAM_SOURCES))) \
                         $(addprefix $(PROGRAMS)/parts/,$(PARTS)) \
                         $(addprefix build/demo/,split labels)
TEST_PROGRAMS += $(LIBRARY_TEST_PROGRAMS)
WIDE_PROGRAMS += $(addprefix build/,$(basename $(wildcard tests/programs/targets/*.go))) \
                 $(PROGRAMS)/parts/Stress.class build/demo/Split.class

BUILD_PROGRAM = @mkdir -p $(@D); \
                $(CC) $(PROGRAM_FLAGS) $(OWN_FLAGS) $(filter %.c %.a,$^) $(OWN_LIBS) $(LDLIBS) -o $@

$(PROGRAMS)/targets/%: tests/programs/targets/%.c
	$(BUILD_PROGRAM)
$(PROGRAMS)/workloads/%: tests/programs/workloads/%.c
	$(BUILD_PROGRAM)
$(PROGRAMS)/parts/%: tests/programs/parts/%.c
	$(BUILD_PROGRAM)
$(PROGRAMS)/parts/plugin_%.so: tests/programs/parts/plugin.c
	$(BUILD_PROGRAM) -shared -fPIC -DNAME=burn_in_plugin_$* $(if $(filter b,$*),-DFRAME_BYTES=900)
$(PROGRAMS)/parts/lib%.so: tests/programs/parts/%.c
	$(BUILD_PROGRAM) -shared -fPIC

NAMESAKES := $(addprefix $(PROGRAMS)/parts/namesakes/,liblzma.so.5 libunwind.so.8 $(LIBUNWIND_NAME))
$(NAMESAKES): tests/programs/parts/namesake.c
	$(BUILD_PROGRAM) -shared -fPIC -Wl,-soname,$(@F)

$(PROGRAMS)/parts/waiting_unoptimised: tests/programs/workloads/waiting.c
	$(BUILD_PROGRAM) -O0

$(PROGRAMS)/parts/%.class: tests/programs/parts/%.java
	$(JDK)/bin/javac -d $(@D) $<

$(PROGRAMS)/targets/%: tests/programs/targets/%.cc
	@mkdir -p $(@D)
	$(CXX) $(PROGRAM_FLAGS) $< -o $@

$(PROGRAMS)/targets/%: tests/programs/targets/%.go
	@mkdir -p $(@D)
	GOCACHE=$(CURDIR)/build/go-cache CGO_ENABLED=1 go build -o $@ $<

build/obj/library/parts.a: $(filter-out %/load.o %/string_functions.o \
                                         build/obj/library/lib/interpose/%,$(LIBRARY_OBJECTS))
	rm -f $@ && $(AR) qcs $@ $^

$(PROGRAMS)/parts/against_backtrace: build/obj/library/parts.a
$(PROGRAMS)/parts/against_backtrace: private OWN_LIBS := -lz
$(PROGRAMS)/parts/controlled: build/$(SONAME)
$(PROGRAMS)/parts/controlled: private OWN_LIBS := -Lbuild -lsampler -Wl,-z,now -Wl,-rpath,'$$ORIGIN/..'
$(PROGRAMS)/parts/static_program: private OWN_FLAGS := -static
$(PROGRAMS)/targets/address_sanitizer $(PROGRAMS)/targets/address_sanitizer_options: \
    private OWN_FLAGS := -fsanitize=address
$(PROGRAMS)/targets/built_for_gprof: private OWN_FLAGS := -pg
$(PROGRAMS)/targets/own_allocator: private OWN_LIBS := -lutil
$(PROGRAMS)/targets/own_libc_functions: private OWN_FLAGS := -rdynamic
$(PROGRAMS)/targets/own_libunwind: private OWN_LIBS := -lunwind-$(ARCH) -lunwind
$(PROGRAMS)/targets/coroutines $(PROGRAMS)/targets/work_in_handlers: private OWN_FLAGS := -Wl,-z,now
$(PROGRAMS)/targets/outside_main: $(PROGRAMS)/parts/libeager_library.so
$(PROGRAMS)/targets/outside_main: private OWN_LIBS := -L$(PROGRAMS)/parts -leager_library \
                                                    -Wl,-rpath,'$$ORIGIN/../parts'
$(PROGRAMS)/targets/own_library_versions: private OWN_LIBS := -Wl,-rpath,'$$ORIGIN/../parts/namesakes'
$(PROGRAMS)/targets/own_library_versions: $(NAMESAKES)
