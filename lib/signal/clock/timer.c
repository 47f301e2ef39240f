#include "signal/clock/timer.h"

#include <sys/resource.h>

#include "signal/base/fork.h"
#include "signal/clock/lockstep.h"
#include "signal/clock/perf.h"
#include "signal/state/session.h"

/* By then a thread has its perf event, if it is to get one. */
#define RUN_BEFORE_WATCH_NS (32 * NS_PER_MS)

struct timer {
    bool exists;
    int id;
};

THREAD_PART(struct timer, timer_of);

/* Its address marks our timers' signals. */
static char mark;

static atomic_uint timer_count;

/* gVisor wakes a thread of its own once a period, and delivers fewer ticks if that is short. */
uint64_t timer_period_ns(void)
{
    return session->ticks_come_late ? session->tick_ns * 9 / 10 : session->tick_ns / 4;
}

/* Each takes a place in the user's queue of signals. A limit of 0 is left to the kernel: gVisor
 * gives that for none. */
static bool is_within_share(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};

    sys(prlimit64, 0, RLIMIT_SIGPENDING, NULL, &limit);
    return limit.rlim_cur == 0 || timer_count < limit.rlim_cur / 2;
}

static bool start(struct thread *thread)
{
    struct timer *const timer = timer_of(thread);
    const struct itimerspec each_tick = {timespec_of(timer_period_ns()), timespec_of(1)};
    struct sigevent event = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = SIGPROF,
        .sigev_value.sival_ptr = &mark,
        ._sigev_un._tid = thread->tid,
    };

    if (!timer->exists && is_within_share() &&
        sys(timer_create, thread_clock(thread->tid, CPU_CLOCK_TICKED), &event, &timer->id) == 0) {
        timer->exists = true;
        timer_count++;
        sys(timer_settime, timer->id, 0, &each_tick, NULL);
    }
    return timer->exists;
}

static void stop(struct thread *thread)
{
    if (!timer_of(thread)->exists)
        return;
    sys(timer_delete, timer_of(thread)->id);
    timer_of(thread)->exists = false;
    timer_count--;
}

bool timer_runs_for(const struct thread *thread)
{
    return timer_of(thread)->exists;
}

static HOT bool sent(const siginfo_t *info)
{
    return info->si_code == SI_TIMER && info->si_ptr == &mark;
}

HOT struct weight timer_weigh(struct thread *thread, const ucontext_t *context)
{
    const enum tick_duty duty = perf_duty_of_tick(thread, context);

    if (duty == TICK_COUNTS_ALL && weights_ran_in_user_code(thread, RUN_BEFORE_WATCH_NS))
        lockstep_watch(thread, context);
    return weights_of_tick(thread, duty);
}

const struct clock timer_clock = {CLOCKED_BY_TIMER, start, stop, sent, timer_weigh};

void timer_charge_birth(struct thread *thread)
{
    siginfo_t tick = {.si_signo = SIGPROF, .si_code = SI_TIMER};

    tick.si_ptr = &mark;
    if (timer_of(thread)->exists && weights_charge_birth(thread))
        sys_resend_signal(&tick);
}

static void forget_timer(void)
{
    timer_count = 0;
    if (current_thread)
        timer_of(current_thread)->exists = false;
}

AFTER_FORK(forget_timer);
