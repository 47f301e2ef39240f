/* /proc gives only SP and PC of a blocked thread. A function that calls nothing may keep its return
 * address in the link register, and this works that out. Signal-safe; the modules are pinned. */
#ifndef UNWIND_LINK_SEARCH_H
#define UNWIND_LINK_SEARCH_H

#include "signal/unwind/target.h"

/* Gives 0 if it cannot tell. `caller_sp` is the stack pointer without the function's own frame. */
uintptr_t link_search(struct target *target, uintptr_t pc, uintptr_t caller_sp);

#endif
