/* The program's own signal actions. The kernel's point at our handlers, which act on these: that is
 * how a dying process gets to finish its profile, and how a handler that asks for the alternate
 * stack gets the program's and not ours. Signal-safe. */
#ifndef PROGRAM_ACTIONS_H
#define PROGRAM_ACTIONS_H

#include "signal/base/sys.h"

struct program_action {
    signal_handler *handler; /* or SIG_DFL, or SIG_IGN */
    int flags;
    uint64_t mask;
};

/* False in a program that is only linked with the library, until it starts sampling. Until then its
 * actions, masks and alternate stacks are the kernel's, and nothing is known of them here. */
bool program_actions_are_fronted(void);
void program_actions_set_fronted(bool fronted);

struct program_action program_action_get(int number);
void program_action_set(int number, struct program_action action);

/* As SA_RESETHAND does. */
void program_action_reset(int number);

bool program_action_is_default(struct program_action action);
bool program_action_is_ignored(struct program_action action);
bool program_action_has_handler(struct program_action action);

/* Whether the kernel has a handler that the program installed behind our back. */
bool program_action_is_hidden(int number);

/* Whether the signal's default action would end this process. */
bool program_action_default_is_fatal(int number);

#endif
