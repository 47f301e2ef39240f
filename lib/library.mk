# The library, build/libsampler.so.

LIBRARY_SOURCES := $(wildcard lib/signal/*.c lib/runtime/*.c lib/interpose/*.c) $(FORMAT_SOURCES)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=build/obj/library/%.o)

# A handler that is moved to the program's stack is entered by a jump, so the library must not
# claim to support shadow stacks. Fortified calls are not all signal-safe.
LIBRARY_FLAGS := -fPIC -fvisibility=hidden -fcf-protection=none -U_FORTIFY_SOURCE \
                 -ffunction-sections -fdata-sections

# zlib is linked in and hidden, so that the program keeps its own. Binding everything at load keeps
# the loader out of the handler. The last two options save page faults in every process that starts.
LIBRARY_LINK := -shared -Wl,-soname,$(SONAME) -Wl,-z,now,-z,nodelete,-z,defs -Wl,--gc-sections \
                -Wl,-Bsymbolic-functions -Wl,--exclude-libs,ALL \
                -Wl,--sort-section=name -Wl,-z,noseparate-code

build/obj/library/lib/runtime/string_functions.o: LIBRARY_FLAGS += -ffreestanding -fno-lto

# Where the library looks first for libunwind, which it maps for itself.
LIBUNWIND ?= $(dir $(realpath $(shell $(CC) -print-file-name=libunwind-x86_64.so.8)))libunwind-x86_64.so.8
build/obj/library/lib/runtime/libunwind_loader.o: LIBRARY_FLAGS += -DLIBUNWIND_PATH='"$(filter /%,$(LIBUNWIND))"'

build/obj/library/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(LIBRARY_FLAGS) -c $< -o $@

build/libsampler.so: $(LIBRARY_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) $(LIBRARY_LINK) $^ -l:libz.a -o $@

build/$(SONAME): build/libsampler.so
	ln -sf $(<F) $@
