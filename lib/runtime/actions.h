/* Keeps the kernel's signal actions in step with the program's; see signal/host_action.h. */
#ifndef RUNTIME_ACTIONS_H
#define RUNTIME_ACTIONS_H

#include <signal.h>

/* Takes whatever action the kernel has for the signal as the program's, and puts ours in front.
 * Signals must be blocked. */
void actions_take_over(int number);
void actions_take_over_all(void);

/* sigaction, as the program sees it. Signal-safe. */
int actions_change(int number, const struct sigaction *action, struct sigaction *old);

#endif
