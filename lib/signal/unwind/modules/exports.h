/* Reads the symbols of one module, as the loader would, but with no lock. Signal-safe. */
#ifndef UNWIND_EXPORTS_H
#define UNWIND_EXPORTS_H

#include "signal/base/memory.h"
#include "signal/unwind/modules/module.h"

/* Where the module's ELF file defines it, or zeroes. */
struct address_range module_export(const struct module *module, const char *name);

/* A copy of its exported functions, as state/kept_exports.h reads them; or none, if the names in
 * its table come to more than `most_bytes`. */
struct bytes module_keep_exports(const struct module *module, size_t most_bytes);

#endif
