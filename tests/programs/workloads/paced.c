/* Repeats a cycle by the wall clock, with a deadline of the given type. A drifting cycle has none:
 * it starts when the last has ended.
 *
 *     paced nanoseconds|microseconds|timespec|drifting CYCLE_IN_MICROSECONDS CPU_SECONDS
 */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "truth.h"

enum { BILLION = 1000000000 };

static int64_t unit_ns = 1;
static double budget;

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (time.tv_sec * BILLION + time.tv_nsec) / unit_ns;
}

/* Seldom, since reading the CPU clock lets the scheduler switch threads between ticks. */
static FRAME int has_budget(void)
{
    static int64_t next_look;

    if (now() < next_look)
        return 1;
    next_look = now() + BILLION / 10 / unit_ns;
    return thread_seconds() < budget;
}

static FRAME void work_until(int64_t deadline)
{
    while (now() < deadline)
        compute(500);
}

static FRAME void work_until_timespec(const struct timespec *deadline)
{
    for (struct timespec time; clock_gettime(CLOCK_MONOTONIC, &time) == 0; compute(500)) {
        if (time.tv_sec != deadline->tv_sec ? time.tv_sec > deadline->tv_sec
                                            : time.tv_nsec >= deadline->tv_nsec)
            return;
    }
}

static FRAME void pace_by_number(int64_t cycle, int drifts)
{
    for (int64_t start = now(); has_budget(); start = drifts ? now() : start + cycle)
        work_until(start + cycle);
}

static FRAME void pace_by_timespec(int64_t cycle)
{
    struct timespec next;

    for (clock_gettime(CLOCK_MONOTONIC, &next); has_budget(); work_until_timespec(&next)) {
        next.tv_sec += (next.tv_nsec + cycle) / BILLION;
        next.tv_nsec = (next.tv_nsec + cycle) % BILLION;
    }
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    if (strcmp(argv[1], "microseconds") == 0)
        unit_ns = 1000;
    const int64_t cycle = atol(argv[2]) * 1000 / unit_ns;

    budget = atof(argv[3]);
    if (strcmp(argv[1], "timespec") == 0)
        pace_by_timespec(cycle);
    else
        pace_by_number(cycle, strcmp(argv[1], "drifting") == 0);
    return 0;
}
