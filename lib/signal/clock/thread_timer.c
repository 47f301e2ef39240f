#include "signal/clock/thread_timer.h"

#include <sys/resource.h>

#include "signal/base/fork.h"

static atomic_uint timer_count;

/* A limit of 0 is left to the kernel: gVisor gives that for none. */
static bool is_within_share(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    sys(prlimit64, 0, RLIMIT_SIGPENDING, NULL, &limit);
    return limit.rlim_cur == 0 || timer_count < limit.rlim_cur / 2;
}

bool thread_timer_create(struct thread_timer *timer, clockid_t clock, pid_t tid, void *mark)
{
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = SIGPROF,
        .sigev_value.sival_ptr = mark,
        ._sigev_un._tid = tid,
    };

    if (!is_within_share() || sys(timer_create, clock, &event, &timer->id) != 0)
        return false;
    timer_count++;
    timer->exists = true;
    return true;
}

void thread_timer_delete(struct thread_timer *timer)
{
    if (!atomic_exchange(&timer->exists, false))
        return;
    sys(timer_delete, timer->id);
    timer_count--;
}

HOT bool thread_timer_set(const struct thread_timer *timer, int flags, uint64_t first_ns,
                          uint64_t period_ns)
{
    const struct itimerspec times = {timespec_of(period_ns), timespec_of(first_ns)};

    return timer->exists && sys(timer_settime, timer->id, flags, &times, NULL) == 0;
}

/* No process has a negative pid. */
static HOT pid_t sender_for(const void *mark)
{
    return -1 - (pid_t)((uintptr_t)mark & INT32_MAX);
}

HOT bool thread_timer_sent(const siginfo_t *info, const void *mark)
{
    return info->si_code == SI_TIMER ? info->si_ptr == mark
                                     : info->si_code == SI_USER && info->si_pid == sender_for(mark);
}

/* With any other code, a full queue would strip the details, and it would pass for the program's.
 */
void thread_timer_signal_self(const void *mark)
{
    siginfo_t info = {.si_signo = SIGPROF, .si_code = SI_USER};

    info.si_pid = sender_for(mark);
    sys(rt_tgsigqueueinfo, sys(getpid), sys(gettid), SIGPROF, &info);
}

static void forget_timers(void)
{
    timer_count = 0;
}

AFTER_FORK(forget_timers);
