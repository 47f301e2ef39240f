/* Opens a file over and over while other threads start and earn their clocks. It always gets the
 * lowest number, as programs that close and reopen stdin rely on. */
#include "target.h"

static _Atomic int finished;
static int rounds = 12;

BURN void burn_beside_opens(void)
{
    spin(0.025);
}

static void *task(void *unused)
{
    burn_beside_opens();
    return unused;
}

static void *manager(void *unused)
{
    for (int round = 0; round < rounds; round++)
        run_threads(1, task);
    finished = 1;
    return unused;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    if (argc > 1)
        rounds = atoi(argv[1]);
    start_threads(&thread, 1, 0, manager);
    while (!finished) {
        CHECK(open("/dev/null", O_RDONLY) == 3 && dup(3) == 4);
        CHECK(close(3) == 0 && close(4) == 0);
    }
    join_threads(&thread, 1);
    return ok();
}
