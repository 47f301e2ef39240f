#include "signal/program/actions.h"

#include "signal/base/footprint.h"
#include "signal/state/session.h"

/* A reader that meets a writer may mix two actions. Either's handler takes the same arguments. */
static struct {
    signal_handler *_Atomic handler;
    atomic_int flags;
    _Atomic uint64_t mask;
} actions[NSIG];

static atomic_bool are_fronted;

bool program_actions_are_fronted(void)
{
    return are_fronted;
}

void program_actions_set_fronted(bool fronted)
{
    are_fronted = fronted;
}

struct program_action program_action_get(int number)
{
    return (struct program_action){actions[number].handler, actions[number].flags,
                                   actions[number].mask};
}

void program_action_set(int number, struct program_action action)
{
    actions[number].mask = action.mask;
    actions[number].flags = action.flags;
    actions[number].handler = action.handler;
}

void program_action_reset(int number)
{
    actions[number].handler = NULL;
}

bool program_action_is_default(struct program_action action)
{
    return (uintptr_t)action.handler == (uintptr_t)SIG_DFL;
}

bool program_action_is_ignored(struct program_action action)
{
    return (uintptr_t)action.handler == (uintptr_t)SIG_IGN;
}

bool program_action_has_handler(struct program_action action)
{
    return !program_action_is_default(action) && !program_action_is_ignored(action);
}

bool program_action_is_hidden(int number)
{
    struct kernel_action found = {0};

    sys(rt_sigaction, number, NULL, &found, sizeof found.mask);
    const uintptr_t handler = (uintptr_t)found.handler;
    return handler > (uintptr_t)SIG_IGN && !range_holds(footprint_of_library(), handler);
}

bool program_action_default_is_fatal(int number)
{
    const uint64_t harmless = SIGNAL_BIT(SIGCHLD) | SIGNAL_BIT(SIGCONT) | SIGNAL_BIT(SIGURG) |
                              SIGNAL_BIT(SIGWINCH) | SIGNAL_BIT(SIGTSTP) | SIGNAL_BIT(SIGTTIN) |
                              SIGNAL_BIT(SIGTTOU) | SIGNAL_BIT(SIGSTOP);
    const uint64_t faults = SIGNAL_BIT(SIGSEGV) | SIGNAL_BIT(SIGBUS) | SIGNAL_BIT(SIGILL) |
                            SIGNAL_BIT(SIGFPE) | SIGNAL_BIT(SIGSYS);

    /* The first process of a container is killed only by its own faults. */
    return (session->pid == 1 ? faults : ~harmless) & SIGNAL_BIT(number);
}
