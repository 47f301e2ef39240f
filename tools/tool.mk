# The reader, build/sampler.

TOOL_SOURCES := $(wildcard tools/*.c tools/*/*.c)
TOOL_FLAGS := -Itools
TOOL_LIBS := -ldw -lelf -liberty -lzstd -lz -lm

build/obj/tool/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(TOOL_FLAGS) -c $< -o $@

# page.c embeds these, which the compiler's own list of dependencies leaves out.
$(foreach kind,tool asan fuzz,build/obj/$(kind)/tools/views/page.o): $(wildcard tools/views/page/*)

# The library looks for this symbol, so as not to profile the tool by accident.
build/sampler: $(patsubst %.c,build/obj/tool/%.o,$(TOOL_SOURCES) $(FORMAT_SOURCES))
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--defsym=sampler_is_the_reader=main \
	    -Wl,--export-dynamic-symbol=sampler_is_the_reader $^ $(TOOL_LIBS) $(LDLIBS) -o $@
