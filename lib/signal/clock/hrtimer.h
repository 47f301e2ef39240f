/* The clock for a thread that has no perf event: a CLOCK_MONOTONIC timer, which fires on a grid
 * that is out of step with round periods. A point of the grid is a sample if the thread was
 * running.
 *
 * Its signal would cut a system call short, so it may be armed only behind program/guard.h, which
 * turns it on and off. Signal-safe; for the thread itself, but for taking its timer away. */
#ifndef CLOCK_HRTIMER_H
#define CLOCK_HRTIMER_H

#include "signal/clock/clock.h"
#include "signal/state/notes.h"

/* Starting only creates the timer. If that fails, it is not tried again until a stop. */
extern const struct clock hrtimer_clock;

bool hrtimer_was_tried(const struct thread *thread);
bool hrtimer_exists(const struct thread *thread);

/* Deletes the timer, for a program that needs its place. Returns whether there was one. */
bool hrtimer_give_back(struct thread *thread);

/* No thread gets one from now on. Any that would have raises the note. */
void hrtimer_forbid(enum note reason);
bool hrtimer_is_forbidden(void);

/* While it is on, it accounts for all of the thread's time, and ticks for none. A tick that has
 * just been taken stands for the half of its period that is still to come. */
void hrtimer_turn_on(bool after_tick);
void hrtimer_turn_off(struct thread *thread);
bool hrtimer_is_on(const struct thread *thread);

/* The thread's CPU clock, if it has not been preempted lately. It takes no system call. */
uint64_t hrtimer_cpu_time(uint64_t now);

/* For the next point, unless it is armed. Returns whether it now is. */
bool hrtimer_arm(struct thread *thread);
void hrtimer_disarm(struct thread *thread);

/* Whether the thread was stopped for long while it was armed, as a debugger would stop it. */
bool hrtimer_was_held_up(void);

/* Around a system call, whose time the CPU clock measures. The first disarms. The second says
 * whether such time has come to a sample, which the next signal takes. */
void hrtimer_enter_call(struct thread *thread);
bool hrtimer_leave_call(void);

/* Sends the calling thread this clock's signal now. It is a sample only if one is due. */
void hrtimer_signal_self(void);

#endif
