/* What a module's ELF notes say of it. Signal-safe. */
#ifndef UNWIND_MODULE_NOTES_H
#define UNWIND_MODULE_NOTES_H

#include "signal/unwind/modules/module.h"

/* Empty if it has none, or one that is too long. */
struct bytes module_build_id(const struct module *module);

bool module_is_go(const struct module *module);

#endif
