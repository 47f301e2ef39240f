/* Keeps the kernel's signal actions in step with the program's; see signal/program/actions.h. */
#ifndef LIFECYCLE_HANDLERS_H
#define LIFECYCLE_HANDLERS_H

#include <signal.h>

/* Before the first session: puts our handlers in front. It may be repeated. */
void handlers_step_in(void);

/* Once no clock runs: gives the kernel the program's own actions. */
void handlers_step_out(void);

/* After that, takes whatever action the kernel has for the signal as the program's, and puts ours
 * in front again. Signals must be blocked. */
void handlers_take_over(int number);

/* Puts ours in front of the action that the program has set, whatever the kernel has. */
void handlers_put_back(int number);

/* sigaction, as the program sees it. Signal-safe. */
int handlers_change(int number, const struct sigaction *action, struct sigaction *old);

#endif
