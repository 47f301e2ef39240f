/* Computes, then replaces itself with an empty environment, as `env -i` does. The new image
 * inherits no timer and no altered SIGPROF state, and the work before the exec is in a profile. */
#include "target.h"

BURN void burn_before_exec(void)
{
    spin(0.4);
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        char *arguments[] = {argv[0], "again", NULL}, *environment[] = {NULL};
        burn_before_exec();
        CHECK(execve(SELF, arguments, environment) == 0);
    }
    spin(0.1);

    struct itimerval timer;
    struct sigaction action;
    sigset_t blocked;
    CHECK(getitimer(ITIMER_PROF, &timer) == 0 && !timerisset(&timer.it_interval));
    CHECK(sigaction(SIGPROF, NULL, &action) == 0 && action.sa_handler == SIG_DFL);
    CHECK(sigprocmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGPROF));
    return ok();
}
