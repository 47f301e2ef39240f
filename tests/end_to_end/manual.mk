# This suite reads the tool's own tables of commands and options.

build/tests/end_to_end/manual: build/obj/test/tests/end_to_end/manual.o \
                               $(filter-out %/tools/main.o,$(TOOL_OBJECTS)) build/obj/test/support.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -Wl,--gc-sections $^ $(TEST_LIBS) $(LDLIBS) -o $@
