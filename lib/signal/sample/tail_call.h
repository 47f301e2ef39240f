/* A function that ends by releasing a lock jumps to that call, and so is gone from the stack. It is
 * the one that held the lock. */
#ifndef SAMPLE_TAIL_CALL_H
#define SAMPLE_TAIL_CALL_H

#include "signal/state/sample.h"

/* For the calling thread's stack, as walked from a wrapper: if its innermost frame called something
 * other than the wrapper, adds that function. Signal-safe, with signals blocked. */
void tail_call_restore(struct trace *trace);

#endif
