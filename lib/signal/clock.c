#include "signal/clock.h"

#include <sys/single_threaded.h>
#include <sys/time.h>

#include "signal/notes.h"
#include "signal/perf.h"
#include "signal/session.h"

/* The system's first perf event takes 10 ms to open, which a short process should not pay. An event
 * also slows its thread's context switches, and sees only user code, so that is what earns one. */
#define PROMOTION_NS (16 * NS_PER_MS)

static atomic_bool itimer_armed;
static atomic_bool itimer_signals_are_ours; /* they can outlast the timer */
static bool itimer_ceded;
static bool itimer_was_used;

/* Its address marks our timers' signals. */
static char timer_mark;

enum signal_origin clock_origin(const siginfo_t *info)
{
    if (perf_sent(info))
        return FROM_PERF;
    if (info->si_code == SI_TIMER && info->si_ptr == &timer_mark)
        return FROM_TIMER;
    return info->si_code == SI_KERNEL && itimer_signals_are_ours ? FROM_ITIMER : FROM_PROGRAM;
}

/* The clocks behind these timers move in whole ticks, so any shorter period fires on each. */
static uint64_t timer_period_ns(void)
{
    return session.tick_ns / 4;
}

static void disarm_itimer(void)
{
    if (atomic_exchange(&itimer_armed, false))
        sys(setitimer, ITIMER_PROF, &(struct itimerval){0}, NULL);
}

static void arm_itimer(void)
{
    const struct itimerval each_tick = {{0, (long)(timer_period_ns() / NS_PER_US)}, {0, 1}};

    itimer_signals_are_ours = itimer_was_used = true;
    itimer_armed = sys(setitimer, ITIMER_PROF, &each_tick, NULL) == 0;
}

static void arm_timer(struct thread *thread)
{
    const struct itimerspec each_tick = {timespec_of(timer_period_ns()), timespec_of(1)};
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = SIGPROF,
        .sigev_value.sival_ptr = &timer_mark,
        ._sigev_un._tid = thread->tid,
    };

    if (thread->has_timer || thread->stepped_aside)
        return;
    thread->has_timer =
        sys(timer_create, thread_clock(thread->tid, CPU_CLOCK_TICKED), &event, &thread->timer) == 0;
    if (thread->has_timer)
        sys(timer_settime, thread->timer, 0, &each_tick, NULL);
    else if (!itimer_armed)
        note_raise(NOTE_NO_TIMER);
}

void clock_start(struct thread *thread)
{
    if (session.state != SESSION_RUNNING)
        return;
    weights_reset(&thread->weights, thread->tid);
    waits_begin(thread);
    thread->perf_tried = false;
    if (!itimer_armed)
        arm_timer(thread);
}

void clock_charge_birth(struct thread *thread)
{
    siginfo_t tick = {.si_signo = SIGPROF, .si_code = SI_TIMER};

    tick.si_ptr = &timer_mark;
    if (thread->has_timer && weights_charge_birth(&thread->weights))
        sys_resend_signal(&tick);
}

void clock_stop(struct thread *thread)
{
    if (thread->has_timer)
        sys(timer_delete, thread->timer);
    thread->has_timer = false;
    perf_stop(thread);
    waits_settle(thread, true);
}

/* ITIMER_PROF skips its first tick, which is all that many child processes ever get. */
static bool itimer_will_do(void)
{
    if (itimer_ceded)
        return false;
    return session.mode == MODE_ITIMER || (session.mode == MODE_AUTO && session.leads_run &&
                                           !itimer_was_used && __libc_single_threaded);
}

void clock_start_all(void)
{
    if (itimer_will_do())
        arm_itimer();
    FOR_EACH_THREAD (thread)
        clock_start(thread);
}

void clock_stop_all(void)
{
    disarm_itimer();
    FOR_EACH_THREAD (thread)
        clock_stop(thread);
}

void clock_leave_itimer(void)
{
    if (!itimer_armed)
        return;
    disarm_itimer();
    FOR_EACH_THREAD (thread)
        arm_timer(thread);
}

void clock_cede_itimer(bool armed)
{
    if (itimer_armed && session.mode == MODE_ITIMER)
        note_raise(NOTE_ITIMER_TAKEN);
    itimer_ceded = true;
    clock_leave_itimer();
    if (armed)
        itimer_signals_are_ours = false;
}

bool clock_uses_itimer(void)
{
    return itimer_armed;
}

void clock_after_itimer_signal(void)
{
    if (!itimer_armed || !lock_try(&threads_lock))
        return;
    /* Where the kernel refuses other timers, ITIMER_PROF is better than none. */
    FOR_EACH_THREAD (thread) {
        if (itimer_armed)
            arm_timer(thread);
        if (thread->has_timer)
            clock_leave_itimer();
    }
    lock_release(&threads_lock);
}

void clock_promote(struct thread *thread)
{
    if (thread->perf_tried || session.mode == MODE_ITIMER ||
        !weights_ran_in_user_code(&thread->weights, PROMOTION_NS))
        return;
    thread->perf_tried = true;
    perf_start(thread);
}

void clock_before_exec(void)
{
    disarm_itimer();
    if (current_thread)
        clock_stop(current_thread);
}

void clock_after_exec(void)
{
    if (session.state == SESSION_RUNNING && session.mode == MODE_ITIMER && !itimer_ceded)
        arm_itimer();
    if (current_thread)
        clock_start(current_thread);
}

void clock_after_fork(struct thread *thread)
{
    itimer_armed = false;
    itimer_signals_are_ours = false;
    if (thread) {
        thread->has_timer = false;
        thread->perf_page = NULL;
    }
}
