#include "signal/record/drain.h"

#include "signal/base/footprint.h"
#include "signal/base/lock.h"
#include "signal/record/event_store.h"
#include "signal/record/file/output.h"
#include "signal/record/own_maps.h"
#include "signal/record/queue.h"
#include "signal/record/writer.h"

enum { BATCH_BYTES = 32 << 10, BATCH_EVENTS = 64, MOST_WAITING_EVENTS = 2048 };

/* The first writes come sooner, for short programs that leave by a raw system call, as Go's do, or
 * that go idle where no wrapper sees it. */
#define FIRST_PERIOD_NS (50 * NS_PER_MS)
#define LONGEST_PERIOD_NS (450 * NS_PER_MS)

/* How long an ending process waits for a thread that is draining, or is half way through a push. */
static const struct timespec drainer_patience = {.tv_sec = 5};
#define PUSHER_PATIENCE_NS (500 * NS_PER_MS)

static HOT_DATA _Atomic uint64_t queued_ns, written_ns, heap_changes, written_heap_changes;
static struct buffers {
    _Alignas(8) uint8_t first_ring[QUEUE_FIRST_BYTES];
    struct writer writer;
} * buffers;
static struct writer *writer;
static struct lock lock;
static HOT_DATA _Atomic uint64_t next_write;
static uint64_t period_ns;
static bool used;
static atomic_bool closed = true;

bool drain_allocate(void)
{
    if (buffers || !(buffers = footprint_take(sizeof *buffers, FOOTPRINT_BASE)))
        return buffers;
    /* Otherwise each fork would make the parent copy these pages on its next write. */
    sys(madvise, buffers, sizeof *buffers, MADV_WIPEONFORK);
    writer = &buffers->writer;
    return true;
}

void drain_begin_image(const struct process_record *process)
{
    /* An emulator may take the advice and do nothing. */
    if (used &&
        (sys(madvise, buffers, sizeof *buffers, MADV_DONTNEED) < 0 || writer->chunks.source))
        memset(buffers, 0, sizeof *buffers);
    used = true;
    queue_reset(buffers->first_ring);
    queued_ns = written_ns = heap_changes = written_heap_changes = 0;
    period_ns = FIRST_PERIOD_NS;
    next_write = sys_time(CLOCK_MONOTONIC) + period_ns;
    writer_begin_image(writer, process);
    closed = false;
    lock_release(&lock);
}

static void encode(const struct sample *sample)
{
    writer_add(writer, sample);
}

static bool encode_up_to(struct queue_mark mark)
{
    const bool is_reached = queue_pop_up_to(mark, encode);

    writer_add_events(writer, UINT64_MAX);
    writer->chunks.span.dropped += queue_take_dropped();
    writer_read_perf_map(writer);
    return is_reached;
}

/* A JIT uses addresses again, so its map is read while the code that it names is there. */
static void follow_perf_map(void)
{
    if (!lock_try(&lock))
        return;
    writer->has_generated_code = true;
    if (!closed && own_maps_have_news() && !output_is_out_of_reach(writer->period))
        encode_up_to(queue_mark_now());
    lock_release(&lock);
}

HOT void drain_queue(const struct sample *sample)
{
    if (sample->trace.has_generated_code)
        follow_perf_map();
    queue_push(sample);
    queued_ns += sample->record.weight_ns;
}

static void mark_written(struct drain_progress progress)
{
    written_ns = progress.queued_ns;
    written_heap_changes = progress.heap_changes;
}

static void drain(uint64_t now)
{
    const struct drain_progress covered = drain_progress();

    encode_up_to(queue_mark_now());
    if (now < next_write)
        return;
    period_ns += period_ns / 4;
    period_ns = period_ns < LONGEST_PERIOD_NS ? period_ns : LONGEST_PERIOD_NS;
    next_write = now + period_ns;
    mark_written(covered);
    if (writer_has_news(writer))
        writer_flush(writer, NULL);
}

HOT void drain_if_due(uint64_t now)
{
    if ((now < next_write && queue_bytes_used() < BATCH_BYTES) || !lock_try(&lock))
        return;
    if (!output_is_out_of_reach(writer->period))
        drain(now);
    lock_release(&lock);
}

void drain_unless_busy(void)
{
    if (!lock_try(&lock))
        return;
    mark_written(drain_progress());
    if (!closed) {
        encode_up_to(queue_mark_now());
        writer_flush(writer, NULL);
    }
    lock_release(&lock);
}

struct drain_progress drain_progress(void)
{
    /* These first, so that they are the smaller. */
    const uint64_t written = written_ns, changes_written = written_heap_changes;

    return (struct drain_progress){queued_ns, written, heap_changes, changes_written};
}

static bool take_turn(void)
{
    if (!lock_take_within(&lock, &drainer_patience))
        return false;
    if (closed)
        lock_release(&lock);
    return !closed;
}

/* Events are never dropped, so threads that outrun the drainer have to wait for it. */
void drain_after_event(bool changes_heap)
{
    const uint64_t now = vdso_time(CLOCK_MONOTONIC);
    const size_t backlog = event_store_backlog();

    if (changes_heap)
        heap_changes++;
    if ((now < next_write && backlog < BATCH_EVENTS) ||
        !(backlog < MOST_WAITING_EVENTS ? lock_try(&lock)
                                        : lock_take_within(&lock, &drainer_patience)))
        return;
    if (!closed && !output_is_out_of_reach(writer->period))
        drain(now);
    lock_release(&lock);
}

int drain_flush(const struct end_record *end)
{
    if (!take_turn())
        return closed ? EINVAL : EBUSY;
    mark_written(drain_progress());
    const struct queue_mark mark = queue_mark_now();
    const uint64_t start = sys_time(CLOCK_MONOTONIC);
    while (!encode_up_to(mark) && sys_time(CLOCK_MONOTONIC) - start < PUSHER_PATIENCE_NS)
        sys_sleep(100 * NS_PER_US);
    const int error = writer_flush(writer, end);
    /* A chunk from another thread, in the moment before the end, would take the news back. */
    next_write = sys_time(CLOCK_MONOTONIC) + (end ? LONGEST_PERIOD_NS : period_ns);
    lock_release(&lock);
    return error;
}

void drain_close(void)
{
    lock_take(&lock);
    closed = true;
    output_close();
    lock_release(&lock);
}

void drain_count_cpu(bool counted)
{
    writer_count_cpu(writer, counted);
}

void drain_use_own_descriptors(void)
{
    lock_take(&lock);
    held_file_unshare_table();
    lock_release(&lock);
}

void drain_secure_output(void)
{
    if (!take_turn())
        return;
    output_open(writer->period);
    lock_release(&lock);
}
