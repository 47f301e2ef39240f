/* Our signals never interrupt a system call, but one can be waiting when a signal of the program's
 * does. The kernel then delivers ours first, and lets it decide what becomes of the call. These put
 * that right. Signal-safe, with signals blocked. */
#ifndef PROGRAM_INTERRUPTED_CALL_H
#define PROGRAM_INTERRUPTED_CALL_H

#include <stdbool.h>
#include <ucontext.h>

/* Leaves the call as the program's pending signal alone would have. */
void interrupted_call_repair(ucontext_t *context);

/* Fails a call with EINTR that only our SA_RESTART would make start again. */
void interrupted_call_fail(ucontext_t *context);

/* For a signal that the program blocks, ignores or knows nothing of: lets a wait that it has cut
 * short go on. A wrapper sees to that: see wait.h. Any other call is made again from its start,
 * time-out and all, if the registers and the code show which it was. Returns true only then. */
bool interrupted_call_undo(ucontext_t *context);

#endif
