/* The ways to end or fork a process that skip the atexit and pthread_atfork hooks. */
#include <stdlib.h>
#include <unistd.h>

#include "lifecycle/control.h"
#include "lifecycle/load.h"
#include "lifecycle/next.h"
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

EXPORTED void quick_exit(int status)
{
    library_note_quick_exit(status);
    NEXT(quick_exit)(status);
    __builtin_unreachable();
}

/* The parent leaves through glibc's own _exit. */
EXPORTED int daemon(int keep_folder, int keep_descriptors)
{
    ending_announce(ENDED_BY_EXIT, 0);
    return NEXT(daemon)(keep_folder, keep_descriptors);
}

EXPORTED pid_t _Fork(void)
{
    if (!session_is_ours())
        return NEXT(_Fork)();
    control_before_fork();
    const pid_t child = NEXT(_Fork)();
    if (child == 0)
        control_after_fork_in_child();
    else
        control_after_fork_in_parent();
    return child;
}
