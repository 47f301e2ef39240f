#include "signal/program/idle.h"

#include <poll.h>

#include "signal/base/fork.h"
#include "signal/record/drain.h"
#include "signal/state/session.h"

/* A write takes about 0.15 ms and a kilobyte, and most waits are short. So the first wait after a
 * regular write gets one, which is enough for a burst of work. A later wait gets one only for a
 * fair share of all the process's samples, which ends once regular writes come more often than
 * that. */
#define LEAST_UNWRITTEN_NS (8 * NS_PER_MS)
enum { SHARE = 16, PROBES_PER_SAMPLE = 8 };

/* Threads may race for these, which costs a write more or less. */
static _Atomic uint64_t written_at_last_wait = UINT64_MAX, queued_at_last_probe;
static atomic_int probes, last_probed;

/* A free that is never written would look like a leak, so any change to the heap gets a write, from
 * an allowance that keeps their cost under 1%. */
#define NS_PER_HEAP_WRITE (25 * NS_PER_MS)
#define HEAP_BURST_NS (32 * NS_PER_HEAP_WRITE)
static _Atomic uint64_t heap_writes_earned_at;

static bool is_heap_worth_writing(struct drain_progress progress)
{
    return progress.heap_changes != progress.written_heap_changes &&
           heap_writes_earned_at < vdso_time(CLOCK_MONOTONIC) + HEAP_BURST_NS;
}

static void spend_heap_write(void)
{
    const uint64_t now = vdso_time(CLOCK_MONOTONIC), at = heap_writes_earned_at;

    heap_writes_earned_at = (at > now ? at : now) + NS_PER_HEAP_WRITE;
}

static bool is_worth_writing(struct drain_progress progress)
{
    const uint64_t unwritten = progress.queued_ns - progress.written_ns;

    if (is_heap_worth_writing(progress))
        return true;
    return unwritten >= LEAST_UNWRITTEN_NS && session->mode != MODE_WALL &&
           (progress.written_ns != written_at_last_wait || unwritten >= progress.queued_ns / SHARE);
}

static void write_samples(void *unused)
{
    (void)unused;
    if (is_heap_worth_writing(drain_progress()))
        spend_heap_write();
    drain_unless_busy();
}

void idle_before_wait(void)
{
    if (is_worth_writing(drain_progress()))
        session_run_job(write_samples, NULL);

    const uint64_t written_ns = drain_progress().written_ns;
    if (written_at_last_wait != written_ns)
        written_at_last_wait = written_ns;
}

/* Most reads do not block, and asking is a system call. A run of reads from one file gets two. */
static bool may_probe(int file, uint64_t queued)
{
    if (queued_at_last_probe != queued) {
        queued_at_last_probe = queued;
        probes = 0;
    }
    if (probes >= PROBES_PER_SAMPLE || (probes >= 2 && file == last_probed))
        return false;
    probes++;
    last_probed = file;
    return true;
}

void idle_before_receiving(int file)
{
    const struct drain_progress progress = drain_progress();

    if (is_worth_writing(progress) && may_probe(file, progress.queued_ns + progress.heap_changes) &&
        sys(ppoll, &((struct pollfd){file, POLLIN, 0}), 1, &(struct timespec){0}) == 0)
        idle_before_wait();
}

static void forget_waits(void)
{
    written_at_last_wait = UINT64_MAX;
}

AFTER_FORK(forget_waits);
