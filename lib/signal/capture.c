#include "signal/capture.h"

#include <sys/prctl.h>

#include "signal/drain.h"
#include "signal/managed.h"
#include "signal/perf.h"
#include "signal/session.h"

/* A tick that lands while the kernel delivers a perf signal finds the program where that left it.
 */
static enum tick_duty duty_of_tick(const struct thread *thread, const ucontext_t *context)
{
    if (!thread->perf_page)
        return TICK_COUNTS_ALL;
    return thread->perf_fingerprint && thread->perf_fingerprint == arch_fingerprint(context)
               ? TICK_WAS_COUNTED
               : TICK_COUNTS_KERNEL;
}

static struct tick_weights weights_due(struct thread *thread, enum signal_origin origin,
                                       const ucontext_t *context)
{
    struct tick_weights due = {.user_ns = perf_period_ns()};

    if (origin != FROM_PERF)
        due = weights_of_tick(&thread->weights, duty_of_tick(thread, context));
    thread->perf_fingerprint = origin == FROM_PERF ? arch_fingerprint(context) : 0;
    due.user_ns = weights_less_prepaid(&thread->weights, due.user_ns);
    due.kernel_ns = weights_less_prepaid(&thread->weights, due.kernel_ns);
    return due;
}

static void queue(struct thread *thread, struct queued_sample *sample, uint64_t ns)
{
    if (ns == 0)
        return;
    sample->record.weight_ns = weights_settle(&thread->weights, ns, sample->trace.walked);
    drain_queue(sample);
}

/* Returns the sample's flags. */
static uint8_t walk(const struct thread *thread, const ucontext_t *context, struct trace *trace)
{
    struct registers registers;

    if (managed_runtime && managed_runtime->owns_thread())
        return managed_unwind(context, thread->stack, trace);
    arch_read_context(context, &registers);
    return unwind(&registers, thread->stack, trace) ? 0 : SAMPLE_CUT;
}

static void read_name(struct thread *thread)
{
    sys(prctl, PR_GET_NAME, thread->name);
    if (managed_runtime)
        managed_runtime->name_thread(thread->name, sizeof thread->name);
}

static void walk_and_queue(struct thread *thread, enum signal_origin origin,
                           const ucontext_t *context, struct tick_weights due)
{
    static const uint8_t clocks[] = {[FROM_ITIMER] = CLOCKED_BY_ITIMER,
                                     [FROM_TIMER] = CLOCKED_BY_TIMER,
                                     [FROM_PERF] = CLOCKED_BY_PERF};
    struct queued_sample sample;

    drain_stamp(&sample, thread);
    sample.record.clock = clocks[origin];
    sample.record.flags = walk(thread, context, &sample.trace);

    queue(thread, &sample, due.user_ns);
    sample.record.flags |=
        SAMPLE_KERNEL | (arch_returns_from_fault(context) ? SAMPLE_PAGE_FAULT : 0);
    queue(thread, &sample, due.kernel_ns);
    waits_queue_delays(thread, &sample);
}

/* Through SAMPLER_START's delay the ticks run, but only to watch the time: a timer of our own
 * would interrupt a sleeping thread. The wall clock's observer does this for itself. */
static bool has_begun(struct thread *thread, uint64_t now)
{
    uint64_t begins_at = session.begins_at;

    if (begins_at == 0)
        return true;
    weights_reset(&thread->weights, thread->tid);
    if (now >= begins_at && session.mode != MODE_WALL &&
        atomic_compare_exchange_strong(&session.begins_at, &begins_at, 0))
        drain_count_cpu(true);
    return false;
}

static void capture(struct thread *thread, enum signal_origin origin, const ucontext_t *context)
{
    const uint64_t now = vdso_time(CLOCK_MONOTONIC);

    if (!has_begun(thread, now))
        return;
    if (weights_review(&thread->weights, now))
        read_name(thread);

    const struct tick_weights due = weights_due(thread, origin, context);
    if (due.user_ns || due.kernel_ns)
        walk_and_queue(thread, origin, context, due);
    if (origin != FROM_PERF)
        clock_promote(thread);
    drain_if_due(now);
}

void capture_sample(struct thread *thread, enum signal_origin origin, const ucontext_t *context)
{
    thread->capturing = true;
    if (session.state == SESSION_RUNNING)
        capture(thread, origin, context);
    thread->capturing = false;
}

void capture_await_all(void)
{
    FOR_EACH_THREAD (thread) {
        while (thread->capturing)
            sys_sleep(20 * NS_PER_US);
    }
}
