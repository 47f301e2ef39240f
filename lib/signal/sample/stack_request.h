/* A JVM gives a thread's frames to that thread alone. So on the wall clock, the observer wakes a
 * blocked thread once, with a signal after which its wait goes on, and the thread tells its stack.
 * The answer holds for as long as the stack's bytes are the same. Signal-safe. */
#ifndef SAMPLE_STACK_REQUEST_H
#define SAMPLE_STACK_REQUEST_H

#include "signal/state/sample.h"

/* For the observer, which holds the thread's inspection lock. */

/* For a thread that is blocked in that system call, at `sp`, and whose stack is unknown from
 * `unknown` up. Returns the wait's fingerprint (see wall.h), or 0 if the thread must not be woken.
 */
uint64_t stack_request_prepare(struct thread *thread, long call, uintptr_t sp, uintptr_t unknown);

/* Whether to ask, once the lock is released. */
bool stack_request_is_due(struct thread *thread, uint64_t now);
void stack_request_send(const struct thread *thread);

/* For the handler of any SIGPROF, into which the request's may have been merged. Returns
 * whether there was a request. */
bool stack_request_answer(ucontext_t *context);

#endif
