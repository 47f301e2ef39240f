/* An event loop: one thread alternates short bursts of work with short waits of five kinds.
 * It handles no signal, so no wait may fail with EINTR. */
#include "target.h"
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>

BURN void burn_between_waits(void)
{
    spin(0.00025);
}

static struct timespec soon(void)
{
    double deadline = read_clock(CLOCK_REALTIME) + 0.0001;
    return (struct timespec){(time_t)deadline, (long)((deadline - (double)(time_t)deadline) * 1e9)};
}

int main(void)
{
    sem_t never_posted;
    struct epoll_event event;
    int epoll = epoll_create1(0);
    CHECK(sem_init(&never_posted, 0, 0) == 0);

    for (int round = 0; round < 300; round++) {
        burn_between_waits();
        CHECK(poll(NULL, 0, 1) == 0);
        burn_between_waits();
        CHECK(nanosleep(&(struct timespec){0, 100000}, NULL) == 0);
        burn_between_waits();
        CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 100}) == 0);
        burn_between_waits();
        CHECK(epoll_wait(epoll, &event, 1, 1) == 0);
        burn_between_waits();
        struct timespec deadline = soon();
        CHECK(sem_timedwait(&never_posted, &deadline) == -1 && errno == ETIMEDOUT);
    }
    return ok();
}
