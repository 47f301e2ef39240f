/* The main thread sleeps while short threads come and go, blocking and unblocking signals. It
 * handles no signal, so no sleep may fail with EINTR. */
#include "target.h"
#include <poll.h>

static _Atomic int finished;

BURN void burn_beside_sleeper(void)
{
    spin(0.001);
}

static void *task(void *unused)
{
    sigset_t all, before;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, &before) == 0);
    burn_beside_sleeper();
    CHECK(pthread_sigmask(SIG_SETMASK, &before, NULL) == 0);
    return unused;
}

static void *manager(void *unused)
{
    for (int round = 0; round < 200; round++)
        run_threads(2, task);
    finished = 1;
    return unused;
}

int main(void)
{
    pthread_t thread;
    start_threads(&thread, 1, 0, manager);
    while (!finished)
        CHECK(poll(NULL, 0, 20) == 0);
    join_threads(&thread, 1);
    return ok();
}
