/* A root parent that sleeps, as nginx's does, and a worker that gives up root in the given way and
 * then works for 2.4 s. The worker must hold no file, and have no child to wait for.
 *     dropping plain|thread|exec|chroot|closefrom */
#include <grp.h>
#include <sys/stat.h>

#include "targets/target.h"

enum { NOBODY = 65534 };

BURN void burn_as_worker(void)
{
    for (double end = read_clock(CLOCK_MONOTONIC) + 2.4; read_clock(CLOCK_MONOTONIC) < end;) {
        spin(0.01);
        usleep(30000);
    }
}

static void *work(void *unused)
{
    struct stat status;
    int files = 0;

    burn_as_worker();
    for (int number = 3; number < 5000; number++)
        files += fstat(number, &status) == 0 && !S_ISSOCK(status.st_mode);
    CHECK(files == 0);
    CHECK(wait(NULL) == -1 && errno == ECHILD);
    return unused;
}

int main(int argc, char **argv)
{
    const char *way = argc > 1 ? argv[1] : "plain";

    if (strcmp(way, "again") != 0) {
        if (checked_fork() != 0) {
            CHECK(exited_with(wait_status(-1), 0));
            return ok();
        }
        CHECK(strcmp(way, "chroot") != 0 || (chroot(".") == 0 && chdir("/") == 0));
        CHECK(setgroups(0, NULL) == 0 && setgid(NOBODY) == 0 && setuid(NOBODY) == 0);
    }
    if (strcmp(way, "exec") == 0)
        CHECK(execl(argv[0], argv[0], "again", (char *)NULL) == 0);
    if (strcmp(way, "closefrom") == 0)
        closefrom(3);
    if (strcmp(way, "thread") == 0)
        run_threads(1, work);
    else
        work(NULL);
    return 0;
}
