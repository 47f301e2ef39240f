/* Gets a thread's Java frames from AsyncGetCallTrace, which works at any instruction and so has no
 * bias towards safepoints. */
#ifndef JVM_WALK_H
#define JVM_WALK_H

#include "signal/language/runtime.h"

/* Returns false if this JVM does not have the function. */
bool walk_init(void *library_of_jvm);

/* Widens the range in which a return address can be the JVM's. */
void walk_note_code(const void *start, size_t size);

/* Signal-safe. As struct runtime's `walk`. */
int walk_java_frames(const ucontext_t *context, const struct registers *from, uint64_t *frames,
                     int capacity, bool *is_cut);

#endif
