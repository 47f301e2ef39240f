#include "signal/state/session.h"

#include <sys/auxv.h>

#include "signal/state/thread.h"

static HOT_DATA struct session own;
const struct session *const session = &own;

enum session_state session_claim(void)
{
    own.pid = (pid_t)sys(getpid);
    return atomic_exchange(&own.state, SESSION_OFF);
}

bool session_is_ours(void)
{
    return !own.is_detached && sys(getpid) == own.pid;
}

void session_set_detached(bool is_detached)
{
    own.is_detached = is_detached;
}

void session_run_job(void (*job)(void *), void *argument)
{
    if (own.state == SESSION_OFF || !session_is_ours())
        return;
    const uint64_t mask = sys_block_signals();
    thread_run_on_own_stack(job, argument);
    sys_restore_signals(mask);
}

/* The coarse clock moves once a tick. gVisor gives 1 ns for it, and has a thread that ticks for
 * all, at the rate of times(). */
static void learn_of_ticks(void)
{
    struct timespec step = {0};

    sys(clock_getres, CLOCK_MONOTONIC_COARSE, &step);
    own.ticks_come_late = ns_of(step) < 100 * NS_PER_US;
    own.tick_ns = own.ticks_come_late ? NS_PER_S / getauxval(AT_CLKTCK) : ns_of(step);
}

void session_configure(const struct settings *settings, pid_t leader, uint64_t age_ns)
{
    learn_of_ticks();
    own.mode = settings->mode;
    own.forces_perf = settings->forces_perf;
    own.interval_ns = settings->interval_ns;
    own.toggle_signal = settings->toggle_signal;
    own.leader = leader;
    own.begins_at =
        settings->delay_ns > age_ns ? sys_time(CLOCK_MONOTONIC) + settings->delay_ns - age_ns : 0;

    const uint64_t last_ns = settings->delay_ns + settings->duration_ns;
    const uint64_t left_ns = last_ns > age_ns ? last_ns - age_ns : 0;
    own.ends_at = settings->duration_ns ? sys_time(CLOCK_MONOTONIC) + left_ns : 0;
}

void session_set_state(enum session_state state)
{
    own.state = state;
}

bool session_end_delay(void)
{
    return atomic_exchange(&own.begins_at, 0) != 0;
}

bool session_end_duration(void)
{
    return atomic_exchange(&own.ends_at, 0) != 0;
}

void session_await_change(int changes, uint64_t ns)
{
    const struct timespec length = timespec_of(ns);

    sys(futex, &own.changes, FUTEX_WAIT_PRIVATE, changes, ns ? &length : NULL);
}

void session_announce_change(void)
{
    own.changes++;
    sys(futex, &own.changes, FUTEX_WAKE_PRIVATE, 1);
}
