/* The calls that block signals. SIGPROF is blocked only in the program's view: see
 * program/sigprof.h.
 */
#include "lifecycle/linking/next.h"
#include "signal/program/actions.h"
#include "signal/program/sigprof.h"
#include "signal/state/session.h"

#define SIGPROF_BIT SIGNAL_BIT(SIGPROF)

/* Whether the kernel should block SIGPROF after all: in a vfork child, which is not sampled, and
 * in the program's own SIGPROF handler, which may put back the mask that it found. */
static bool blocks_in_earnest(int how)
{
    return !session_is_ours() ||
           (how == SIG_SETMASK && sys_change_mask(SIG_BLOCK, 0) & SIGPROF_BIT);
}

static void track(int how, uint64_t given, uint64_t before)
{
    const bool named = given & SIGPROF_BIT, was_blocked = program_sigprof_is_blocked(before);

    if (how == SIG_BLOCK)
        program_sigprof_set_blocked(named || was_blocked, before, before | given);
    else if (how == SIG_UNBLOCK)
        program_sigprof_set_blocked(!named && was_blocked, before, before & ~given);
    else
        program_sigprof_set_blocked(named, before, given);

    program_sigprof_step_back();
    program_sigprof_poke_self();
}

static int change_mask(int how, const sigset_t *set, sigset_t *old)
{
    if (!current_thread || !program_actions_are_fronted())
        return NEXT(pthread_sigmask)(how, set, old);

    const uint64_t given = set ? *signal_bits(set) : 0;
    const bool concerns_us = set && (given & SIGPROF_BIT || program_sigprof_may_be_blocked());
    const bool tracked = concerns_us && !blocks_in_earnest(how);
    sigset_t passed = {0}, before;

    *signal_bits(&passed) = tracked && how != SIG_UNBLOCK ? given & ~SIGPROF_BIT : given;
    const int error = NEXT(pthread_sigmask)(how, set ? &passed : NULL, &before);
    if (error)
        return error;
    const uint64_t mask = *signal_bits(&before);
    if (old)
        *signal_bits(old) = mask | (program_sigprof_is_blocked(mask) ? SIGPROF_BIT : 0);
    if (tracked)
        track(how, given, mask);
    return 0;
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
    return change_mask(how, set, old);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
    const int error = change_mask(how, set, old);

    if (error)
        errno = error;
    return error ? -1 : 0;
}

/* Inside glibc, these older calls bypass sigprocmask. */
static int change_one(int how, int number)
{
    sigset_t only = {0};

    return sigaddset(&only, number) == 0 ? sigprocmask(how, &only, NULL) : -1;
}

EXPORTED int sighold(int number)
{
    return change_one(SIG_BLOCK, number);
}

EXPORTED int sigrelse(int number)
{
    return change_one(SIG_UNBLOCK, number);
}

static int change_first_32(int how, int signals)
{
    sigset_t set = {0}, old = {0};

    *signal_bits(&set) = (unsigned)signals;
    change_mask(how, &set, &old);
    return (int)*signal_bits(&old);
}

EXPORTED int sigblock(int signals)
{
    return change_first_32(SIG_BLOCK, signals);
}

EXPORTED int sigsetmask(int signals)
{
    return change_first_32(SIG_SETMASK, signals);
}

EXPORTED int sigpending(sigset_t *pending)
{
    const int result = NEXT(sigpending)(pending);

    if (result == 0 && program_sigprof_is_held())
        *signal_bits(pending) |= SIGPROF_BIT;
    return result;
}
