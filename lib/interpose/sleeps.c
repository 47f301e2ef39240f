/* The calls that wait for time to pass: see signal/program/wait.h. */
#include <threads.h>
#include <unistd.h>

#include "interpose/repeat.h"

/* Sleeps for what is left of `length`, and returns 0 or an error number. `rest` is written only as
 * the program sees EINTR, because it is often `length` itself. */
static int sleep_on(struct wait *wait, clockid_t clock, int flags, const struct timespec *length,
                    struct timespec *rest)
{
    const bool is_relative = !(flags & TIMER_ABSTIME);
    struct timespec unslept;

    for (;; wait_resume(wait)) {
        const int error = NEXT(clock_nanosleep)(
            clock, flags, is_relative ? wait_time_left(wait, length) : length, &unslept);
        if (wait_end(error == EINTR) && error == EINTR)
            continue;
        if (error == EINTR && is_relative && rest)
            *rest = unslept;
        return error;
    }
}

EXPORTED int clock_nanosleep(clockid_t clock, int flags, const struct timespec *length,
                             struct timespec *rest)
{
    /* Setting the time of day does not change a relative sleep. */
    struct wait wait = wait_begin_on(clock == CLOCK_REALTIME ? CLOCK_MONOTONIC : clock);

    return sleep_on(&wait, clock, flags, length, rest);
}

/* The others make their own call first, so that profiles and other interposers see that one. */
static int finish(struct wait *wait, int result, const struct timespec *length,
                  struct timespec *unslept)
{
    if (!wait_goes_on(wait, result))
        return result;
    const int error = sleep_on(wait, CLOCK_MONOTONIC, 0, length, unslept);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

EXPORTED int nanosleep(const struct timespec *length, struct timespec *rest)
{
    struct wait wait = wait_begin(true);
    struct timespec unslept;
    const int result = finish(&wait, NEXT(nanosleep)(length, &unslept), length, &unslept);

    if (result != 0 && errno == EINTR && rest)
        *rest = unslept;
    return result;
}

EXPORTED int usleep(useconds_t us)
{
    const struct timespec length = timespec_of(us * NS_PER_US);
    struct wait wait = wait_begin(true);

    return finish(&wait, NEXT(usleep)(us), &length, NULL);
}

/* With less than a second left, the result does not show an interruption. */
EXPORTED unsigned sleep(unsigned seconds)
{
    struct wait wait = wait_begin(true);
    struct timespec unslept = {NEXT(sleep)(seconds), 0};

    return finish(&wait, -1, &(struct timespec){seconds, 0}, &unslept) ? (unsigned)unslept.tv_sec
                                                                       : 0;
}

EXPORTED int thrd_sleep(const struct timespec *length, struct timespec *rest)
{
    const int error = clock_nanosleep(CLOCK_REALTIME, 0, length, rest);

    return error == 0 ? 0 : error == EINTR ? -1 : -2;
}
