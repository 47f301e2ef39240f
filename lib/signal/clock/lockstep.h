/* Notices work that repeats in step with the scheduler's tick, whose samples then fall on the same
 * few points of its cycle. Its stacks look like those of any steady loop. What gives it away is its
 * deadline: a word that keeps pace with the time, in steps that are a simple fraction of the tick.
 * One thread at a time is watched for such a word, in its registers and on its stack. Signal-safe.
 */
#ifndef CLOCK_LOCKSTEP_H
#define CLOCK_LOCKSTEP_H

#include "signal/state/thread.h"

/* For a tick of the calling thread, where no other clock samples it. May raise NOTE_IN_STEP. */
void lockstep_watch(const struct thread *thread, const ucontext_t *context);

#endif
