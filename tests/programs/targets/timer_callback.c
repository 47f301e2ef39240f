/* Waits while a SIGEV_THREAD callback works, on a thread that glibc starts behind our back. No wait
 * fails with EINTR. */
#include "target.h"
#include <poll.h>

static _Atomic int finished;

BURN void burn_after_callback(void)
{
    spin(0.3);
}

static void callback(union sigval unused)
{
    (void)unused;
    spin(0.1);
    finished = 1;
}

int main(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = callback};
    timer_t timer;

    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){.it_value = {0, 1000}}, NULL) == 0);
    while (!finished)
        CHECK(poll(NULL, 0, 20) == 0);
    burn_after_callback();
    return ok();
}
