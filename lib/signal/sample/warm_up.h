/* A walk learns each rule's place from the frame before, and so waits for one cache miss after
 * another. But most of a stack is as it last was, so those rules can be fetched side by side.
 * Signal-safe, for the thread itself. */
#ifndef SAMPLE_WARM_UP_H
#define SAMPLE_WARM_UP_H

#include "signal/state/sample.h"

void warm_up_for_walk(const struct thread *thread);
void warm_up_remember(const struct thread *thread, const struct trace *trace);

#endif
