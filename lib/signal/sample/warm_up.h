/* A handler that last ran a millisecond ago waits for one cache miss after another. These fetch
 * side by side what it will need. Signal-safe, for the thread itself. */
#ifndef SAMPLE_WARM_UP_H
#define SAMPLE_WARM_UP_H

#include "signal/state/sample.h"

/* The handler's own code and data. */
void warm_up_for_signal(void);

/* The rules of the last stack, since most of this one will be the same. */
void warm_up_for_walk(const struct thread *thread);
void warm_up_remember(const struct thread *thread, const struct trace *trace);

#endif
