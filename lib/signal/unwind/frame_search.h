/* Finds a frame pointer that nobody has saved. Of a blocked thread the kernel tells only SP and PC,
 * and that is not enough for a function built with -O0 or -fno-omit-frame-pointer. Signal-safe. */
#ifndef UNWIND_FRAME_SEARCH_H
#define UNWIND_FRAME_SEARCH_H

#include "signal/unwind/target.h"

/* The frame pointer of the function that is at `pc` with this stack pointer, or 0 if in doubt. */
uintptr_t frame_search(struct target *target, const struct module *module, uintptr_t pc,
                       uintptr_t stack_pointer);

#endif
