# sampler: `make` builds the library and the tool into build/. README.md lists the other targets.

VERSION := 0.1.0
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
COMPILE = $(CC) $(BASE_FLAGS) $(WARNINGS) -MMD -MP $(CPPFLAGS) $(CFLAGS)

FORMAT_SOURCES := $(wildcard lib/format/*.c)

.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean

include lib/library.mk
include tools/tool.mk
include demo/demo.mk
include tests/tests.mk

all: build/libsampler.so build/$(SONAME) build/sampler

clean:
	rm -rf build

-include $(shell find build -name '*.d' 2>/dev/null)
