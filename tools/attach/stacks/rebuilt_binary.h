/* Puts a binary together again from what a process has loaded of it. */
#ifndef ATTACH_REBUILT_BINARY_H
#define ATTACH_REBUILT_BINARY_H

#include "attach/perf/event.h"

/* An ELF file with no sections, which the caller frees; or no bytes. */
struct bytes rebuilt_binary(uint32_t tid, const struct mapped_file *code);

#endif
