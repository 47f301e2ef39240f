/* Replaces itself by each exec call in turn, with SIGPROF blocked and ignored. Every image gets its
 * arguments and both of those settings, and the work of all of them is in the one profile. */
#include "target.h"
#include <sys/syscall.h>

BURN void burn_between_execs(void)
{
    spin(0.04);
}

int main(int argc, char **argv)
{
    const int step = argc > 1 ? atoi(argv[1]) : 0;
    char next[16], *arguments[] = {argv[0], next, "", "last", NULL};
    struct sigaction action;
    sigset_t signals;

    sigemptyset(&signals);
    sigaddset(&signals, SIGPROF);
    if (step == 0) {
        CHECK(sigprocmask(SIG_BLOCK, &signals, NULL) == 0 && signal(SIGPROF, SIG_IGN) == SIG_DFL);
    } else {
        CHECK(argc == 4 && !argv[2][0] && strcmp(argv[3], "last") == 0);
        CHECK(sigprocmask(SIG_BLOCK, NULL, &signals) == 0 && sigismember(&signals, SIGPROF));
        CHECK(sigaction(SIGPROF, NULL, &action) == 0 && action.sa_handler == SIG_IGN);
    }
    burn_between_execs();

    snprintf(next, sizeof next, "%d", step + 1);
    switch (step) {
    case 0:
        return execve(SELF, arguments, environ);
    case 1:
        return execv(SELF, arguments);
    case 2:
        return execvp(SELF, arguments);
    case 3:
        return execvpe(SELF, arguments, environ);
    case 4:
        return execl(SELF, argv[0], next, "", "last", (char *)NULL);
    case 5:
        return execlp(SELF, argv[0], next, "", "last", (char *)NULL);
    case 6:
        return execle(SELF, argv[0], next, "", "last", (char *)NULL, environ);
    case 7:
        return fexecve(open(SELF, O_RDONLY | O_CLOEXEC), arguments, environ);
    case 8:
        return execveat(AT_FDCWD, SELF, arguments, environ, 0);
    case 9:
        return (int)syscall(SYS_execve, SELF, arguments, environ);
    case 10:
        return (int)syscall(SYS_execveat, AT_FDCWD, SELF, arguments, environ, 0);
    default:
        return ok();
    }
}
