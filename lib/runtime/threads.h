/* Takes threads in as they start and lets them go as they end. */
#ifndef RUNTIME_THREADS_H
#define RUNTIME_THREADS_H

#include "signal/thread.h"

bool threads_init(void);

/* For the creator: what a new thread will need, or NULL if there is no memory. If the thread then
 * fails to start, the creator releases it. */
struct thread *threads_prepare(size_t stack_size);
void threads_release(struct thread *thread);

/* For the new thread, before any of the program's code. */
void threads_enter(struct thread *thread);

/* The calling thread, taken in now if it was not seen to start. NULL if there is no memory. */
struct thread *threads_adopt_caller(void);

/* Makes our stack the calling thread's alternate signal stack. Signal-safe. */
void threads_install_own_stack(const struct thread *thread);

/* Forgets every thread but the caller. Signal-safe, with signals blocked. */
void threads_after_fork(void);

#endif
