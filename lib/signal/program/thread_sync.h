/* Takes in the masks and the alternate stacks of the threads that ran before our handlers stood in
 * front. Only a thread itself can change those, so each of the others is sent a signal. */
#ifndef PROGRAM_THREAD_SYNC_H
#define PROGRAM_THREAD_SYNC_H

#include <stdint.h>

/* Once, when our handlers are in place. It does not wait for the other threads. Signals must be
 * blocked; `mask` is the caller's own, and the result is the one for it to restore. */
uint64_t thread_sync_all(uint64_t mask);

#endif
