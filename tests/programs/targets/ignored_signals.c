/* Ignores a signal that keeps coming while its main thread works and another waits. The kernel
 * drops such a signal unless the main thread is blocking it. */
#include "target.h"
#include <sys/epoll.h>

static _Atomic int finished;

static void *wait_for_nothing(void *unused)
{
    const int epoll = epoll_create1(0);
    struct epoll_event event;

    while (!finished)
        CHECK(epoll_wait(epoll, &event, 1, 50) == 0);
    return unused;
}

BURN void burn_under_ignored_signals(void)
{
    spin(0.3);
}

int main(void)
{
    const pid_t parent = getpid();
    pthread_t waiter;

    signal(SIGHUP, SIG_IGN);
    start_threads(&waiter, 1, 0, wait_for_nothing);
    const pid_t sender = checked_fork();
    while (sender == 0 && kill(parent, SIGHUP) == 0)
        usleep(20);
    if (sender == 0)
        _exit(0);
    burn_under_ignored_signals();
    CHECK(kill(sender, SIGKILL) == 0 && killed_by(wait_status(sender), SIGKILL));
    finished = 1;
    join_threads(&waiter, 1);
    return ok();
}
