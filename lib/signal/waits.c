#include "signal/waits.h"

#include "signal/drain.h"
#include "signal/session.h"

/* A long wait is written in pieces, for whoever reads the file while it grows. */
#define LONGEST_UNWRITTEN_NS (400 * NS_PER_MS)

/* Whether a look finds a thread busy is a matter of chance, which evens out if it is left to. Only
 * a difference beyond this is taken for real. */
static int64_t chance_ns(void)
{
    return 8 * (int64_t)session.interval_ns;
}

static uint64_t smaller(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

void waits_begin(struct thread *thread)
{
    if (session.mode != MODE_WALL)
        return;
    const uint64_t now = vdso_time(CLOCK_MONOTONIC);
    lock_take(&thread->watch_lock);
    thread->watch = (struct watch){
        .is_on = true,
        .seen_at = now,
        .ran_at = now,
        .cpu_seen = sys_time(thread_clock(thread->tid, CPU_CLOCK_EXACT)),
    };
    lock_release(&thread->watch_lock);
}

/* Queues whole microseconds, which ended `ago` before now, and returns the rest of `ns`. */
static uint64_t queue_as(struct queued_sample *sample, uint8_t state, uint64_t ns, uint64_t ago)
{
    struct sample_record *const record = &sample->record;

    if (ns < NS_PER_US)
        return ns;
    record->time_ns = vdso_time(CLOCK_REALTIME) - ago;
    record->weight_ns = ns;
    record->clock = CLOCKED_BY_WALL;
    record->flags = (record->flags & (SAMPLE_CUT | SAMPLE_UNWALKED)) | SAMPLE_WAITING | state;
    drain_queue(sample);
    return ns % NS_PER_US;
}

static void queue_wait(struct thread *thread, uint64_t ago)
{
    thread->watch.waited_ns = queue_as(thread->wait, 0, thread->watch.waited_ns, ago);
}

void waits_note_unchanged(struct thread *thread, uint64_t now)
{
    thread->watch.waited_ns += now - thread->watch.seen_at;
    thread->watch.seen_at = now;
    if (thread->watch.waited_ns >= LONGEST_UNWRITTEN_NS)
        queue_wait(thread, 0);
}

static void begin_wait(struct thread *thread, const struct sighting *sighting)
{
    const struct trace *trace = sighting->trace;

    drain_stamp(thread->wait, thread);
    thread->wait->record.flags = sighting->is_whole ? 0 : SAMPLE_CUT;
    thread->watch.ready_seen = sighting->ready_ns;
    memcpy(&thread->wait->trace, trace, offsetof(struct trace, frames[trace->depth]));
}

/* From outside, a thread that has been woken looks blocked until it gets a processor. The kernel
 * then says how long that took, which is taken out of the time since the last look, or the wait. */
static void set_aside_slow_waking(struct thread *thread, const struct sighting *sighting)
{
    struct watch *const watch = &thread->watch;
    const uint64_t elapsed = sighting->time - watch->seen_at, ran = sighting->cpu - watch->cpu_seen;
    const uint64_t ready = sighting->ready_ns - smaller(sighting->ready_ns, watch->ready_seen);
    const uint64_t since_look = smaller(ready, elapsed - smaller(elapsed, ran));
    const uint64_t before_look = smaller(ready - since_look, watch->waited_ns);

    watch->seen_at += since_look;
    watch->waited_ns -= before_look;
    watch->slow_to_wake_ns += since_look + before_look;
    if (watch->slow_to_wake_ns >= session.interval_ns)
        watch->slow_to_wake_ns = queue_as(thread->wait, SAMPLE_RUNNABLE, watch->slow_to_wake_ns, 0);
}

/* The last interval goes to what the thread is doing now, as in any sampling. If the look came
 * later than that, the thread's clock divides the rest, and two waits share alike. */
void waits_note_change(struct thread *thread, const struct sighting *sighting)
{
    struct watch *const watch = &thread->watch;

    if (watch->is_blocked)
        set_aside_slow_waking(thread, sighting);
    const uint64_t elapsed = sighting->time - watch->seen_at, ran = sighting->cpu - watch->cpu_seen;
    const uint64_t late = elapsed - smaller(elapsed, session.interval_ns);
    const uint64_t late_off = late - smaller(late, ran);
    const uint64_t to_old_wait = !watch->is_blocked ? 0 : sighting->trace ? late_off / 2 : late_off;
    const uint64_t rest = elapsed - to_old_wait;

    watch->waited_ns += to_old_wait;
    if (watch->is_blocked)
        queue_wait(thread, rest);

    uint64_t to_new_wait = sighting->trace ? rest - smaller(late, ran) : 0;
    watch->queued_ns += (int64_t)(rest - to_new_wait - ran);
    const int64_t queued = watch->queued_ns;
    if (queued < -chance_ns()) { /* the observer gets to look mostly when the thread is blocked */
        const uint64_t excess = smaller((uint64_t)(-chance_ns() - queued), to_new_wait);
        to_new_wait -= excess;
        watch->queued_ns += (int64_t)excess;
    }
    if (sighting->trace)
        begin_wait(thread, sighting);
    watch->is_blocked = sighting->trace != NULL;
    watch->waited_ns = to_new_wait;
    watch->seen_at = watch->ran_at = sighting->time;
    watch->cpu_seen = sighting->cpu;
}

void waits_note_stop(struct thread *thread, uint64_t ns, uint64_t now)
{
    struct watch *const watch = &thread->watch;

    lock_take(&thread->watch_lock);
    if (watch->is_on && now > watch->seen_at + ns) {
        watch->seen_at += ns;
        if (watch->is_blocked) {
            queue_wait(thread, ns);
            queue_as(thread->wait, SAMPLE_STOPPED, ns, 0);
        } else {
            watch->stopped_ns += ns;
        }
    }
    lock_release(&thread->watch_lock);
}

void waits_queue_delays(struct thread *thread, struct queued_sample *sample)
{
    struct watch *const watch = &thread->watch;

    if (session.mode != MODE_WALL)
        return;
    watch->has_woken = true;
    if (watch->stopped_ns > 0)
        queue_as(sample, SAMPLE_STOPPED, atomic_exchange(&watch->stopped_ns, 0), 0);
    const int64_t excess = watch->queued_ns - chance_ns();
    if (excess >= (int64_t)session.interval_ns) {
        watch->queued_ns -= excess;
        queue_as(sample, SAMPLE_RUNNABLE, (uint64_t)excess, 0);
    }
}

/* When no CPU sample will come to lend them its stack. */
static void queue_last_delays(struct thread *thread)
{
    drain_stamp(thread->wait, thread);
    thread->wait->record.flags = SAMPLE_CUT;
    thread->wait->trace.depth = 0;
    waits_queue_delays(thread, thread->wait);
}

void waits_settle(struct thread *thread, bool last)
{
    struct watch *const watch = &thread->watch;

    if (session.mode != MODE_WALL)
        return;
    lock_take(&thread->watch_lock);
    if (watch->is_on && watch->is_blocked && session.begins_at == 0) {
        const uint64_t elapsed = vdso_time(CLOCK_MONOTONIC) - watch->seen_at;
        const uint64_t cpu = sys_time(thread_clock(thread->tid, CPU_CLOCK_EXACT));
        const uint64_t ran = smaller(elapsed, cpu - watch->cpu_seen);
        watch->waited_ns += elapsed - ran;
        watch->seen_at += elapsed - ran;
        queue_wait(thread, ran);
    }
    if (watch->is_on && last && session.begins_at == 0)
        queue_last_delays(thread);
    watch->is_on = watch->is_on && !last;
    lock_release(&thread->watch_lock);
}
