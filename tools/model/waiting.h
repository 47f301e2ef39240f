/* What a wall-clock profile's waits mean to the program: which call each one is, and which threads
 * only wait for work. `libraries` is as in own_code.h. */
#ifndef MODEL_WAITING_H
#define MODEL_WAITING_H

#include "model/profile.h"

/* The frame of the call that own code made, and that led to a stack's wait. If there is no such
 * call, the innermost frame of code. */
uint32_t waiting_call(const struct profile *profile, uint32_t stack, const bool *libraries);

/* Ends each wait at the call into the native library that made it, so that pthread_mutex_lock
 * stands for all the way down to the futex. */
void waiting_drop_internals(struct profile *profile);

/* Sets `is_idle` in the waits of threads that only idle, and in those of a runtime's or a pool's
 * threads between tasks; but in none if every thread only idles. It needs whole stacks, and
 * KEEP_WAITERS or KEEP_THREADS. */
void waiting_find_idle(struct profile *profile);

#endif
