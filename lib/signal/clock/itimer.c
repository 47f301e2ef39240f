#include "signal/clock/itimer.h"

#include <sys/time.h>

#include "signal/base/fork.h"
#include "signal/base/libc.h"
#include "signal/clock/timer.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

static HOT_DATA atomic_bool is_armed, signals_are_ours;
static bool is_ceded, was_used, program_has_begun;

/* It skips its first tick, which is all that many child processes ever get. */
static bool will_do(void)
{
    return session->mode == MODE_ITIMER || (session->mode == MODE_AUTO && session_leads_run() &&
                                            !was_used && libc_is_single_threaded());
}

bool itimer_stand_in(void)
{
    const struct itimerval each_tick = {{0, (long)(timer_period_ns() / NS_PER_US)}, {0, 1}};

    if (session->state != SESSION_RUNNING || is_ceded)
        return false;
    signals_are_ours = was_used = true;
    is_armed = sys(setitimer, ITIMER_PROF, &each_tick, NULL) == 0;
    return is_armed;
}

void itimer_arm(void)
{
    if (will_do())
        itimer_stand_in();
}

bool itimer_disarm(void)
{
    const bool was_armed = atomic_exchange(&is_armed, false);

    if (was_armed)
        sys(setitimer, ITIMER_PROF, &(struct itimerval){0}, NULL);
    return was_armed;
}

HOT bool itimer_is_armed(void)
{
    return is_armed;
}

void itimer_cede(void)
{
    if (is_armed && session->mode == MODE_ITIMER)
        note_raise(NOTE_ITIMER_TAKEN);
    is_ceded = true;
}

void itimer_disown_signals(void)
{
    signals_are_ours = false;
}

static bool start(struct thread *thread)
{
    if (is_armed && program_has_begun && session->mode != MODE_ITIMER && timer_clock.start(thread))
        itimer_disarm();
    return is_armed;
}

void itimer_leave_before_program(void)
{
    program_has_begun = true;
    if (current_thread)
        start(current_thread);
}

static void stop(struct thread *thread)
{
    (void)thread;
}

static HOT bool sent(const siginfo_t *info)
{
    return info->si_code == SI_KERNEL && signals_are_ours;
}

const struct clock itimer_clock = {CLOCKED_BY_ITIMER, start, stop, sent, timer_weigh};

static void forget_itimer(void)
{
    is_armed = signals_are_ours = false;
}

AFTER_FORK(forget_itimer);
