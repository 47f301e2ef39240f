/* Sleeps most of the time, but is running whenever the scheduler's tick comes. By the ticks alone,
 * it would seem to be always busy. */
#include <stdlib.h>

#include "truth.h"

/* The coarse clock moves on each tick. */
FRAME void in_wait_for_tick(void)
{
    for (const double last = seconds(CLOCK_MONOTONIC_COARSE);
         seconds(CLOCK_MONOTONIC_COARSE) == last;)
        compute(500);
}

int main(int argc, char **argv)
{
    const double end = seconds(CLOCK_MONOTONIC) + (argc > 1 ? atof(argv[1]) : 6);
    struct timespec nap;

    clock_getres(CLOCK_MONOTONIC_COARSE, &nap);
    nap.tv_nsec = nap.tv_nsec * 3 / 4;
    while (seconds(CLOCK_MONOTONIC) < end) {
        in_wait_for_tick();
        nanosleep(&nap, NULL);
    }
    print_truth("in_wait_for_tick", thread_seconds());
}
