/* The ways to fork. The pthread_atfork hooks do most of the work; what is left is the wall clock's
 * thread, which a child can start only after all of them. */
#include <pty.h>
#include <unistd.h>

#include "lifecycle/control.h"
#include "lifecycle/linking/next.h"
#include "lifecycle/wall/observer.h"
#include "signal/program/ending.h"
#include "signal/state/session.h"

static NOT_INLINED pid_t fork_beside_observer(void)
{
    const int saved_errno = errno;

    observer_before_fork();
    pid_t child = NEXT(fork)();
    if (child > 0)
        return child;
    if (child < 0 && errno == EAGAIN) { /* our thread counts against RLIMIT_NPROC */
        observer_stop();
        errno = saved_errno;
        child = NEXT(fork)();
    }
    observer_start();
    return child;
}

EXPORTED pid_t fork(void)
{
    return (session->mode == MODE_WALL ? fork_beside_observer : NEXT(fork))();
}

/* Before glibc 2.34 it is in libutil, and calls our fork. */
WRAPS_LATE_VERSION(versioned_forkpty, forkpty, "GLIBC_2.34");
EXPORTED pid_t versioned_forkpty(int *terminal, char *name, const struct termios *modes,
                                 const struct winsize *size)
{
    observer_before_fork();
    const pid_t child = NEXT_OF(versioned_forkpty)(terminal, name, modes, size);
    if (child == 0)
        observer_start();
    return child;
}

/* The parent leaves through glibc's own _exit. */
EXPORTED int daemon(int keep_folder, int keep_descriptors)
{
    observer_before_fork();
    ending_announce(ENDED_BY_EXIT, 0);
    const int result = NEXT(daemon)(keep_folder, keep_descriptors);
    observer_start();
    return result;
}

/* It skips the hooks, so its child may not call malloc, and goes without that thread. */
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
