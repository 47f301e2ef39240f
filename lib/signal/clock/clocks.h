/* Chooses each thread's clocks. Signal-safe, with signals blocked.
 *
 * A run starts on ITIMER_PROF. In `auto`, a timer for each thread takes over at its first signal,
 * or sooner if the program's own code begins, starts a thread or wants ITIMER_PROF. A thread that
 * has run for a while also gets a perf clock or, failing that, an hrtimer. */
#ifndef CLOCK_CLOCKS_H
#define CLOCK_CLOCKS_H

#include "signal/clock/clock.h"

/* The clock that sent a SIGPROF, or NULL if none of ours did. */
const struct clock *clocks_sender(const siginfo_t *info);

/* The clock that is to weigh that signal. */
const struct clock *clocks_in_charge(const struct clock *sender, struct thread *thread,
                                     const ucontext_t *context);

/* For the handler: moves on to a better clock when it is time. `thread` may be NULL. */
void clocks_upgrade(struct thread *thread);

/* Whether it is time. Signals may be unblocked. */
bool clocks_upgrade_is_due(const struct thread *thread);

/* The rest need the threads' lock. Starting does nothing unless the session is running. */
void clocks_start(struct thread *thread);
void clocks_stop(struct thread *thread);

/* Gives each thread a timer in place of ITIMER_PROF, if that is armed. */
void clocks_leave_itimer(void);

/* The same for good. `armed` says that the program is about to have signals from it. */
void clocks_cede_itimer(bool armed);

/* Deletes one thread's timer, the caller's last. Returns false if none was left. */
bool clocks_give_back_timer(void);

#endif
