/* The kernel's alternate signal stack is ours. The program's is only remembered, and its handlers
 * are moved there when their signals arrive. Signal-safe; for the thread itself. */
#ifndef PROGRAM_ALTERNATE_STACK_H
#define PROGRAM_ALTERNATE_STACK_H

#include "signal/state/thread.h"

/* From <linux/signal.h>, which clashes with <signal.h>. */
#define SS_AUTODISARM (1u << 31)

/* What the program believes. The size is 0 for none. */
stack_t alternate_stack_of(const struct thread *thread);
void alternate_stack_remember(struct thread *thread, stack_t stack);

/* False if the program has set one of its own in earnest. */
bool alternate_stack_is_ours(const struct thread *thread);

/* Remembers what the kernel has as the program's, and puts ours in its place; and the reverse. */
void alternate_stack_take_over(struct thread *thread);
void alternate_stack_give_back(struct thread *thread);

#endif
