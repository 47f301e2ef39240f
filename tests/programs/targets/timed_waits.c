/* Waits in every usual way, with a time-out and with work in between. No wait fails with EINTR, and
 * none ends early. */
#include "target.h"
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>

enum { WAIT_MS = 40, ROUNDS = 3 };

BURN void burn_between_timed_waits(void)
{
    spin(0.015);
}

static struct timespec deadline(void)
{
    const double end = read_clock(CLOCK_MONOTONIC) + WAIT_MS / 1e3;
    return (struct timespec){(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
}

FRAME void wait_in_sleep(void)
{
    CHECK(usleep(WAIT_MS * 1000) == 0);
}

FRAME void wait_in_poll(void)
{
    CHECK(poll(NULL, 0, WAIT_MS) == 0);
}

FRAME void wait_in_select(void)
{
    CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_MS * 1000}) == 0);
}

FRAME void wait_in_epoll(void)
{
    struct epoll_event event;
    const int epoll = epoll_create1(0);
    CHECK(epoll_wait(epoll, &event, 1, WAIT_MS) == 0 && close(epoll) == 0);
}

FRAME void wait_in_semaphore(void)
{
    const struct timespec end = deadline();
    sem_t never;
    CHECK(sem_init(&never, 0, 0) == 0);
    CHECK(sem_clockwait(&never, CLOCK_MONOTONIC, &end) == -1 && errno == ETIMEDOUT);
}

FRAME void wait_in_condition(void)
{
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    const struct timespec end = deadline();
    pthread_mutex_lock(&mutex);
    CHECK(pthread_cond_clockwait(&never, &mutex, CLOCK_MONOTONIC, &end) == ETIMEDOUT);
}

FRAME void wait_in_socket(void)
{
    const struct timeval timeout = {0, WAIT_MS * 1000};
    int ends[2];
    char byte;
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    CHECK(recv(ends[0], &byte, 1, 0) == -1 && errno == EAGAIN);
    CHECK(close(ends[0]) == 0 && close(ends[1]) == 0);
}

int main(void)
{
    void (*const waits[])(void) = {wait_in_sleep, wait_in_poll,      wait_in_select,
                                   wait_in_epoll, wait_in_semaphore, wait_in_condition,
                                   wait_in_socket};

    for (int i = 0; i < ROUNDS * COUNT(waits); i++) {
        burn_between_timed_waits();
        const double start = read_clock(CLOCK_MONOTONIC);
        waits[i % COUNT(waits)]();
        /* A socket's time-out is counted in ticks, and the first may be nearly over. */
        CHECK(read_clock(CLOCK_MONOTONIC) - start >= (WAIT_MS - 10) / 1e3);
    }
    return ok();
}
