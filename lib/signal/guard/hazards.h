/* What would make a trap harm the program. Signal-safe. */
#ifndef GUARD_HAZARDS_H
#define GUARD_HAZARDS_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a signal's action, given as the system call takes it, is one: a handler that is not
 * behind ours, and would take the trap or the timer's signal, or would run with SIGSYS blocked. */
bool hazard_in_action(int number, uintptr_t action);

/* Whether any signal has such an action now. */
bool hazard_in_any_action(void);

/* A debugger would stop at each trap. Asking takes 5 KB of stack, and signals blocked. */
bool hazard_of_debugger(void);

#endif
