/* Takes a sample: from the interrupted registers to the ring. Signal-safe, with signals blocked. */
#ifndef SIGNAL_CAPTURE_H
#define SIGNAL_CAPTURE_H

#include "signal/clock.h"

/* Needs about 24 KB of stack. */
void capture_sample(struct thread *thread, enum signal_origin origin, const ucontext_t *context);

/* Once the session has stopped running, waits for the samples that were under way. */
void capture_await_all(void);

#endif
