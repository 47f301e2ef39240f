/* The tick, through ITIMER_PROF, of which a process has one. Its signals are merged across
 * processors and can wake a sleeping thread, it coarsens clock() to whole ticks, and it survives an
 * exec. All but itimer_is_armed need the threads' lock. */
#ifndef CLOCK_ITIMER_H
#define CLOCK_ITIMER_H

#include "signal/clock/clock.h"

/* It runs for every thread while it is armed. */
extern const struct clock itimer_clock;

/* If the session is running, and its mode calls for it. */
void itimer_arm(void);

/* The same in any mode. Returns whether it is now armed. */
bool itimer_stand_in(void);

/* Returns whether it was armed. */
bool itimer_disarm(void);
bool itimer_is_armed(void);

/* The libraries' constructors have run. An exec that no wrapper sees would leave the timer to kill
 * the next program, so from now on it gives way to a thread's own timer at once. */
void itimer_leave_before_program(void);

/* It is never armed again. */
void itimer_cede(void);

/* Its signals, which can outlast it, are the program's from now on. */
void itimer_disown_signals(void);

#endif
