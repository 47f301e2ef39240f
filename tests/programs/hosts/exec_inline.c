/* At once replaces itself by an inline execve, with an empty environment, as a launcher in Go or
 * Zig may. No timer is left to kill the new program. */
#include "arch/arch.h"
#include "host.h"

int main(int argc, char **argv)
{
    char *const arguments[] = {argv[0], "work", NULL}, *const variables[] = {NULL};
    struct itimerval timer;

    if (argc == 1)
        CHECK(arch_syscall(SYS_execve, (long)SELF, (long)arguments, (long)variables, 0, 0, 0) == 0);
    CHECK(getitimer(ITIMER_PROF, &timer) == 0 && !timerisset(&timer.it_interval));
    spin(0.05);
    return ok();
}
