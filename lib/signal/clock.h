/* What makes SIGPROF arrive. Signal-safe; unless a function says otherwise, the caller holds the
 * threads' lock.
 *
 * The tick is a signal each time that the scheduler's tick lands on a thread. A run starts on
 * ITIMER_PROF. In `auto`, a timer for each thread takes over at its first signal, or sooner if the
 * program starts a thread or wants ITIMER_PROF: a process-wide timer's signals are merged across
 * processors and can wake a sleeping thread, it coarsens clock() to whole ticks, and it survives an
 * exec that bypasses libc. A thread that has run for a while also gets a perf clock. */
#ifndef SIGNAL_CLOCK_H
#define SIGNAL_CLOCK_H

#include "signal/thread.h"

enum signal_origin { FROM_PROGRAM, FROM_ITIMER, FROM_TIMER, FROM_PERF };

/* Needs no lock. */
enum signal_origin clock_origin(const siginfo_t *info);

void clock_start_all(void);
void clock_stop_all(void);

/* These do nothing unless the session is running. */
void clock_start(struct thread *thread);
void clock_charge_birth(struct thread *thread);
void clock_leave_itimer(void);

void clock_stop(struct thread *thread);

/* Leaves ITIMER_PROF to the program for good. `armed` says that it is about to have signals. */
void clock_cede_itimer(bool armed);

/* Needs no lock. Whether ITIMER_PROF is ours at the moment. */
bool clock_uses_itimer(void);

/* For the handler, without the lock: these move on to better clocks when it is time. */
void clock_after_itimer_signal(void);
void clock_promote(struct thread *thread);

/* Stops whatever would signal the image that the calling thread is about to exec, and after a
 * failure, starts it again. */
void clock_before_exec(void);
void clock_after_exec(void);

/* A child inherits no timer and no event. */
void clock_after_fork(struct thread *thread);

#endif
