/* Numbers the files that modules were loaded from, and remembers what the reader needs to find them
 * again. A number follows the name and the contents, not the address, so nothing goes stale when a
 * plug-in is closed and another takes its place. Signal-safe. */
#ifndef SIGNAL_MODULE_FILES_H
#define SIGNAL_MODULE_FILES_H

#include "signal/modules.h"

/* `name` is the loader's, which is empty for the program. Returns 0 if there are too many. */
uint32_t module_file_identify(const struct module *module, const char *name, bool *is_new);

struct module_record module_file_describe(uint32_t id);

#endif
