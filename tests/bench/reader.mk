build/tests/bench/synthesize: build/obj/test/tests/bench/synthesize.o build/obj/test/support.a
	@mkdir -p $(@D)
	$(CC) $^ -lz -o $@
