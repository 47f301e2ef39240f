# This suite reads the tool's own tables of commands and options.

build/tests/end_to_end/manual: build/obj/test/tests/end_to_end/manual.o \
                               $(UNITS:%.c=build/obj/tool/%.o) build/obj/test/support.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(TEST_LIBS) $(LDLIBS) -o $@
