/* Bounds what the guard costs a thread. One that runs out rests on the tick for a while, and then
 * tries again. Signal-safe; of the calling thread. */
#ifndef GUARD_BUDGET_H
#define GUARD_BUDGET_H

#include <stdbool.h>

/* In microseconds, as measured on a virtual machine. */
enum cost { COST_OF_SIGNAL = 4, COST_OF_CARRYING = 9, COST_OF_BEGINNING = 40 };

/* Whether the thread has done resting. While it has not, this takes a system call. */
bool budget_may_begin(void);

/* Each returns false, and starts a rest, if the thread cannot afford it. Both need the hrtimer on.
 */
bool budget_begin(void);
bool budget_spend(enum cost cost);

#endif
