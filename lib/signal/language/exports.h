/* Looks a symbol up in one module, as the loader would, but with no lock. Signal-safe. */
#ifndef LANGUAGE_EXPORTS_H
#define LANGUAGE_EXPORTS_H

#include "signal/base/memory.h"
#include "signal/unwind/module.h"

/* Where the module's ELF file defines it, or zeroes. */
struct address_range module_export(const struct module *module, const char *name);

#endif
