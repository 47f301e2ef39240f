/* Gets a thread's Java frames from AsyncGetCallTrace, which works at any instruction and so has no
 * bias towards safepoints. */
#ifndef JVM_WALK_H
#define JVM_WALK_H

#include "signal/language/runtime.h"

/* After vm_open. Returns false if this JVM does not have the function. */
bool walk_init(void);

/* Once the JVM has started: learns the range in which a return address can be its own. */
void walk_find_code_cache(void);

/* Signal-safe. As struct runtime's `add_frames`. */
bool walk_add_frames(struct reader *reader, struct unwound *stack);

#endif
