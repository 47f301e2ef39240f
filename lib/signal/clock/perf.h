/* The perf clock: a signal to one thread after each period that it spends running, provided that it
 * is in user code just then. A page of memory holds the event, so there is no descriptor for the
 * program to notice, and a forked child does not inherit it. Signal-safe, with signals blocked. */
#ifndef CLOCK_PERF_H
#define CLOCK_PERF_H

#include "signal/clock/clock.h"

/* Only a thread itself may start it. If that fails, a note says why, and it is not tried again
 * until the clock has been stopped. */
extern const struct clock perf_clock;

bool perf_runs_for(const struct thread *thread);

/* Changes the period, once, for a thread that turns out to follow a clock. */
void perf_suit_pace(struct thread *thread);

/* The system's first event takes 10 ms to open. Any later one, or a refusal, takes microseconds. */
bool perf_is_quick_to_try(void);

/* What is left for a tick to count, beside the thread's perf clock. */
enum tick_duty perf_duty_of_tick(struct thread *thread, const ucontext_t *context);

#endif
