#include "signal/sample/handler.h"

#include <sys/prctl.h>

#include "signal/base/libc.h"
#include "signal/clock/clocks.h"
#include "signal/clock/governor.h"
#include "signal/clock/wall.h"
#include "signal/guard/guard.h"
#include "signal/language/language.h"
#include "signal/program/delivery.h"
#include "signal/program/interrupted_call.h"
#include "signal/program/sigprof.h"
#include "signal/record/drain.h"
#include "signal/sample/stack_request.h"
#include "signal/sample/warm_up.h"
#include "signal/state/session.h"

THREAD_PART(atomic_bool, is_sampling);

static void (*end_sampling)(void);

void handler_init(void (*on_overdue)(void))
{
    end_sampling = on_overdue;
}

/* Through SAMPLER_START's delay the ticks run, but only to watch the time: a timer of our own
 * would interrupt a sleeping thread. The wall clock's observer does this for itself. */
static bool has_begun(struct thread *thread, uint64_t now)
{
    const uint64_t begins_at = session->begins_at;

    if (begins_at == 0)
        return true;
    weights_reset(thread);
    if (now >= begins_at && session->mode != MODE_WALL && session_end_delay())
        drain_count_cpu(true);
    return false;
}

static void read_name(struct thread *thread)
{
    char name[THREAD_NAME_BYTES] = "";

    if (sys(prctl, PR_GET_NAME, name) < 0)
        return;
    language_name_thread(thread, -1, name);
    thread_set_name(thread, name);
}

static void push(struct thread *thread, struct sample *sample, uint64_t ns, uint8_t flags)
{
    if (ns == 0)
        return;
    sample->record.flags |= flags;
    sample->record.weight_ns = weights_settle(thread, ns);
    drain_queue(sample);
}

static HOT void take_sample(struct thread *thread, const struct clock *sender,
                            const ucontext_t *context)
{
    const uint64_t now = vdso_time(CLOCK_MONOTONIC);
    struct sample sample;

    if (!has_begun(thread, now))
        return;
    if (weights_review(thread, now))
        read_name(thread);

    const struct clock *const clock = clocks_in_charge(sender, thread, context);
    const struct weight weight = clock->weigh(thread, context);
    if (weight.user_ns || weight.kernel_ns) {
        warm_up_for_walk(thread);
        governor_begin_sample(thread);
        sample_stamp(&sample, thread);
        sample.record.clock = (uint8_t)clock->kind;
        sample.record.flags = language_walk(thread, context, &sample.trace);
        warm_up_remember(thread, &sample.trace);
        push(thread, &sample, weight.user_ns, 0);
        push(thread, &sample, weight.kernel_ns,
             SAMPLE_KERNEL | (arch_returns_from_fault(context) ? SAMPLE_PAGE_FAULT : 0));
        wall_queue_delays(thread, &sample);
        governor_end_sample(thread, now);
    }
    drain_if_due(now);
}

struct tick {
    const struct clock *clock;
    ucontext_t *context;
};

static HOT void on_tick(void *argument)
{
    const struct tick *tick = argument;
    struct thread *const thread = current_thread;
    const int saved_errno = errno;

    if (session->ends_at != 0 && session_is_overdue(vdso_time(CLOCK_MONOTONIC)))
        end_sampling();
    *is_sampling(thread) = true;
    if (session->state == SESSION_RUNNING) {
        take_sample(thread, tick->clock, tick->context);
        clocks_upgrade(thread);
    }
    *is_sampling(thread) = false;
    if (tick->clock->kind != CLOCKED_BY_PERF)
        interrupted_call_repair(tick->context);
    errno = saved_errno;
}

/* A thread of glibc's own, which blocks the signal, may have passed ITIMER_PROF's on. */
static bool may_wake_sleeper(const struct clock *clock)
{
    return session->ticks_come_late || (clock->kind == CLOCKED_BY_ITIMER &&
                                        session->mode != MODE_ITIMER && !libc_is_single_threaded());
}

HOT void on_sigprof(int number, siginfo_t *info, void *context)
{
    warm_up_for_signal();
    const bool was_guarded = guard_lift();
    const struct clock *clock = clocks_sender(info);

    if (clock && current_thread && !thread_has_room_for_job(current_thread))
        weights_reset(current_thread);
    else if (clock && current_thread)
        thread_run_on_own_stack(on_tick, &(struct tick){clock, context});
    else if (clock)
        clocks_upgrade(NULL);

    /* By now the thread may be in another wait than the one that a request was meant for. */
    const bool was_asked = stack_request_answer(context) && !program_sigprof_is_own(info);
    if (was_asked || (clock && may_wake_sleeper(clock)))
        interrupted_call_undo(context);

    const bool is_for_program = !clock && program_sigprof_is_own(info)
                                    ? !program_sigprof_hold(info, context)
                                    : program_sigprof_release(info, context);
    const enum entry entry = ENTRY(context, ENTERED_BLOCKED);
    if (!is_for_program && entry == ENTERED_BLOCKED) {
        guard_restore(context, was_guarded, clock && clock->kind != CLOCKED_BY_HRTIMER);
        return;
    }
    guard_leave_down(context, was_guarded);
    if (is_for_program)
        program_deliver(number, info, context, entry);
}

void handler_await_all(void)
{
    FOR_EACH_THREAD (thread) {
        while (*is_sampling(thread))
            sys_sleep(20 * NS_PER_US);
    }
}
