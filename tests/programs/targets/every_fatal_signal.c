/* A child for each signal that can be caught and kills by default. Each dies of its own signal, and
 * none lives long enough for its samples to be written in any other way. */
#include "target.h"

BURN void burn_before_signal(void)
{
    spin(0.012);
}

int main(void)
{
    static const int spared[] = {SIGKILL, SIGSTOP, SIGTSTP,  SIGTTIN, SIGTTOU, SIGCONT,
                                 SIGCHLD, SIGURG,  SIGWINCH, 32,      33};

    set_limit(RLIMIT_CORE, 0);
    for (int number = 1; number < NSIG; number++) {
        int fatal = 1;
        for (int i = 0; i < COUNT(spared); i++)
            fatal &= number != spared[i];
        if (!fatal)
            continue;
        pid_t child = checked_fork();
        if (child == 0) {
            signal(number, SIG_DFL); /* a shell's background job ignores some */
            burn_before_signal();
            kill(getpid(), number);
            _exit(0);
        }
        CHECK(killed_by(wait_status(child), number));
    }
    return ok();
}
