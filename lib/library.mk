# The library, build/libsampler.so.

ARCH := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
HANDLER_SOURCES := $(wildcard lib/arch/$(ARCH)/*.c lib/signal/*/*.c lib/signal/*/*/*.c)
LIBRARY_SOURCES := $(HANDLER_SOURCES) $(wildcard lib/lifecycle/*.c lib/lifecycle/*/*.c lib/runtimes/*.c lib/interpose/*.c) \
                   $(FORMAT_SOURCES)
LIBRARY_OBJECTS := $(LIBRARY_SOURCES:%.c=build/obj/library/%.o)

# These come after a packager's flags. A handler that is moved to the program's stack is entered by
# a jump, so the library must not claim to support shadow stacks. Fortified calls are not all
# signal-safe. Without tail calls, our frames would show at the base of every thread.
NO_SHADOW_STACK := $(if $(filter aarch64,$(ARCH)),-mbranch-protection=none,-fcf-protection=none)
LIBRARY_FLAGS := -fPIC -fvisibility=hidden $(NO_SHADOW_STACK) -U_FORTIFY_SOURCE \
                 -Wp,-U_FORTIFY_SOURCE -foptimize-sibling-calls

# zlib is linked in and hidden, so that the program keeps its own. Binding everything at load keeps
# the loader out of the handler. The symbols, which lifecycle/linking/symbol_versions.c edits, share no page with code.
LIBRARY_LINK := -shared -Wl,-soname,$(SONAME) -Wl,-z,now,-z,nodelete,-z,defs -Wl,--gc-sections \
                -Wl,-z,separate-code -Wl,--hash-style=both \
                -Wl,-Bsymbolic-functions -Wl,--exclude-libs,ALL -Wl,--version-script=lib/libsampler.map

# A jump table would be one more cold page for each sample.
build/obj/library/lib/signal/unwind/%.o: LIBRARY_FLAGS += -fno-jump-tables
# qemu-user enters a handler with a misaligned stack, on which vector stores would fault.
build/obj/library/lib/signal/%.o: LIBRARY_FLAGS += -mgeneral-regs-only
build/obj/library/lib/signal/base/string_functions.o: LIBRARY_FLAGS += -ffreestanding -fno-lto
# Link-time optimisation would part a function from its .symver, and misses what assembly defines.
build/obj/library/lib/interpose/%.o build/obj/library/lib/arch/%.o: LIBRARY_FLAGS += -fno-lto

# Where the library looks first for libunwind, which it maps for itself. A relative path starts from
# the library's own folder.
LIBUNWIND_NAME := libunwind-$(ARCH).so.8
LIBUNWIND ?= $(dir $(realpath $(shell $(CC) -print-file-name=$(LIBUNWIND_NAME))))$(LIBUNWIND_NAME)
build/obj/%/lib/lifecycle/linking/libunwind_loader.o: BASE_FLAGS += -DLIBUNWIND_PATH='"$(LIBUNWIND)"'

build/obj/library/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) $(LIBRARY_FLAGS) -ffunction-sections -fdata-sections -c $< -o $@

build/libsampler.so: $(LIBRARY_OBJECTS) lib/libsampler.map
	$(CC) $(CFLAGS) $(LIBRARY_FLAGS) $(LDFLAGS) $(LIBRARY_LINK) $(LIBRARY_OBJECTS) -l:libz.a $(LDLIBS) -o $@

build/$(SONAME): build/libsampler.so
	ln -sf $(<F) $@

# The wrappers that are loaded only on request: lib/NAME becomes build/libsampler-NAME.so.
WRAPPER_NAMES := $(notdir $(wildcard lib/heap lib/locks))
WRAPPERS := $(WRAPPER_NAMES:%=build/libsampler-%.so)
objects_of = $(patsubst %.c,build/obj/library/%.o,$(1))

build/obj/library/lib/heap/%.o build/obj/library/lib/locks/%.o: LIBRARY_FLAGS += -fno-lto

build/libsampler-heap.so: $(call objects_of,$(wildcard lib/heap/*.c))
build/libsampler-locks.so: $(call objects_of,$(wildcard lib/locks/*.c))

$(WRAPPERS): build/obj/library/common.a lib/libsampler.map
	$(CC) $(CFLAGS) $(LIBRARY_FLAGS) $(LDFLAGS) $(subst $(SONAME),$(@F),$(LIBRARY_LINK)) \
	    $(filter %.o,$^) $(filter %.a,$^) $(LDLIBS) -o $@

# What they may borrow, each as a copy of its own.
build/obj/library/common.a: $(call objects_of,$(wildcard lib/arch/$(ARCH)/*.c lib/signal/base/*.c) \
                                              $(addprefix lib/lifecycle/linking/,next.c symbol_versions.c))
	rm -f $@ && $(AR) qcs $@ $^
