# The reader, build/sampler.

TOOL_SOURCES := $(wildcard tools/*.c tools/*/*.c tools/*/*/*.c)
TOOL_FLAGS := -Itools
TOOL_LIBS := -ldw -lelf -liberty -ljansson -lzstd -lz -lm

# Out-of-process recording has the library's walker, with a target of its own. The linker drops what
# only a handler needs.
WALKER_SOURCES := $(filter-out %/own_target.c %/modules.c %/module_identity.c,\
                               $(wildcard lib/signal/unwind/*.c lib/signal/unwind/*/*.c)) \
                  $(addprefix lib/arch/$(ARCH)/,decode.c instructions.c) \
                  $(addprefix lib/signal/base/,footprint.c intern.c libc.c sys.c text.c) \
                  lib/signal/state/notes.c \
                  $(addprefix lib/lifecycle/,file_name.c $(addprefix linking/,libunwind_loader.c own_files.c private_library.c))
# It also writes its profile as the library does.
WALKER_SOURCES += $(addprefix lib/signal/base/,bpf.c descriptor.c sandbox.c) \
                  $(addprefix lib/signal/record/,chunk_writer.c file/claim.c code_table.c file/file_locks.c \
                                                 file/files.c perf_map.c)
# And it reads Python's frames with the library's code.
PYTHON_SOURCES := $(wildcard lib/signal/language/python*.c) lib/signal/language/reader.c \
                  lib/signal/state/methods.c lib/signal/base/memory.c
# And Java's with the agent's.
HOTSPOT_SOURCES := $(wildcard lib/hotspot/*.c)
BORROWED_SOURCES := $(WALKER_SOURCES) $(PYTHON_SOURCES) $(HOTSPOT_SOURCES)
TOOL_OBJECTS := $(patsubst %.c,build/obj/tool/%.o,$(TOOL_SOURCES) $(FORMAT_SOURCES) $(BORROWED_SOURCES))

build/obj/tool/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(TOOL_FLAGS) $(if $(filter $<,$(BORROWED_SOURCES)),-ffunction-sections) -c $< -o $@

# page.c embeds these, which the compiler's own list of dependencies leaves out.
$(foreach kind,tool asan fuzz,build/obj/$(kind)/tools/html/page.o): $(wildcard tools/html/*.html tools/html/*/*)

# The library looks for this symbol, so as not to profile the tool by accident.
build/sampler: $(TOOL_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections -Wl,--defsym=sampler_is_the_reader=main \
	    -Wl,--export-dynamic-symbol=sampler_is_the_reader $^ $(TOOL_LIBS) $(LDLIBS) -o $@

# It prints VERSION.
build/obj/tool/tools/main.o: Makefile
