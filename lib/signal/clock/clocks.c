#include "signal/clock/clocks.h"

#include "signal/base/libc.h"
#include "signal/clock/itimer.h"
#include "signal/clock/perf.h"
#include "signal/clock/timer.h"
#include "signal/clock/wall.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

/* The system's first perf event takes 10 ms to open, which a short process should not pay. An event
 * also slows its thread's context switches, and sees only user code, so that is what earns one. */
#define RUN_BEFORE_PERF_NS (16 * NS_PER_MS)

static const struct clock *const clocks[] = {&perf_clock, &timer_clock, &itimer_clock, &wall_clock,
                                             NULL};

HOT const struct clock *clocks_sender(const siginfo_t *info)
{
    const struct clock *const *clock = clocks;

    while (*clock && !((*clock)->sent && (*clock)->sent(info)))
        clock++;
    return *clock;
}

static void start_tick(struct thread *thread)
{
    if (!thread_can_have_room_for_job(thread)) /* nor, perhaps, for a signal's frame */
        return;
    if (!itimer_clock.start(thread) && !timer_clock.start(thread))
        note_raise(NOTE_NO_TIMER);
}

void clocks_start(struct thread *thread)
{
    if (session->state != SESSION_RUNNING)
        return;
    weights_reset(thread);
    wall_clock.start(thread);
    start_tick(thread);
}

void clocks_stop(struct thread *thread)
{
    for (const struct clock *const *clock = clocks; *clock; clock++)
        (*clock)->stop(thread);
}

void clocks_leave_itimer(void)
{
    if (!itimer_disarm())
        return;
    FOR_EACH_THREAD (thread)
        start_tick(thread);
}

void clocks_cede_itimer(bool armed)
{
    itimer_cede();
    clocks_leave_itimer();
    if (armed)
        itimer_disown_signals();
}

bool clocks_give_back_timer(void)
{
    struct thread *giver = NULL;

    FOR_EACH_THREAD (thread) {
        if (timer_runs_for(thread) && (!giver || giver == current_thread))
            giver = thread;
    }
    if (!giver)
        return false;
    timer_clock.stop(giver);
    /* With one thread, there is no sleeper for ITIMER_PROF to wake. */
    note_raise(libc_is_single_threaded() && itimer_stand_in() ? NOTE_TIMER_GIVEN_BACK
                                                              : NOTE_NO_TIMER);
    return true;
}

/* Where the kernel refuses other timers, ITIMER_PROF is better than none. */
static void leave_itimer_if_able(void)
{
    if (!itimer_is_armed() || !lock_try(&threads_lock))
        return;
    FOR_EACH_THREAD (thread) {
        if (itimer_is_armed() && timer_clock.start(thread))
            clocks_leave_itimer();
    }
    lock_release(&threads_lock);
}

HOT void clocks_upgrade(const struct clock *sender, struct thread *thread)
{
    if (session->mode == MODE_ITIMER || sender == &perf_clock)
        return;
    if (sender == &itimer_clock)
        leave_itimer_if_able();
    if (thread && weights_ran_in_user_code(thread, RUN_BEFORE_PERF_NS))
        perf_clock.start(thread);
}
