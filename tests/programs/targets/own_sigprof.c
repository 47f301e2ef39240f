/* Has its own SIGPROF handler and a 100 Hz ITIMER_PROF, like a runtime with a built-in profiler.
 * It gets about its own rate while the timer runs and nothing once it is stopped. */
#include "target.h"

/* What ITIMER_PROF runs on: the process's CPU time as the scheduler's ticks count it. On a crowded
 * machine that can be half of the true time, or more than all of it. */
enum { TICKED_PROCESS_CLOCK = -8 };

static volatile sig_atomic_t ticks;

BURN void burn_with_own_timer(void)
{
    spin(0.45);
}

BURN void burn_after_own_timer(void)
{
    spin(0.3);
}

static void count_tick(int number)
{
    ticks += number == SIGPROF;
}

int main(void)
{
    struct itimerval on = {{0, 10000}, {0, 10000}}, off = {{0, 0}, {0, 0}}, previous;
    handle_signal(SIGPROF, count_tick, SA_RESTART);
    const double start = read_clock(TICKED_PROCESS_CLOCK);
    CHECK(setitimer(ITIMER_PROF, &on, NULL) == 0);
    burn_with_own_timer();
    CHECK(setitimer(ITIMER_PROF, &off, &previous) == 0);
    CHECK(previous.it_interval.tv_usec == on.it_interval.tv_usec);

    const int due = (int)((read_clock(TICKED_PROCESS_CLOCK) - start) * 100), counted = ticks;
    CHECK(counted > 0 && counted >= due * 3 / 4 - 2 && counted <= due + 1);
    burn_after_own_timer();
    CHECK(ticks <= counted + 1);
    return ok();
}
