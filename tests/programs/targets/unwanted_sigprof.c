/* Another process sends it SIGPROF while it ignores that signal, and again while it blocks it.
 * Neither disturbs a wait. */
#include "target.h"
#include <poll.h>

BURN void burn_after_unwanted_signals(void)
{
    spin(0.3);
}

static void wait_through_sigprof(void)
{
    pid_t child = checked_fork();
    if (child == 0) {
        usleep(20000);
        _exit(kill(getppid(), SIGPROF));
    }
    CHECK(poll(NULL, 0, 100) == 0 && exited_with(wait_status(child), 0));
}

int main(void)
{
    sigset_t all;

    signal(SIGPROF, SIG_IGN);
    wait_through_sigprof();
    sigfillset(&all);
    CHECK(sigprocmask(SIG_BLOCK, &all, NULL) == 0 && signal(SIGPROF, SIG_DFL) == SIG_IGN);
    wait_through_sigprof();
    burn_after_unwanted_signals();
    CHECK(sigpending(&all) == 0 && sigismember(&all, SIGPROF));
    return ok();
}
