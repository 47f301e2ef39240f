#include "lifecycle/wall/stops.h"

#include "signal/base/proc.h"
#include "signal/clock/wall.h"

/* A virtual machine's host, or a lock in the kernel, can hold a thread up for less. */
#define SHORTEST_STOP_NS (50 * NS_PER_MS)

static uint64_t expected_by, process_cpu_ns;
static struct schedule schedule;

void stops_expect_nap(uint64_t ns)
{
    expected_by = vdso_time(CLOCK_MONOTONIC) + ns;
    schedule = proc_schedule((pid_t)sys(gettid));
    process_cpu_ns = sys_time(CLOCK_PROCESS_CPUTIME_ID);
}

/* The part of a delay that was a stop: the observer left the processor once more than for its nap,
 * was not on a run queue, and no other thread was busy meanwhile. */
static uint64_t stop_within(uint64_t delay)
{
    const struct schedule now = proc_schedule((pid_t)sys(gettid));
    const uint64_t ready_ns = now.ready_ns - schedule.ready_ns;

    if (now.turns < schedule.turns + 2 || delay < ready_ns + SHORTEST_STOP_NS ||
        sys_time(CLOCK_PROCESS_CPUTIME_ID) - process_cpu_ns > delay / 2)
        return 0;
    return delay - ready_ns;
}

uint64_t stops_catch_up(void)
{
    const uint64_t now = vdso_time(CLOCK_MONOTONIC);
    const uint64_t stop = now > expected_by + SHORTEST_STOP_NS ? stop_within(now - expected_by) : 0;

    expected_by = now;
    if (stop == 0)
        return now;
    FOR_EACH_THREAD (thread)
        wall_note_stop(thread, stop, now);
    stops_expect_nap(0);
    return now;
}
