#include "signal/clock/timer.h"

#include "signal/base/fork.h"
#include "signal/clock/perf.h"
#include "signal/clock/thread_timer.h"
#include "signal/state/session.h"

THREAD_PART(struct thread_timer, timer_of);

/* Its address marks our timers' signals. */
static char mark;

/* gVisor wakes a thread of its own once a period, and delivers fewer ticks if that is short. */
uint64_t timer_period_ns(void)
{
    return session->ticks_come_late ? session->tick_ns * 9 / 10 : session->tick_ns / 4;
}

static bool start(struct thread *thread)
{
    struct thread_timer *const timer = timer_of(thread);
    const clockid_t clock = thread_clock(thread->tid, CPU_CLOCK_TICKED);

    if (!timer->exists && thread_timer_create(timer, clock, thread->tid, &mark))
        thread_timer_set(timer, 0, 1, timer_period_ns());
    return timer->exists;
}

static void stop(struct thread *thread)
{
    thread_timer_delete(timer_of(thread));
}

bool timer_runs_for(const struct thread *thread)
{
    return timer_of(thread)->exists;
}

static HOT bool sent(const siginfo_t *info)
{
    return thread_timer_sent(info, &mark);
}

HOT struct weight timer_weigh(struct thread *thread, const ucontext_t *context)
{
    return weights_of_tick(thread, perf_duty_of_tick(thread, context));
}

const struct clock timer_clock = {CLOCKED_BY_TIMER, start, stop, sent, timer_weigh};

void timer_charge_birth(struct thread *thread)
{
    if (timer_of(thread)->exists && weights_charge_birth(thread))
        thread_timer_signal_self(&mark);
}

static void forget_timer(void)
{
    if (current_thread)
        timer_of(current_thread)->exists = false;
}

AFTER_FORK(forget_timer);
