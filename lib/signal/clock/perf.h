/* The perf clock: a signal to one thread after each period that it spends running, provided that it
 * is in user code just then. A page of memory holds the event, so there is no descriptor for the
 * program to notice, and a forked child does not inherit it. Signal-safe, with signals blocked. */
#ifndef CLOCK_PERF_H
#define CLOCK_PERF_H

#include "signal/clock/clock.h"

/* Only a thread itself may start it. If that fails, a note says why, and it is not tried again
 * until the clock has been stopped. */
extern const struct clock perf_clock;

/* What is left for a tick to count, beside the thread's perf clock. */
enum tick_duty perf_duty_of_tick(struct thread *thread, const ucontext_t *context);

#endif
