/* The ways to end or fork a process that skip the atexit and pthread_atfork hooks. */
#include <stdlib.h>
#include <unistd.h>

#include "lifecycle/control.h"
#include "lifecycle/load.h"
#include "lifecycle/next.h"
#include "lifecycle/observer.h"
#include "signal/host/ending.h"
#include "signal/state/session.h"

EXPORTED void _exit(int status)
{
    ending_announce_exit(status);
    NEXT(_exit)(status);
    __builtin_unreachable();
}

EXPORTED void _Exit(int status)
{
    _exit(status);
}

#define DEFINE_QUICK_EXIT(wrapper, at, version)                                                    \
    WRAPS_VERSION(wrapper, quick_exit, at, version);                                               \
    EXPORTED void wrapper(int status)                                                              \
    {                                                                                              \
        library_note_quick_exit(status);                                                           \
        NEXT_OF(wrapper)(status);                                                                  \
    }

/* The old one runs the destructors of thread-local objects. */
DEFINE_QUICK_EXIT(versioned_quick_exit, "@@", "GLIBC_2.24")
DEFINE_QUICK_EXIT(versioned_old_quick_exit, "@", OLD_QUICK_EXIT)

/* The parent leaves through glibc's own _exit. */
EXPORTED int daemon(int keep_folder, int keep_descriptors)
{
    observer_before_fork();
    ending_announce(ENDED_BY_EXIT, 0);
    return NEXT(daemon)(keep_folder, keep_descriptors);
}

WRAPS_LATE(versioned_fork, _Fork, "GLIBC_2.34");
EXPORTED pid_t versioned_fork(void)
{
    if (!session_is_ours())
        return NEXT_OF(versioned_fork)();
    control_before_fork();
    const pid_t child = NEXT_OF(versioned_fork)();
    if (child == 0)
        control_after_fork_in_child();
    else
        control_after_fork_in_parent();
    return child;
}
