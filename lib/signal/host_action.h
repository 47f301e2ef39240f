/* The program's own signal actions. The kernel's point at our handlers, which act on these: that is
 * how a dying process gets to finish its profile, and how a handler that asks for the alternate
 * stack gets the program's and not ours. Signal-safe. */
#ifndef SIGNAL_HOST_ACTION_H
#define SIGNAL_HOST_ACTION_H

#include "signal/x86_64.h"

typedef void signal_handler(int number, siginfo_t *info, void *context);

struct host_action {
    signal_handler *handler; /* or SIG_DFL, or SIG_IGN */
    int flags;
    uint64_t mask;
};

struct host_action host_action_get(int number);
void host_action_set(int number, struct host_action action);

bool host_action_is_default(struct host_action action);
bool host_action_has_handler(struct host_action action);

/* Whether the signal's default action would end this process. */
bool host_action_default_is_fatal(int number);

/* A fatal signal stops every thread at once, but ours first finishes the profile. This keeps the
 * caller from running on meanwhile, and perhaps ending the process in another way. */
void host_action_yield_to_death(void);

/* How our handler was entered. */
enum entry {
    ENTERED_IN_PLACE, /* on the stack, and under the mask, that the program asked for */
    ENTERED_BLOCKED,  /* on our own stack, with every signal blocked */
    ENTERED_BY_CALL,  /* by other code, which chains to the handler that it found */
};

/* Does with the signal what the kernel would have done. May not return. */
void host_action_deliver(int number, siginfo_t *info, ucontext_t *context, enum entry entry);

#endif
