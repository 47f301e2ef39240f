/* Workers block every signal, as thread pools do, while the main thread waits for them.
 * The program's own signals stay blocked, and the work is charged to the workers. */
#include "target.h"

BURN void burn_with_signals_blocked(void)
{
    spin(0.25);
}

static void *worker(void *unused)
{
    sigset_t signals;
    sigfillset(&signals);
    CHECK(pthread_sigmask(SIG_SETMASK, &signals, NULL) == 0);
    CHECK(pthread_kill(pthread_self(), SIGUSR1) == 0); /* fatal if it is ever unblocked */
    burn_with_signals_blocked();
    CHECK(sigpending(&signals) == 0 && sigismember(&signals, SIGUSR1));
    return unused;
}

int main(void)
{
    run_threads(2, worker);
    return ok();
}
