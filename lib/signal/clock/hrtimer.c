#include "signal/clock/hrtimer.h"

#include <sys/param.h>

#include "format/hash.h"
#include "signal/base/fork.h"
#include "signal/clock/switches.h"
#include "signal/clock/thread_timer.h"
#include "signal/state/session.h"

/* On a slow virtual machine, a signal takes nearly half of this. */
#define SHORTEST_INTERVAL_NS (100 * NS_PER_US)

/* A signal that comes later than this may have waited for its thread to get a processor. */
#define PROMPT_NS (40 * NS_PER_US)

/* A call that returns sooner has not slept, which saves reading the CPU clock. */
#define BRIEF_CALL_NS (20 * NS_PER_US)

/* For so long, elapsed time may stand in for the CPU clock, which leaves out stolen time. */
#define LONGEST_ESTIMATE_NS (8 * NS_PER_MS)

#define HELD_UP_NS (200 * NS_PER_MS)

/* What another thread may take away. */
struct hrtimer {
    struct thread_timer timer;
    bool was_tried;
};

THREAD_PART(struct hrtimer, hrtimer_of);

/* Times are on CLOCK_MONOTONIC. A handler may interrupt hrtimer_arm or hrtimer_leave_call. */
static SIGNAL_SAFE_TLS struct schedule {
    bool is_on;
    uint64_t not_before;
    uint64_t due_at; /* 0 unless it is armed */
    uint64_t seen_at, cpu_seen;
    struct switches switches_seen;
    _Atomic uint64_t call_began_at; /* 0 outside a call */
    _Atomic uint64_t kernel_ns;     /* in calls, and in no sample yet */
} own;

/* Its address marks this clock's signals. */
static char mark;

static _Atomic enum note forbidden_for = NOTE_COUNT;

static HOT uint64_t period_ns(void)
{
    return duration_out_of_step(session->interval_ns > SHORTEST_INTERVAL_NS ? session->interval_ns
                                                                            : SHORTEST_INTERVAL_NS);
}

/* Threads have different phases, so that their handlers seldom meet. */
static HOT uint64_t phase_ns(const struct thread *thread)
{
    return ((uint64_t)thread->tid * GOLDEN_RATIO >> 16) % period_ns();
}

/* Each period has one point, which moves about within it. On an even grid, the few samples of one
 * turn on a crowded processor would all meet a cycle of 1 ms in the same stage. */
static HOT uint64_t point_after(const struct thread *thread, uint64_t time)
{
    enum { PLACES = 20, STRIDE = 11 };
    const uint64_t period = period_ns(), phase = phase_ns(thread);

    for (uint64_t index = (time - phase) / period;; index++) {
        const uint64_t point = phase + index * period + index * STRIDE % PLACES * period / PLACES;
        if (point > time)
            return point;
    }
}

static bool start(struct thread *thread)
{
    struct hrtimer *const hrtimer = hrtimer_of(thread);

    if (hrtimer->was_tried)
        return hrtimer->timer.exists;
    hrtimer->was_tried = true;
    own.kernel_ns = phase_ns(thread);
    if (hrtimer_is_forbidden()) {
        note_raise(forbidden_for);
        return false;
    }
    return thread_timer_create(&hrtimer->timer, CLOCK_MONOTONIC, thread->tid, &mark);
}

static void stop(struct thread *thread)
{
    thread_timer_delete(&hrtimer_of(thread)->timer);
    hrtimer_of(thread)->was_tried = false;
}

bool hrtimer_give_back(struct thread *thread)
{
    const bool existed = hrtimer_exists(thread);

    thread_timer_delete(&hrtimer_of(thread)->timer);
    return existed;
}

HOT bool hrtimer_was_tried(const struct thread *thread)
{
    return hrtimer_of(thread)->was_tried;
}

HOT bool hrtimer_exists(const struct thread *thread)
{
    return hrtimer_of(thread)->timer.exists;
}

void hrtimer_forbid(enum note reason)
{
    atomic_compare_exchange_strong(&forbidden_for, &(enum note){NOTE_COUNT}, reason);
}

HOT bool hrtimer_is_forbidden(void)
{
    return forbidden_for != NOTE_COUNT;
}

/* Gives the CPU time since the last look. */
static HOT uint64_t look_at_cpu_clock(uint64_t now)
{
    const uint64_t before = own.cpu_seen;

    own.seen_at = now;
    own.cpu_seen = sys_time(CLOCK_THREAD_CPUTIME_ID);
    return own.cpu_seen - before;
}

void hrtimer_turn_on(bool after_tick)
{
    look_at_cpu_clock(vdso_time(CLOCK_MONOTONIC));
    own.not_before = own.seen_at + (after_tick ? session->tick_ns / 2 : 0);
    own.due_at = 0;
    own.call_began_at = 0;
    own.is_on = true;
}

HOT void hrtimer_turn_off(struct thread *thread)
{
    if (!own.is_on)
        return;
    own.is_on = false;
    hrtimer_disarm(thread);
    weights_skip_ticks(thread);
}

HOT bool hrtimer_is_on(const struct thread *thread)
{
    return own.is_on && hrtimer_exists(thread);
}

HOT uint64_t hrtimer_cpu_time(uint64_t now)
{
    const uint64_t began_at = own.call_began_at;

    return own.cpu_seen + ((began_at ? began_at : now) - own.seen_at);
}

HOT bool hrtimer_arm(struct thread *thread)
{
    if (own.due_at != 0)
        return true;
    const uint64_t now = vdso_time(CLOCK_MONOTONIC);
    const uint64_t from = now > own.not_before ? now : own.not_before;
    const uint64_t due_at = point_after(thread, from);

    own.due_at = due_at;
    return thread_timer_set(&hrtimer_of(thread)->timer, TIMER_ABSTIME, due_at, 0);
}

void hrtimer_disarm(struct thread *thread)
{
    own.due_at = 0;
    thread_timer_set(&hrtimer_of(thread)->timer, 0, 0, 0);
}

bool hrtimer_was_held_up(void)
{
    const uint64_t due_at = own.due_at;

    return due_at != 0 && vdso_time(CLOCK_MONOTONIC) > due_at + HELD_UP_NS;
}

void hrtimer_enter_call(struct thread *thread)
{
    const uint64_t now = vdso_time(CLOCK_MONOTONIC);

    if (own.due_at != 0 && now >= own.due_at) /* it fired during the trap */
        own.kernel_ns += period_ns();
    if (now - own.seen_at > period_ns())
        look_at_cpu_clock(now);
    own.call_began_at = now;
    hrtimer_disarm(thread);
}

HOT bool hrtimer_leave_call(void)
{
    const uint64_t began_at = atomic_exchange(&own.call_began_at, 0);

    if (began_at != 0) {
        const uint64_t now = vdso_time(CLOCK_MONOTONIC), before_call = began_at - own.seen_at;
        const uint64_t ran = now - began_at < BRIEF_CALL_NS ? before_call + (now - began_at)
                                                            : look_at_cpu_clock(now);
        if (ran > before_call)
            own.kernel_ns += MIN(ran - before_call, now - began_at);
    }
    return own.kernel_ns >= period_ns();
}

void hrtimer_signal_self(void)
{
    thread_timer_signal_self(&mark);
}

static HOT bool sent(const siginfo_t *info)
{
    return thread_timer_sent(info, &mark);
}

/* A signal is late if the thread was preempted, which is no sample, or was busy in the kernel,
 * which may be many. The CPU clock tells which, but reading it makes the scheduler end a spent time
 * slice before the tick would. That would double the context switches on a crowded processor. */
static HOT uint64_t take_points_passed(void)
{
    const uint64_t now = vdso_time(CLOCK_MONOTONIC), due_at = own.due_at;

    if (due_at == 0 || now < due_at)
        return 0;
    own.due_at = 0;

    const struct switches switches = switches_since(&own.switches_seen);
    const bool was_running = switches.sleeps == 0 && switches.preemptions == 0;
    const bool is_prompt = now - due_at < PROMPT_NS;
    if (is_prompt && was_running && now - own.seen_at < LONGEST_ESTIMATE_NS)
        return 1;
    const uint64_t until_due = due_at - own.seen_at, ran = look_at_cpu_clock(now);
    return ran >= until_due ? 1 + (ran - until_due) / period_ns() : is_prompt || was_running;
}

static HOT bool came_in_kernel(const ucontext_t *context)
{
    return arch_returns_from_call(context) ||
           (arch_returns_from_fault(context) &&
            memory_is_readable(*arch_register(context, REGISTER_PC)) &&
            !arch_is_amid_block_copy(context));
}

static HOT struct weight weigh(struct thread *thread, const ucontext_t *context)
{
    struct weight due = {0};

    if (!hrtimer_is_on(thread))
        return due;
    if (hrtimer_leave_call()) {
        due.kernel_ns = own.kernel_ns - own.kernel_ns % period_ns();
        own.kernel_ns -= due.kernel_ns;
    }
    *(came_in_kernel(context) ? &due.kernel_ns : &due.user_ns) +=
        take_points_passed() * period_ns();
    return weights_of_periods(thread, due);
}

const struct clock hrtimer_clock = {CLOCKED_BY_HRTIMER, start, stop, sent, weigh};

static void forget_hrtimer(void)
{
    own = (struct schedule){0};
    if (current_thread)
        *hrtimer_of(current_thread) = (struct hrtimer){0};
}

AFTER_FORK(forget_hrtimer);
