#include "signal/record/drain.h"

#include "signal/base/lock.h"
#include "signal/record/output.h"
#include "signal/record/ring.h"
#include "signal/record/writer.h"

enum {
    /* Enough to go on while the drainer, or a writer, is off the processor for half a second.
     * Only as much of it is touched as is ever in use at once. */
    RING_BYTES = 4 << 20,
    SMALL_RING_BYTES = 128 << 10,
    BATCH_BYTES = 64 << 10,
};

/* The first writes come sooner, for short programs that leave by a raw system call, as Go's do. */
#define FIRST_PERIOD_NS (50 * NS_PER_MS)
#define LONGEST_PERIOD_NS (450 * NS_PER_MS)

/* How long an ending process waits for a thread that is draining, or is half way through a push. */
static const struct timespec drainer_patience = {.tv_sec = 5};
#define PUSHER_PATIENCE_NS (500 * NS_PER_MS)

static struct ring ring;
static struct writer *writer;
static struct lock lock;
static _Atomic uint64_t next_write;
static uint64_t period_ns;
static bool used;
static atomic_bool closed = true;

static size_t mapping_size(void)
{
    return ring.capacity + sizeof *writer;
}

bool drain_allocate(bool frugal)
{
    if (writer)
        return true;
    ring.capacity = frugal ? SMALL_RING_BYTES : RING_BYTES;
    ring.memory = sys_allocate(mapping_size());
    if (!ring.memory)
        return false;
    /* Otherwise each fork would make the parent copy these pages on its next write. */
    sys(madvise, ring.memory, mapping_size(), MADV_WIPEONFORK);
    writer = (struct writer *)(ring.memory + ring.capacity);
    return true;
}

void drain_begin_image(const struct process_record *process)
{
    /* After a fork, any of this may have been in the middle of a change. */
    if (used && sys(madvise, ring.memory, mapping_size(), MADV_DONTNEED) < 0)
        memset(ring.memory, 0, mapping_size());
    used = true;
    ring = (struct ring){.memory = ring.memory, .capacity = ring.capacity};
    period_ns = FIRST_PERIOD_NS;
    next_write = sys_time(CLOCK_MONOTONIC) + period_ns;
    writer_begin_image(writer, process);
    closed = false;
    lock_release(&lock);
}

void drain_queue(const struct sample *sample)
{
    const char *end = (const char *)&sample->trace.frames[sample->trace.depth];

    ring_push(&ring, (struct bytes){sample, (size_t)(end - (const char *)sample)});
    /* A JIT uses addresses again, so its map is read while the code that it names is there. */
    if (sample->trace.has_generated_code && lock_try(&lock)) {
        writer->needs_code_names = true;
        if (!closed && !output_is_out_of_reach(writer->period))
            writer_add_code_names(writer);
        lock_release(&lock);
    }
}

/* Stops at `goal`, so that busy producers cannot keep one thread here for ever. */
static bool encode_up_to(uint64_t goal)
{
    writer_add_code_names(writer);
    for (const struct sample *sample; ring.tail < goal && (sample = ring_peek(&ring));) {
        writer_add(writer, sample);
        ring_pop(&ring);
    }
    writer_count_dropped(writer, ring_take_dropped(&ring));
    ring_rewind(&ring);
    return ring.tail >= goal;
}

static void drain(uint64_t now)
{
    encode_up_to(ring.head);
    if (now < next_write)
        return;
    period_ns = 2 * period_ns < LONGEST_PERIOD_NS ? 2 * period_ns : LONGEST_PERIOD_NS;
    next_write = now + period_ns;
    if (writer->encoder.sample_count > 0)
        writer_flush(writer, NULL);
}

void drain_if_due(uint64_t now)
{
    if ((now < next_write && ring_used(&ring) < BATCH_BYTES) || !lock_try(&lock))
        return;
    if (!output_is_out_of_reach(writer->period))
        drain(now);
    lock_release(&lock);
}

static bool take_turn(void)
{
    if (!lock_take_within(&lock, &drainer_patience))
        return false;
    if (closed)
        lock_release(&lock);
    return !closed;
}

int drain_flush(const struct end_record *end)
{
    if (!take_turn())
        return closed ? EINVAL : EBUSY;
    const uint64_t goal = ring.head, start = sys_time(CLOCK_MONOTONIC);
    while (!encode_up_to(goal) && sys_time(CLOCK_MONOTONIC) - start < PUSHER_PATIENCE_NS)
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
    output_unshare_table();
    lock_release(&lock);
}

void drain_secure_output(void)
{
    if (!take_turn())
        return;
    output_open(writer->period);
    lock_release(&lock);
}
