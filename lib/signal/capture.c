#include "signal/capture.h"

#include <sys/prctl.h>

#include "signal/drain.h"
#include "signal/perf.h"
#include "signal/session.h"

static struct tick_weights weights_due(struct thread *thread, enum signal_origin origin)
{
    struct tick_weights due = {.user_ns = perf_period_ns()};

    if (origin != FROM_PERF) {
        due = weights_of_tick(&thread->weights);
        if (thread->perf_page)
            due.user_ns = 0; /* the tick is left with what perf cannot see */
    }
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

static void walk_and_queue(struct thread *thread, enum signal_origin origin,
                           const ucontext_t *context, struct tick_weights due)
{
    static const uint8_t clocks[] = {[FROM_ITIMER] = CLOCKED_BY_ITIMER,
                                     [FROM_TIMER] = CLOCKED_BY_TIMER,
                                     [FROM_PERF] = CLOCKED_BY_PERF};
    struct queued_sample sample;
    struct registers registers;

    drain_stamp(&sample, thread);
    sample.record.clock = clocks[origin];
    arch_read_context(context, &registers);
    if (!unwind(&registers, thread->stack, &sample.trace))
        sample.record.flags |= SAMPLE_CUT;

    queue(thread, &sample, due.user_ns);
    sample.record.flags |= SAMPLE_KERNEL;
    queue(thread, &sample, due.kernel_ns);
}

/* Returns whether SAMPLER_START's delay has run out. Each thread notices for itself. */
static bool has_begun(struct thread *thread, uint64_t now)
{
    uint64_t begins_at = session.begins_at;

    if (begins_at == 0)
        return true;
    weights_reset(&thread->weights, thread->tid);
    if (now >= begins_at && atomic_compare_exchange_strong(&session.begins_at, &begins_at, 0))
        drain_count_cpu(true);
    return false;
}

static void capture(struct thread *thread, enum signal_origin origin, const ucontext_t *context)
{
    const uint64_t now = time_now(CLOCK_MONOTONIC);

    if (!has_begun(thread, now))
        return;
    if (weights_review(&thread->weights, now))
        sys(prctl, PR_GET_NAME, thread->name);

    const struct tick_weights due = weights_due(thread, origin);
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
