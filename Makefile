# sampler: `make` builds the library and the tool into build/. docs/testing.md lists the checks.

VERSION := 0.2.0
SONAME := libsampler.so.0

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wconversion
BASE_FLAGS := -std=c11 -D_GNU_SOURCE -DSAMPLER_VERSION='"$(VERSION)"' \
              -DSAMPLER_SONAME='"$(SONAME)"' -Iinclude -Ilib
# Before glibc 2.34, these are not part of libc.
LDLIBS += -Wl,--as-needed -lpthread -ldl -lrt
COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) -MMD -MP $(CPPFLAGS) $(CFLAGS)

FORMAT_SOURCES := $(wildcard lib/format/*.c lib/settings/*.c lib/path/*.c)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

include lib/library.mk
include lib/jvm/jvm.mk
include tools/tool.mk
include tools/package/package.mk
include demo/demo.mk
include tests/tests.mk
include tests/lint.mk

all: build/libsampler.so build/$(SONAME) build/sampler $(WRAPPERS) $(AGENT)

# Packages, by Debian's and Ubuntu's names --------------------------------------------------------

BUILD_PACKAGES := gcc libc6-dev libunwind-dev zlib1g-dev libdw-dev libelf-dev libiberty-dev \
                  libzstd-dev libjansson-dev
TEST_PACKAGES := check pkg-config g++ perl-base bsdutils mount util-linux
# Each suite of tests/wide may add its own.
WIDE_PACKAGES += clang lld golang-go=go libjemalloc2 sqlite3 python3 lua5.4 perl xz-utils zstd \
                 default-jdk-headless=javac libdebuginfod1
SOAK_PACKAGES := redis-server redis-tools nginx-light curl git libpython3.11-testsuite postgresql \
                 stress-ng
BENCH_PACKAGES := redis-server redis-tools google-perftools linux-perf=perf time nginx-light wrk heaptrack
LINT_PACKAGES := clang-format clang-tidy shellcheck libclang-rt-dev

.PHONY: deps test-deps test-all-deps soak-deps bench-deps lint-deps
deps:
	@.ci/install-missing $(BUILD_PACKAGES)
test-deps: deps
	@.ci/install-missing $(TEST_PACKAGES)
test-all-deps: test-deps
	@.ci/install-missing $(sort $(WIDE_PACKAGES))
	@$(MAKE) --no-print-directory browser-deps
soak-deps: test-all-deps
	@.ci/install-missing $(SOAK_PACKAGES)
bench-deps: test-all-deps
	@.ci/install-missing $(BENCH_PACKAGES)
lint-deps: test-all-deps
	@.ci/install-missing $(LINT_PACKAGES)

# `make -j deps demo` must not start compiling before the packages are there.
ifneq ($(filter deps %-deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

# Installing --------------------------------------------------------------------------------------

LIBRARY_FILE := libsampler.so.$(VERSION)
INSTALLED := $(BINDIR)/sampler $(INCLUDEDIR)/sampler.h $(DATADIR)/man/man1/sampler.1 \
             $(DATADIR)/bash-completion/completions/sampler $(LIBDIR)/pkgconfig/sampler.pc \
             $(DATADIR)/zsh/site-functions/_sampler $(DATADIR)/fish/vendor_completions.d/sampler.fish \
             $(addprefix $(LIBDIR)/,$(LIBRARY_FILE) $(SONAME) libsampler.so libsampler-jvm.so $(notdir $(WRAPPERS)))
REFRESH_LOADER = if [ -z "$(DESTDIR)" ] && [ "$$(id -u)" = 0 ]; then /sbin/ldconfig; fi

.PHONY: install uninstall dist
install: all
	install -D -m 755 build/sampler "$(DESTDIR)$(BINDIR)/sampler"
	install -D -m 644 include/sampler.h "$(DESTDIR)$(INCLUDEDIR)/sampler.h"
	install -D -m 644 docs/sampler.1 "$(DESTDIR)$(DATADIR)/man/man1/sampler.1"
	install -D -m 644 tools/completion/sampler.bash "$(DESTDIR)$(DATADIR)/bash-completion/completions/sampler"
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/zsh/site-functions" tools/completion/_sampler
	install -D -m 644 -t "$(DESTDIR)$(DATADIR)/fish/vendor_completions.d" tools/completion/sampler.fish
	install -D -m 755 build/libsampler.so "$(DESTDIR)$(LIBDIR)/$(LIBRARY_FILE)"
	install -m 755 $(WRAPPERS) $(AGENT) "$(DESTDIR)$(LIBDIR)"
	ln -sf $(LIBRARY_FILE) "$(DESTDIR)$(LIBDIR)/$(SONAME)"
	ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/libsampler.so"
	sed -e 's|@LIBDIR@|$(LIBDIR)|; s|@INCLUDEDIR@|$(INCLUDEDIR)|; s|@VERSION@|$(VERSION)|' \
	    lib/sampler.pc.in | install -D -m 644 /dev/stdin "$(DESTDIR)$(LIBDIR)/pkgconfig/sampler.pc"
	@$(REFRESH_LOADER)

uninstall:
	rm -f $(foreach file,$(INSTALLED),"$(DESTDIR)$(file)")
	@$(REFRESH_LOADER)

DIST := build/sampler-$(VERSION).tar.gz
dist:
	@mkdir -p build
	tar -czf "$(DIST)" --transform 's|^|sampler-$(VERSION)/|S' --sort=name \
	    --owner=0 --group=0 --numeric-owner --exclude=node_modules Makefile README.md CHANGELOG.md LICENSE \
	    .ci .clang-format .clang-tidy .gitignore .shellcheckrc demo docs include lib tests tools

clean:
	rm -rf build

-include $(shell find build -type f -name '*.d' 2>/dev/null)
