/* Keeps the hrtimer clock's signal out of the program's system calls.
 *
 * While the timer is armed the guard is up: Syscall User Dispatch turns each call into a SIGSYS.
 * The handler disarms the timer, the thread makes the call, and then the timer and the guard come
 * back. So no signal of ours is ever pending inside a call, whoever makes it. A thread that cannot
 * afford the traps, or cannot have them safely, goes back to the tick.
 *
 * A trap with SIGSYS blocked is fatal, so each of our handlers begins with guard_lift or
 * guard_drop. Signal-safe; for the thread itself. */
#ifndef GUARD_GUARD_H
#define GUARD_GUARD_H

#include "signal/state/notes.h"
#include "signal/state/thread.h"

/* For the SIGPROF handler, which runs with the timer as it is. Returns whether the guard was up. */
bool guard_lift(void);

/* Its last step, if it goes back to `context`: puts the guard up if the thread can have it, and
 * then does not return. */
void guard_restore(ucontext_t *context, bool was_up, bool after_tick);

/* Its last step otherwise. */
void guard_leave_down(ucontext_t *context, bool was_up);

/* For any other handler. */
void guard_drop(ucontext_t *context);

/* The same for one that may have been entered for a trap. Returns whether the signal is dealt with.
 */
bool guard_intercept(int number, const siginfo_t *info, ucontext_t *context);

/* Has the guard back up for a handler of the program's, which is about to run under `mask`. */
void guard_follow_handler(uint64_t mask);

/* For the wrappers, after a wait. A thread may never meet a tick, so this stands in for one. */
void guard_after_wait(void);

/* Around calls of our own that no signal can cut short, such as those made with all signals
 * blocked. They are then not trapped. The second is given what the first returned. */
bool guard_step_aside(void);
void guard_step_back(bool was_up);

/* Takes every thread's guard down for good. Signals may be unblocked. */
void guard_forbid(enum note reason);

#endif
