/* Finds the FDE for an address: by the linker's index, .eh_frame_hdr, or else by one of our own,
 * which needs nothing but the module's mapped segments. Signal-safe for one caller at a time. */
#ifndef UNWIND_FDE_INDEX_H
#define UNWIND_FDE_INDEX_H

#include "signal/unwind/modules/module.h"

/* As eh_frame_find. */
uintptr_t fde_index_find(const struct module *module, uintptr_t address);

#endif
