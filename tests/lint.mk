# `make lint`: layout, static analysis and types. Users' builds have no -Werror; this does.

SOURCES := $(shell find lib tools demo -name '*.c')
TEST_SOURCES := $(shell find tests -name node_modules -prune -o \( -name '*.c' -o -name '*.cc' \) -print)
HEADERS := $(shell find include lib tools tests -name node_modules -prune -o -name '*.h' -print)
SCRIPTS := $(wildcard .ci/*) tools/completion/sampler.bash $(wildcard tools/*/*.sh tests/*/*.sh tests/programs/*/*.sh)
LINT_FLAGS = $(TEST_FLAGS) $(JVM_FLAGS) -Itests/programs -Wno-unknown-attributes

# What is for aarch64 alone is checked as that processor sees it.
types-lib@arch@aarch64@%: CC := aarch64-linux-gnu-gcc
tidy-lib@arch@aarch64@%: LINT_FLAGS += --target=aarch64-linux-gnu
tidy-tests@platforms@wide_vectors.c tidy-tests@platforms@vector_frame.c: \
    LINT_FLAGS += --target=aarch64-linux-gnu -march=armv8-a+sve

tidy-tests@programs@python@%: LINT_FLAGS += $(patsubst -I%,-isystem %,$(shell pkg-config --cflags python3))
tidy-tests@programs@names@twins.cc: LINT_FLAGS += -DLINKAGE=

types-%:
	@$(CC) $(BASE_FLAGS) $(TOOL_FLAGS) $(JVM_FLAGS) $(WARNINGS) -Werror -O2 -c $(subst @,/,$*) -o /dev/null

tidy-%.c:
	@clang-tidy --quiet $(subst @,/,$*).c -- $(BASE_FLAGS) $(LINT_FLAGS) 2>&1 | \
	    { ! grep -v '^[0-9]* warnings\? generated'; }
tidy-%.cc:
	@clang-tidy --quiet $(subst @,/,$*).cc -- -std=c++17 $(LINT_FLAGS) 2>&1 | \
	    { ! grep -v '^[0-9]* warnings\? generated'; }

# There, char is unsigned and the kernel's types differ.
shared-types-aarch64:
	@headers=$$(tools/package/sysroot.sh aarch64)/debian/usr/include && \
	aarch64-linux-gnu-gcc $(BASE_FLAGS) $(TOOL_FLAGS) $(JVM_FLAGS) $(WARNINGS) -Werror -fsyntax-only \
	    -idirafter $$headers -idirafter $$headers/aarch64-linux-gnu $(filter-out lib/arch/%,$(SOURCES))

.PHONY: lint shared-types-aarch64
lint: check-javascript
	@clang-format --dry-run --Werror $(SOURCES) $(TEST_SOURCES) $(HEADERS)
	shellcheck --external-sources $(SCRIPTS)
	$(JDK)/bin/javac -Xlint:all -Werror -d build/lint demo/*.java
	@$(MAKE) --no-print-directory -j$$(nproc) --keep-going --output-sync shared-types-aarch64 \
	    $(addprefix types-,$(subst /,@,$(SOURCES))) \
	    $(addprefix tidy-,$(subst /,@,$(SOURCES) $(TEST_SOURCES)))
