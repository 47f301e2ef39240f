/* Survives reads of memory that should be readable and is not: the program may protect or unmap its
 * own code, unwind data or stack, and a library's file may be cut short. Signal-safe. */
#ifndef BASE_FAULT_H
#define BASE_FAULT_H

#include <signal.h>
#include <stdbool.h>

/* Runs a job that no protection key stops, and abandons it at its first fault. Returns whether it
 * ran to its end. It costs two system calls. The caller has all signals blocked. */
bool fault_guard(void (*job)(void *), void *argument);

/* Whether a fault would come to this library, and not to a handler that was installed unseen. */
bool fault_would_be_caught(void);

/* For the handlers of the program's signals, before anything else. It does not return from a
 * guarded job's fault. Gives true if the signal was let in only by the guard, and must wait. */
bool fault_intercept(int number, const siginfo_t *info);

#endif
