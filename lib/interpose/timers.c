/* A process has one ITIMER_PROF. If the program wants it, it is the program's. */
#include <sys/gmon.h>
#include <sys/time.h>

#include "runtime/actions.h"
#include "runtime/next.h"
#include "signal/clock.h"
#include "signal/session.h"

static void cede(bool armed)
{
    const uint64_t mask = lock_take_unsignalled(&threads_lock);

    clock_cede_itimer(armed);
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

    if (result == 0 && which == ITIMER_PROF && clock_uses_itimer())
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
    actions_take_over(SIGPROF);
    sys_restore_signals(mask);
}
