/* Finds registers that nobody has saved: of a blocked thread the kernel tells only SP and PC. Each
 * search gives 0 if in doubt. Signal-safe; the modules are pinned. */
#ifndef UNWIND_REGISTER_SEARCH_H
#define UNWIND_REGISTER_SEARCH_H

#include "signal/unwind/target.h"

/* The frame pointer, which a function built with -O0 or -fno-omit-frame-pointer needs. */
uintptr_t frame_search(struct target *target, const struct module *module, uintptr_t pc,
                       uintptr_t stack_pointer);

/* The link register, where a function that calls nothing may keep its return address. `caller_sp`
 * is the stack pointer without the function's own frame. */
uintptr_t link_search(struct target *target, uintptr_t pc, uintptr_t caller_sp);

#endif
