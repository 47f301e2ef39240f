#include "signal/clock/wall.h"

#include <sys/param.h>

#include "signal/base/fork.h"
#include "signal/state/session.h"

/* A long wait is written in pieces, for whoever reads the file while it grows. */
#define LONGEST_UNWRITTEN_NS (400 * NS_PER_MS)

THREAD_PART(struct watch, watch_of);

static void (*queue_sample)(const struct sample *sample);

void wall_init(void (*queue)(const struct sample *sample))
{
    queue_sample = queue;
}

const struct watch *wall_watch(const struct thread *thread)
{
    return watch_of(thread);
}

/* It is large, and seldom touched, so it lies at the far end of the thread's signal stack. */
static struct sample *wait_of(const struct thread *thread)
{
    return (struct sample *)thread->own_stack.low;
}

/* Whether a look finds a thread busy is a matter of chance, which evens out if it is left to. Only
 * a difference beyond this is taken for real. */
static int64_t chance_ns(void)
{
    return 8 * (int64_t)session->interval_ns;
}

static bool start(struct thread *thread)
{
    if (session->mode != MODE_WALL)
        return false;
    const uint64_t now = vdso_time(CLOCK_MONOTONIC);
    lock_take(&thread->inspection);
    *watch_of(thread) = (struct watch){
        .is_on = true,
        .seen_at = now,
        .ran_at = now,
        .cpu_seen = sys_time(thread_clock(thread->tid, CPU_CLOCK_EXACT)),
    };
    lock_release(&thread->inspection);
    return true;
}

/* Queues whole microseconds, which ended `ago` before now, and returns the rest of `ns`. */
static uint64_t queue_as(struct sample *sample, uint8_t state, uint64_t ns, uint64_t ago)
{
    struct sample_record *const record = &sample->record;

    if (ns < NS_PER_US)
        return ns;
    record->time_ns = vdso_time(CLOCK_REALTIME) - ago;
    record->weight_ns = ns;
    record->clock = CLOCKED_BY_WALL;
    record->flags &= SAMPLE_TRUNCATED | SAMPLE_UNWALKED | SAMPLE_GIL;
    record->flags |= SAMPLE_OFF_CPU | state;
    queue_sample(sample);
    return ns % NS_PER_US;
}

static void queue_wait(struct thread *thread, uint64_t ago)
{
    watch_of(thread)->waited_ns = queue_as(wait_of(thread), 0, watch_of(thread)->waited_ns, ago);
}

void wall_note_unchanged(struct thread *thread, uint64_t now)
{
    struct watch *const watch = watch_of(thread);

    watch->has_woken = false;
    watch->waited_ns += now - watch->seen_at;
    watch->seen_at = now;
    memcpy(wait_of(thread)->thread_name, thread->name, sizeof thread->name);
    if (watch->waited_ns >= LONGEST_UNWRITTEN_NS)
        queue_wait(thread, 0);
}

static void keep_stack(struct thread *thread, const struct trace *trace, uint8_t flags)
{
    sample_stamp(wait_of(thread), thread);
    wait_of(thread)->record.flags = flags;
    memcpy(&wait_of(thread)->trace, trace, offsetof(struct trace, frames[trace->depth]));
}

static void begin_wait(struct thread *thread, const struct snapshot *snapshot)
{
    struct watch *const watch = watch_of(thread);

    watch->ready_seen = snapshot->ready_ns;
    watch->is_told = watch->is_told && snapshot->fingerprint == watch->fingerprint;
    watch->fingerprint = snapshot->fingerprint;
    if (watch->is_told) {
        const uint8_t flags = wait_of(thread)->record.flags;
        sample_stamp(wait_of(thread), thread);
        wait_of(thread)->record.flags = flags;
    } else {
        keep_stack(thread, snapshot->trace, snapshot->flags);
    }
}

bool wall_wants_stack(const struct thread *thread, uint64_t fingerprint)
{
    const struct watch *watch = watch_of(thread);

    return watch->is_blocked && !watch->is_told && fingerprint && fingerprint == watch->fingerprint;
}

void wall_note_request(struct thread *thread)
{
    watch_of(thread)->has_request = true;
}

void wall_tell_stack(struct thread *thread, uint64_t fingerprint, const struct trace *trace,
                     uint8_t flags)
{
    struct watch *const watch = watch_of(thread);

    if (!watch->is_on || !fingerprint || fingerprint != watch->fingerprint)
        return;
    keep_stack(thread, trace, flags);
    watch->is_told = true;
}

static uint64_t ready_since_seen(const struct watch *watch, const struct snapshot *snapshot)
{
    return snapshot->ready_ns - MIN(snapshot->ready_ns, watch->ready_seen);
}

/* From outside, a thread that has been woken looks blocked until it gets a processor. The kernel
 * then says how long that took, which is taken out of the time since the last look, or the wait. */
static void set_aside_slow_waking(struct thread *thread, const struct snapshot *snapshot)
{
    struct watch *const watch = watch_of(thread);
    const uint64_t elapsed = snapshot->time - watch->seen_at, ran = snapshot->cpu - watch->cpu_seen;
    const uint64_t ready = ready_since_seen(watch, snapshot);
    const uint64_t since_look = MIN(ready, elapsed - MIN(elapsed, ran));
    const uint64_t before_look = MIN(ready - since_look, watch->waited_ns);

    watch->seen_at += since_look;
    watch->waited_ns -= before_look;
    watch->ready_seen += since_look + before_look;
    watch->slow_to_wake_ns += since_look + before_look;
    if (watch->slow_to_wake_ns >= session->interval_ns)
        watch->slow_to_wake_ns =
            queue_as(wait_of(thread), SAMPLE_RUNNABLE, watch->slow_to_wake_ns, 0);
}

/* Looks may find a thread blocked too often, as when the observer shares its processor, or too
 * seldom: a brief wait ends before its stack is read, and a woken thread has none to show. The
 * next wait that is seen makes up for either. Time on a run queue may be a preemption's, though,
 * and only the thread itself can tell. */
static uint64_t steered(struct watch *watch, uint64_t wait_ns, const struct snapshot *snapshot)
{
    const int64_t queued = watch->queued_ns;
    const uint64_t too_much = MIN((uint64_t)MAX(-chance_ns() - queued, 0), wait_ns);
    const uint64_t too_little = (uint64_t)MAX(queued - chance_ns(), 0);
    const uint64_t ready = ready_since_seen(watch, snapshot), doubtful = MIN(too_little, ready);
    const uint64_t missed = atomic_exchange(&watch->missed_ns, 0);
    const uint64_t slow_to_wake = MIN(missed, ready - doubtful);

    watch->queued_ns += (int64_t)too_much - (int64_t)too_little;
    watch->doubtful_ns += doubtful;
    watch->slow_to_wake_ns += slow_to_wake;
    return wait_ns - too_much + (too_little - doubtful) + (missed - slow_to_wake);
}

/* The last interval goes to what the thread is doing now, as in any sampling. If the look came
 * later than that, the thread's clock divides the rest, and two waits share alike. */
void wall_note_change(struct thread *thread, const struct snapshot *snapshot)
{
    struct watch *const watch = watch_of(thread);

    watch->has_woken = false;
    if (watch->is_blocked && !(watch->has_request && snapshot->fingerprint == watch->fingerprint))
        set_aside_slow_waking(thread, snapshot);
    watch->has_request = false;
    const uint64_t elapsed = snapshot->time - watch->seen_at, ran = snapshot->cpu - watch->cpu_seen;
    const uint64_t late = elapsed - MIN(elapsed, session->interval_ns);
    const uint64_t late_off = late - MIN(late, ran);
    const uint64_t to_old_wait = !watch->is_blocked ? 0 : snapshot->trace ? late_off / 2 : late_off;
    const uint64_t rest = elapsed - to_old_wait;

    watch->waited_ns += to_old_wait;
    if (watch->is_blocked)
        queue_wait(thread, rest);

    uint64_t to_new_wait = snapshot->trace ? rest - MIN(late, ran) : 0;
    watch->queued_ns += (int64_t)(rest - to_new_wait - ran);
    if (snapshot->trace) {
        to_new_wait = steered(watch, to_new_wait, snapshot);
        begin_wait(thread, snapshot);
        watch->waits_seen++;
    }
    watch->is_blocked = snapshot->trace != NULL;
    watch->waited_ns = to_new_wait;
    watch->seen_at = watch->ran_at = snapshot->time;
    watch->cpu_seen = snapshot->cpu;
}

void wall_note_stop(struct thread *thread, uint64_t ns, uint64_t now)
{
    struct watch *const watch = watch_of(thread);

    lock_take(&thread->inspection);
    if (watch->is_on && now > watch->seen_at + ns) {
        watch->seen_at += ns;
        if (watch->is_blocked) {
            queue_wait(thread, ns);
            queue_as(wait_of(thread), SAMPLE_STOPPED, ns, 0);
        } else {
            watch->stopped_ns += ns;
        }
    }
    lock_release(&thread->inspection);
}

/* What lies beyond chance, once it is worth a sample. */
static uint64_t take_delay(struct watch *watch)
{
    const uint64_t doubtful = atomic_exchange(&watch->doubtful_ns, 0);
    const int64_t excess = watch->queued_ns - chance_ns();

    if (excess < (int64_t)session->interval_ns)
        return doubtful;
    watch->queued_ns -= excess;
    return doubtful + (uint64_t)excess;
}

/* The part of a delay to keep for the next wait, unless waits are so brief that none is seen. A
 * preemption costs about a tick, and a sleep that no look saw was shorter than an interval. */
static uint64_t slept_part(struct watch *watch, uint64_t delay_ns)
{
    const struct switches switches = switches_since(&watch->switches);
    const uint64_t preempted = MIN(delay_ns, (uint64_t)switches.preemptions * session->tick_ns);
    const long unseen = switches.sleeps - atomic_exchange(&watch->waits_seen, 0);

    if (unseen <= 0 || watch->missed_ns > 4 * (uint64_t)chance_ns())
        return 0;
    return MIN(delay_ns - preempted, (uint64_t)unseen * session->interval_ns);
}

HOT void wall_queue_delays(struct thread *thread, struct sample *sample)
{
    struct watch *const watch = watch_of(thread);

    if (session->mode != MODE_WALL)
        return;
    watch->has_woken = true;
    if (watch->stopped_ns > 0)
        queue_as(sample, SAMPLE_STOPPED, atomic_exchange(&watch->stopped_ns, 0), 0);
    const uint64_t delay = take_delay(watch), slept = slept_part(watch, delay);
    watch->missed_ns += slept;
    queue_as(sample, SAMPLE_RUNNABLE, delay - slept, 0);
}

/* When no sample will come to lend them its stack. */
static void queue_last_delays(struct thread *thread)
{
    struct watch *const watch = watch_of(thread);
    struct sample *const sample = wait_of(thread);

    sample_stamp(sample, thread);
    sample->record.flags = SAMPLE_TRUNCATED;
    sample->trace.depth = 0;
    queue_as(sample, SAMPLE_STOPPED, atomic_exchange(&watch->stopped_ns, 0), 0);
    queue_as(sample, SAMPLE_RUNNABLE, take_delay(watch), 0);
    queue_as(sample, 0, atomic_exchange(&watch->missed_ns, 0), 0);
}

/* Queues the time that the thread has waited so far. With `last`, the watch ends. */
static void settle(struct thread *thread, bool last)
{
    struct watch *const watch = watch_of(thread);

    if (session->mode != MODE_WALL)
        return;
    lock_take(&thread->inspection);
    if (watch->is_on && watch->is_blocked && session->begins_at == 0) {
        const uint64_t elapsed = vdso_time(CLOCK_MONOTONIC) - watch->seen_at;
        const uint64_t cpu = sys_time(thread_clock(thread->tid, CPU_CLOCK_EXACT));
        const uint64_t ran = MIN(elapsed, cpu - watch->cpu_seen);
        watch->waited_ns += elapsed - ran;
        watch->seen_at += elapsed - ran;
        queue_wait(thread, ran);
    }
    if (watch->is_on && last && session->begins_at == 0)
        queue_last_delays(thread);
    watch->is_on = watch->is_on && !last;
    lock_release(&thread->inspection);
}

static void stop(struct thread *thread)
{
    settle(thread, true);
}

const struct clock wall_clock = {.kind = CLOCKED_BY_WALL, .start = start, .stop = stop};

void wall_flush(void)
{
    FOR_EACH_THREAD (thread)
        settle(thread, false);
}

static void forget_watch(void)
{
    if (current_thread)
        watch_of(current_thread)->is_on = false;
}

AFTER_FORK(forget_watch);
