/* Takes threads in as they start and lets them go as they end. */
#ifndef LIFECYCLE_THREADS_H
#define LIFECYCLE_THREADS_H

#include "signal/state/thread.h"

/* What the program asked for. */
struct thread_start {
    void *(*posix)(void *); /* one of these two */
    int (*c11)(void *);
    void *argument;
    size_t stack_size;
};

bool threads_init(void);

/* For the creator: what a new thread will need, or NULL if there is no memory. If the thread then
 * fails to start, the creator releases it. */
struct thread *threads_prepare(struct thread_start start);
void threads_release(struct thread *thread);

/* For a last try at starting a thread: gives back the spare stacks and the wall clock's thread. The
 * caller starts the latter again afterwards. */
void threads_make_room(void);

/* For the new thread, before any of the program's code. */
const struct thread_start *threads_enter(struct thread *thread);

/* The calling thread, taken in now if it was not seen to start. NULL if there is no memory. */
struct thread *threads_adopt_caller(void);

/* The reverse, which gives the thread its own alternate stack and mask back. */
void threads_release_caller(void);

#endif
