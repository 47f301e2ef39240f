/* Blocks and ignores SIGPROF. So do its children, whichever call starts them, and one that is not
 * profiled gets no descriptor of ours. */
#include "target.h"
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <spawn.h>

static int check_inheritance(const char *what)
{
    sigset_t mask;

    CHECK(signal(SIGPROF, SIG_IGN) == SIG_IGN);
    if (strcmp(what, "all") == 0) {
        CHECK(sigprocmask(SIG_BLOCK, NULL, &mask) == 0 && sigismember(&mask, SIGPROF));
        for (int number = 256; number < 5000; number++)
            CHECK(fcntl(number, F_GETFD) < 0);
    }
    return 0;
}

static void check_spawn(const char *name, const char *since, char *self)
{
    __typeof__(posix_spawn) *spawn = dlsym(RTLD_DEFAULT, name);
    int child;

    CHECK(!spawn == (strverscmp(gnu_get_libc_version(), since) < 0));
    if (spawn) {
        CHECK(spawn(&child, self, NULL, NULL, (char *[]){self, "all", NULL}, (char *[]){NULL}) ==
              0);
        CHECK(exited_with(wait_status(-1), 0));
    }
}

BURN void burn_after_children(void)
{
    spin(0.3);
}

int main(int count, char **words)
{
    sigset_t only = {0};

    if (count > 1)
        return check_inheritance(words[1]);
    sigaddset(&only, SIGPROF);
    signal(SIGPROF, SIG_IGN);
    CHECK(sigprocmask(SIG_BLOCK, &only, NULL) == 0 && setenv("PROGRAM", words[0], 1) == 0);
    check_spawn("posix_spawn", "2.2", words[0]);
    check_spawn("posix_spawnp", "2.2", words[0]);
    check_spawn("pidfd_spawn", "2.39", words[0]);
    check_spawn("pidfd_spawnp", "2.39", words[0]);
    CHECK(system("\"$PROGRAM\" action") == 0 && pclose(popen("\"$PROGRAM\" action", "w")) == 0);
    burn_after_children();
    return ok();
}
