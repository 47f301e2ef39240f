#include "signal/clock/clocks.h"

#include "signal/base/libc.h"
#include "signal/clock/hrtimer.h"
#include "signal/clock/itimer.h"
#include "signal/clock/pacing.h"
#include "signal/clock/perf.h"
#include "signal/clock/timer.h"
#include "signal/clock/wall.h"
#include "signal/state/notes.h"
#include "signal/state/session.h"

/* A finer clock takes time to start and slows its thread's context switches, so a thread earns one
 * by running. A short process should not pay for a first perf event at all. */
#define RUN_BEFORE_UPGRADE_NS (4 * NS_PER_MS)
#define RUN_BEFORE_FIRST_UPGRADE_NS (16 * NS_PER_MS)

static const struct clock *const clocks[] = {&perf_clock,   &hrtimer_clock, &timer_clock,
                                             &itimer_clock, &wall_clock,    NULL};

static const struct clock tick_in_step = {.kind = CLOCKED_IN_STEP, .weigh = timer_weigh};

HOT const struct clock *clocks_sender(const siginfo_t *info)
{
    const struct clock *const *clock = clocks;

    while (*clock && !((*clock)->sent && (*clock)->sent(info)))
        clock++;
    return *clock;
}

HOT const struct clock *clocks_in_charge(const struct clock *sender, struct thread *thread,
                                         const ucontext_t *context)
{
    pacing_note_sample(context);
    if (sender == &perf_clock || perf_runs_for(thread))
        return sender;
    if (hrtimer_is_on(thread))
        return &hrtimer_clock;
    hrtimer_turn_off(thread); /* another thread may have stopped it */
    return sender != &hrtimer_clock && pacing_is_in_step() ? &tick_in_step : sender;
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
        if (hrtimer_give_back(thread))
            return true;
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

HOT bool clocks_upgrade_is_due(const struct thread *thread)
{
    if (session->mode == MODE_ITIMER || perf_runs_for(thread) || hrtimer_was_tried(thread) ||
        session->begins_at != 0)
        return false;
    return weights_used_ns(thread) >= (perf_is_quick_to_try() || pacing_is_in_step()
                                           ? RUN_BEFORE_UPGRADE_NS
                                           : RUN_BEFORE_FIRST_UPGRADE_NS);
}

HOT void clocks_upgrade(struct thread *thread)
{
    if (session->mode != MODE_ITIMER)
        leave_itimer_if_able();
    if (!thread)
        return;
    perf_suit_pace(thread);
    if (clocks_upgrade_is_due(thread) && !perf_clock.start(thread))
        hrtimer_clock.start(thread);
}
