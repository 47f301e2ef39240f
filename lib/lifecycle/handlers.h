/* Keeps the kernel's signal actions in step with the program's; see signal/host/actions.h. */
#ifndef LIFECYCLE_HANDLERS_H
#define LIFECYCLE_HANDLERS_H

#include <signal.h>

/* Takes whatever action the kernel has for the signal as the program's, and puts ours in front.
 * Signals must be blocked. */
void handlers_take_over(int number);
void handlers_take_over_all(void);

/* sigaction, as the program sees it. Signal-safe. */
int handlers_change(int number, const struct sigaction *action, struct sigaction *old);

#endif
