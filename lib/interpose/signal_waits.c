/* The calls that wait for signals. They must find a SIGPROF that is held for the program, and never
 * one of ours. */
#include <sys/signalfd.h>

#include "lifecycle/next.h"
#include "signal/host/actions.h"
#include "signal/host/sigprof.h"

#define SIGPROF_BIT SIGNAL_BIT(SIGPROF)

static bool has_sigprof(const sigset_t *set)
{
    return set && *signal_bits(set) & SIGPROF_BIT;
}

static void end_wait(uint64_t mask_before)
{
    host_sigprof_set_awaited(false);
    if (!(mask_before & SIGPROF_BIT))
        sys_change_mask(SIG_UNBLOCK, SIGPROF_BIT);
    host_sigprof_step_back();
}

static int wait_past_ours(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    for (;;) {
        if (host_sigprof_take(info))
            return SIGPROF;
        const int number = NEXT(sigtimedwait)(set, info, timeout);
        if (number != SIGPROF || host_sigprof_is_programs(info))
            return number;
    }
}

static int wait_for(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    if (!current_thread || !has_sigprof(set))
        return NEXT(sigtimedwait)(set, info, timeout);

    /* Blocked in earnest, a poke cannot slip in between the look and the wait. */
    const uint64_t before = sys_change_mask(SIG_BLOCK, SIGPROF_BIT);
    siginfo_t taken;
    host_sigprof_set_awaited(true);
    const int number = wait_past_ours(set, &taken, timeout);
    end_wait(before);
    if (number > 0 && info) {
        *info = taken;
        if (info->si_code == SI_TKILL) /* as glibc reports it */
            info->si_code = SI_USER;
    }
    return number;
}

EXPORTED int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    return wait_for(set, info, timeout);
}

EXPORTED int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return wait_for(set, info, NULL);
}

EXPORTED int sigwait(const sigset_t *set, int *number)
{
    int result;

    while ((result = wait_for(set, NULL, NULL)) < 0 && errno == EINTR)
        continue;
    if (result < 0)
        return errno;
    *number = result;
    return 0;
}

EXPORTED int sigsuspend(const sigset_t *mask)
{
    if (!host_sigprof_may_be_blocked() || has_sigprof(mask) ||
        !host_action_has_handler(host_action_get(SIGPROF)))
        return NEXT(sigsuspend)(mask);

    const uint64_t before = sys_change_mask(SIG_BLOCK, SIGPROF_BIT);
    const bool was_blocked = host_sigprof_is_blocked(before);
    host_sigprof_set_blocked(false, before, before);
    host_sigprof_poke_self();
    const int result = NEXT(sigsuspend)(mask);
    host_sigprof_set_blocked(was_blocked, before, before);
    end_wait(before);
    return result;
}

EXPORTED int signalfd(int number, const sigset_t *set, int flags)
{
    const int result = NEXT(signalfd)(number, set, flags);

    if (result >= 0 && has_sigprof(set))
        host_sigprof_expect_signalfd();
    return result;
}
