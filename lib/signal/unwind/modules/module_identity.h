/* Finds which file a module was loaded from. Its number follows the name and the contents, not the
 * address, so nothing goes stale when a plug-in is closed and another takes its place. Signal-safe.
 */
#ifndef UNWIND_MODULE_IDENTITY_H
#define UNWIND_MODULE_IDENTITY_H

#include "signal/unwind/modules/module.h"

/* `name` is the loader's, which is empty for the program. Returns 0 if the file is new. */
uint32_t module_known_id(const struct module *module, const char *name);

/* Returns 0 if there are too many. A plug-in is what dlopen has brought. */
uint32_t module_new_id(const struct module *module, const char *name, bool is_plugin);

#endif
