/* The calls by which a program signals itself. */
#include <pthread.h>

#include "lifecycle/linking/next.h"
#include "signal/program/actions.h"
#include "signal/program/sigprof.h"
#include "signal/state/session.h"

static bool would_kill_caller(int number)
{
    return number > 0 && number < NSIG && number != SIGPROF && current_thread &&
           program_actions_are_fronted() && session_is_ours() &&
           program_action_is_default(program_action_get(number)) &&
           program_action_default_is_fatal(number) &&
           !(sys_change_mask(SIG_BLOCK, 0) & SIGNAL_BIT(number));
}

/* If another thread took a fatal signal, this one would run on while the profile was finished. */
EXPORTED int kill(pid_t pid, int number)
{
    return pid == session->pid && would_kill_caller(number) ? raise(number)
                                                            : NEXT(kill)(pid, number);
}

static bool is_sent_by_poke(pthread_t thread, int number)
{
    return number == SIGPROF && session_is_ours() &&
           program_action_has_handler(program_action_get(SIGPROF)) &&
           program_sigprof_send((uintptr_t)thread);
}

#define DEFINE_PTHREAD_KILL(wrapper, at, version)                                                  \
    WRAPS_VERSION(wrapper, pthread_kill, at, version);                                             \
    EXPORTED int wrapper(pthread_t thread, int number)                                             \
    {                                                                                              \
        return is_sent_by_poke(thread, number) ? 0 : NEXT_OF(wrapper)(thread, number);             \
    }

/* The old one fails for a thread that has ended. */
DEFINE_PTHREAD_KILL(versioned_pthread_kill, "@@", "GLIBC_2.34")
DEFINE_PTHREAD_KILL(versioned_old_pthread_kill, "@", OLD_PTHREAD_KILL)
