/* The calls that set a signal's action. Inside glibc the older ones bypass sigaction, so each is
 * given here in terms of ours. */
#include "lifecycle/handlers.h"
#include "lifecycle/linking/next.h"
#include "lifecycle/load.h"
#include "signal/base/sys.h"

static _Atomic uint64_t interrupting; /* by siginterrupt */

static int change(int number, const struct sigaction *action, struct sigaction *old)
{
    return (library_is_loaded() ? handlers_change : NEXT(sigaction))(number, action, old);
}

EXPORTED int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
    return change(number, action, old);
}

static uint64_t bit_if_valid(int number)
{
    return number > 0 && number < NSIG ? SIGNAL_BIT(number) : 0;
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags, uint64_t mask)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, old;

    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    *signal_bits(&action.sa_mask) = mask;
    return change(number, &action, &old) == 0 ? old.sa_handler : SIG_ERR;
}

EXPORTED sighandler_t signal(int number, sighandler_t handler)
{
    const uint64_t bit = bit_if_valid(number);

    return set_handler(number, handler, interrupting & bit ? 0 : SA_RESTART, bit);
}

/* What `signal` means in a program compiled as strict ISO C. */
EXPORTED sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER), 0);
}

EXPORTED __typeof__(signal) bsd_signal __attribute__((alias("signal"), nothrow, leaf));
EXPORTED __typeof__(signal) ssignal __attribute__((alias("signal")));
EXPORTED __typeof__(signal) sysv_signal __attribute__((alias("__sysv_signal")));

EXPORTED int sigignore(int number)
{
    return set_handler(number, SIG_IGN, 0, 0) == SIG_ERR ? -1 : 0;
}

EXPORTED sighandler_t sigset(int number, sighandler_t handler)
{
    sigset_t only = {0}, before;
    struct sigaction old;

    if (handler == SIG_HOLD)
        old.sa_handler = change(number, NULL, &old) == 0 ? old.sa_handler : SIG_ERR;
    else
        old.sa_handler = set_handler(number, handler, 0, 0);
    *signal_bits(&only) = bit_if_valid(number);
    if (old.sa_handler == SIG_ERR ||
        sigprocmask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &only, &before) != 0)
        return SIG_ERR;
    return sigismember(&before, number) ? SIG_HOLD : old.sa_handler;
}

EXPORTED int siginterrupt(int number, int interrupt)
{
    struct sigaction action;

    if (change(number, NULL, &action) != 0)
        return -1;
    if (interrupt) {
        interrupting |= SIGNAL_BIT(number);
        action.sa_flags &= ~SA_RESTART;
    } else {
        interrupting &= ~SIGNAL_BIT(number);
        action.sa_flags |= SA_RESTART;
    }
    return change(number, &action, NULL);
}
