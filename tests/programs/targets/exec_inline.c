/* At once replaces itself by an inline execve, as a launcher in Go or Zig may. No timer is left to
 * kill the new program, or to pass for its own. */
#include "arch/arch.h"
#include "target.h"

BURN void burn_after_inline_exec(void)
{
    spin(0.2);
}

int main(int argc, char **argv)
{
    char *const arguments[] = {argv[0], "work", NULL};
    struct itimerval timer = {0};

    if (argc == 1)
        CHECK(arch_syscall(SYS_execve, (long)SELF, (long)arguments, (long)environ, 0, 0, 0) == 0);
    CHECK(arch_syscall(SYS_getitimer, ITIMER_PROF, (long)&timer, 0, 0, 0, 0) == 0);
    CHECK(!timerisset(&timer.it_interval));
    burn_after_inline_exec();
    return ok();
}
