/* The calls that wait for signals. They must find a SIGPROF that is held for the program, and never
 * one of ours. */
#include <sys/signalfd.h>
#include <unistd.h>

#include "interpose/repeat.h"
#include "signal/program/sigprof.h"

#define SIGPROF_BIT SIGNAL_BIT(SIGPROF)

static bool has_sigprof(const sigset_t *set)
{
    return set && *signal_bits(set) & SIGPROF_BIT;
}

static int wait_past_ours(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    for (struct wait wait = wait_begin(timeout);; wait_resume(&wait)) {
        const int number = program_sigprof_take(info)
                               ? SIGPROF
                               : NEXT(sigtimedwait)(set, info, wait_time_left(&wait, timeout));
        if (!wait_goes_on(&wait, number) && (number != SIGPROF || program_sigprof_is_own(info)))
            return number;
    }
}

static int wait_for(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    if (!current_thread || !has_sigprof(set))
        RETURN_UNDISTURBED(NEXT(sigtimedwait)(set, info, wait_time_left(&wait, timeout)), timeout,
                           NULL);

    const struct masked_wait masked = masked_wait_begin_taking();
    siginfo_t taken;
    const int number = wait_past_ours(set, &taken, timeout);
    masked_wait_end(masked);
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
    RETURN_UNDISTURBED(NEXT(sigsuspend)(mask), false, mask);
}

/* What `sigpause` means to a program. */
EXPORTED int __xpg_sigpause(int number)
{
    sigset_t mask = {0};

    return sigprocmask(SIG_BLOCK, NULL, &mask) || sigdelset(&mask, number) ? -1 : sigsuspend(&mask);
}

EXPORTED int pause(void)
{
    RETURN_UNDISTURBED(NEXT(pause)(), false, NULL);
}

EXPORTED int signalfd(int number, const sigset_t *set, int flags)
{
    const int result = NEXT(signalfd)(number, set, flags);

    if (result >= 0 && has_sigprof(set))
        program_sigprof_expect_signalfd();
    return result;
}
