/* A process has one ITIMER_PROF. If the program wants it, it is the program's. */
#include <sys/gmon.h>
#include <sys/time.h>

#include "lifecycle/handlers.h"
#include "lifecycle/linking/next.h"
#include "signal/clock/clocks.h"
#include "signal/clock/itimer.h"
#include "signal/state/session.h"

static void cede(bool armed)
{
    const uint64_t mask = lock_take_unsignalled(&threads_lock);

    clocks_cede_itimer(armed);
    lock_release_and_restore(&threads_lock, mask);
}

EXPORTED int setitimer(__itimer_which_t which, const struct itimerval *value, struct itimerval *old)
{
    if (which == ITIMER_PROF && session_is_ours()) {
        cede(false); /* a last tick of ours arrives here, while it is still known as ours */
        if (value && timerisset(&value->it_value))
            cede(true);
    }
    return NEXT(setitimer)(which, value, old);
}

EXPORTED int getitimer(__itimer_which_t which, struct itimerval *value)
{
    const int result = NEXT(getitimer)(which, value);

    if (result == 0 && which == ITIMER_PROF && itimer_is_armed())
        *value = (struct itimerval){0};
    return result;
}

/* Starts gprof in a program built with -pg: a handler and the timer, set from inside glibc. */
EXPORTED void __monstartup(unsigned long low, unsigned long high)
{
    if (!session_is_ours()) {
        NEXT(__monstartup)(low, high);
        return;
    }
    cede(true);
    const uint64_t mask = sys_block_signals();
    NEXT(__monstartup)(low, high);
    handlers_take_over(SIGPROF);
    sys_restore_signals(mask);
}
