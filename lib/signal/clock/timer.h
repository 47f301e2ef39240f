/* The tick, through a CPU timer for each thread: a signal each time that the scheduler's tick lands
 * on it. */
#ifndef CLOCK_TIMER_H
#define CLOCK_TIMER_H

#include "signal/clock/clock.h"

extern const struct clock timer_clock;

/* The kernel's CPU timers move in whole ticks, so any shorter period fires on each. */
uint64_t timer_period_ns(void);

struct weight timer_weigh(struct thread *thread, const ucontext_t *context);

/* For a new thread, whose clocks have just started: see weights_charge_birth. */
void timer_charge_birth(struct thread *thread);

bool timer_runs_for(const struct thread *thread);

#endif
