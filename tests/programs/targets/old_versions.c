/* Was linked long ago, and gets what glibc did then. */
#include "target.h"
#include <spawn.h>

#include "arch/arch.h"

__typeof__(pthread_kill) old_pthread_kill;
__asm__(".symver old_pthread_kill, pthread_kill@" OLD_PTHREAD_KILL);

static void *end_at_once(void *nothing)
{
    return nothing;
}

static void check_pthread_kill(void)
{
    pthread_t thread;

    start_threads(&thread, 1, 0, end_at_once);
    for (int naps = 0; old_pthread_kill(thread, 0) != ESRCH; naps++)
        CHECK(naps < 10000 && usleep(1000) == 0);
    CHECK(pthread_kill(thread, 0) == (__GLIBC_PREREQ(2, 34) ? 0 : ESRCH));
}

static void check_posix_spawn(void)
{
#ifdef OLD_POSIX_SPAWN
    extern __typeof__(posix_spawn) old_posix_spawn;
    __asm__(".symver old_posix_spawn, posix_spawn@" OLD_POSIX_SPAWN);
    char *words[] = {"./script", NULL};
    const int script = creat(words[0], 0755);
    pid_t child;

    CHECK(dprintf(script, "exit 7\n") > 0 && close(script) == 0);
    CHECK(posix_spawn(&child, words[0], NULL, NULL, words, environ) == ENOEXEC);
    CHECK(old_posix_spawn(&child, words[0], NULL, NULL, words, environ) == 0);
    CHECK(exited_with(wait_status(child), 7) && unlink(words[0]) == 0);
#endif
}

BURN void burn_after_old_calls(void)
{
    spin(0.3);
}

int main(void)
{
    check_pthread_kill();
    check_posix_spawn();
    burn_after_old_calls();
    return ok();
}
