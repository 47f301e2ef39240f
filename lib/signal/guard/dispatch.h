/* Syscall User Dispatch, for the calling thread. The vdso's calls are let through: they only read
 * clocks, and some programs make little else. Signal-safe. */
#ifndef GUARD_DISPATCH_H
#define GUARD_DISPATCH_H

#include "signal/state/thread.h"

/* The option of prctl, from Linux 5.11, which older headers do not know. */
enum { SET_DISPATCH = 59 };

/* While it is enabled, every call is a little slower. Enabling returns false if the kernel cannot.
 */
bool dispatch_enable(struct thread *thread);
void dispatch_disable(void);

/* The same without a call, for when the program may have enabled its own. */
void dispatch_disown(void);

bool dispatch_has_trapped(int number, const siginfo_t *info);

/* Whether calls are trapped. The second lets them through, and says whether they were. */
bool dispatch_is_trapping(void);
bool dispatch_allow(void);

/* For another thread, under the threads' lock. */
void dispatch_allow_in(const struct thread *thread);

/* For a handler, which makes no further call: traps them from its return on. */
void dispatch_trap(void);
_Noreturn void dispatch_return_to(ucontext_t *context);

/* The same outside a handler, in two steps. Each fails if a handler has come in between. */
bool dispatch_prepare_to_trap(void);
bool dispatch_commit_to_trap(void);

/* Goes back to between those two. Returns false if calls were not being trapped. */
bool dispatch_suspend_trapping(void);

/* SIGSYS must not be blocked while calls are trapped. The first takes it out of the mask that a
 * handler returns to. The second puts it back, if it was there, before the program can look. */
void dispatch_unblock_sigsys(ucontext_t *context);
void dispatch_reblock_sigsys(ucontext_t *context);
bool dispatch_has_unblocked_sigsys(void);

#endif
