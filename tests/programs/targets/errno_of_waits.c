/* Waits that succeed, and those that return their error, leave errno alone. */
#include <poll.h>
#include <sys/syscall.h>
#include <threads.h>

#include "target.h"

#define KEEPS_ERRNO(condition) (errno = EDOM, CHECK((condition) && errno == EDOM))

BURN void burn_before_waits(void)
{
    spin(0.2);
}

int main(void)
{
    const struct timespec moment = {0, 1000}, invalid = {0, -1};
    sigset_t user;
    int number;

    burn_before_waits();
    KEEPS_ERRNO(clock_nanosleep(99, 0, &moment, NULL) == EINVAL);
    KEEPS_ERRNO(clock_nanosleep(CLOCK_MONOTONIC, 0, &invalid, NULL) == EINVAL);
    KEEPS_ERRNO(clock_nanosleep(CLOCK_MONOTONIC, 0, &moment, NULL) == 0);
    KEEPS_ERRNO(thrd_sleep(&invalid, NULL) < -1);
    KEEPS_ERRNO(nanosleep(&moment, NULL) == 0 && usleep(1) == 0 && sleep(0) == 0);
    KEEPS_ERRNO(poll(NULL, 0, 1) == 0 && ppoll(NULL, 0, &moment, NULL) == 0);
    KEEPS_ERRNO(syscall(SYS_clock_nanosleep, CLOCK_BOOTTIME, 0, &moment, NULL) == 0);

    sigemptyset(&user);
    sigaddset(&user, SIGUSR1);
    KEEPS_ERRNO(pthread_sigmask(-1, &user, NULL) == EINVAL);
    KEEPS_ERRNO(sigprocmask(SIG_BLOCK, &user, NULL) == 0 && raise(SIGUSR1) == 0);
    KEEPS_ERRNO(sigwait(&user, &number) == 0);
    KEEPS_ERRNO(pthread_kill(pthread_self(), -1) == EINVAL);
    return ok();
}
