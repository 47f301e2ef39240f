/* Does with a signal of the program's what the kernel would have done. Signal-safe. */
#ifndef PROGRAM_DELIVERY_H
#define PROGRAM_DELIVERY_H

#include "arch/arch.h"

/* How our handler was entered. */
enum entry {
    ENTERED_IN_PLACE, /* on the stack, and under the mask, that the program asked for */
    ENTERED_BLOCKED,  /* on our own stack, with every signal blocked */
    ENTERED_BY_CALL,  /* by other code, which chains to the handler that it found */
};

/* A macro, since it looks at the handler's own frame. */
#define ENTRY(context, if_by_kernel)                                                               \
    (arch_called_by_kernel(__builtin_frame_address(0), context) ? (if_by_kernel) : ENTERED_BY_CALL)

/* May not return. */
void program_deliver(int number, siginfo_t *info, ucontext_t *context, enum entry entry);

#endif
