/* Downloads from debuginfod servers. The client library, and the network stack that it brings, is
 * loaded only when the user asks for this. */
#ifndef SYMBOLS_DEBUGINFOD_H
#define SYMBOLS_DEBUGINFOD_H

#include "symbols/elf/elf_file.h"

/* `kind` is "executable" or "debuginfo". Complains, once, if no download can work. */
struct elf_file debuginfod_fetch(const char *kind, const char *build_id);

#endif
