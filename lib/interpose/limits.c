/* Calls that can fail for want of something that the library holds, which it then gives back. */
#include <pthread.h>

#include "lifecycle/linking/next.h"
#include "lifecycle/locked_memory.h"
#include "signal/clock/clocks.h"
#include "signal/state/session.h"

EXPORTED int mlockall(int flags)
{
    const int saved_errno = errno, result = NEXT(mlockall)(flags);

    if (!session_is_ours() ||
        (result != 0 && (errno != ENOMEM || !locked_memory_lock_programs(flags))))
        return result;
    locked_memory_release_ours();
    errno = saved_errno;
    return 0;
}

/* Each timer holds a place in the user's queue of signals, which RLIMIT_SIGPENDING bounds. */
static bool frees_a_place(int error)
{
    if (error != EAGAIN || !session_is_ours())
        return false;
    const uint64_t mask = lock_take_unsignalled(&threads_lock);
    const bool is_freed = clocks_give_back_timer();
    lock_release_and_restore(&threads_lock, mask);
    return is_freed;
}

WRAPS_LATE_VERSION(versioned_timer_create, timer_create, "GLIBC_2.34");
EXPORTED int versioned_timer_create(clockid_t clock, struct sigevent *event, timer_t *timer)
{
    const int saved_errno = errno;

    while (NEXT_OF(versioned_timer_create)(clock, event, timer) != 0) {
        if (!frees_a_place(errno))
            return -1;
        errno = saved_errno;
    }
    return 0;
}

EXPORTED int sigqueue(pid_t pid, int number, const union sigval value)
{
    const int saved_errno = errno;

    while (NEXT(sigqueue)(pid, number, value) != 0) {
        if (!frees_a_place(errno))
            return -1;
        errno = saved_errno;
    }
    return 0;
}

WRAPS_LATE(versioned_pthread_sigqueue, pthread_sigqueue, "GLIBC_2.34");
EXPORTED int versioned_pthread_sigqueue(pthread_t thread, int number, const union sigval value)
{
    int error;

    do
        error = NEXT_OF(versioned_pthread_sigqueue)(thread, number, value);
    while (frees_a_place(error));
    return error;
}
