/* The program's own signal actions. The kernel's point at our handlers, which act on these: that is
 * how a dying process gets to finish its profile, and how a handler that asks for the alternate
 * stack gets the program's and not ours. Signal-safe. */
#ifndef HOST_ACTIONS_H
#define HOST_ACTIONS_H

#include "signal/base/sys.h"

struct host_action {
    signal_handler *handler; /* or SIG_DFL, or SIG_IGN */
    int flags;
    uint64_t mask;
};

/* False in a program that is only linked with the library, until it starts sampling. Until then its
 * actions, masks and alternate stacks are the kernel's, and nothing is known of them here. */
bool host_actions_are_fronted(void);
void host_actions_set_fronted(bool fronted);

struct host_action host_action_get(int number);
void host_action_set(int number, struct host_action action);

/* As SA_RESETHAND does. */
void host_action_reset(int number);

bool host_action_is_default(struct host_action action);
bool host_action_is_ignored(struct host_action action);
bool host_action_has_handler(struct host_action action);

/* Whether the kernel has a handler that the program installed behind our back. */
bool host_action_is_hidden(int number);

/* Whether the signal's default action would end this process. */
bool host_action_default_is_fatal(int number);

#endif
