#include "signal/record/drain.h"

#include "signal/base/footprint.h"
#include "signal/base/lock.h"
#include "signal/record/output.h"
#include "signal/record/own_maps.h"
#include "signal/record/ring.h"
#include "signal/record/writer.h"
#include "signal/state/notes.h"

enum { RING_COUNT = 3, BATCH_BYTES = 32 << 10 };

/* A sample goes to the first with room, and each is mapped when it is first needed. The last is
 * enough to go on while the drainer, or a writer, is off the processor for half a second. */
static const size_t ring_bytes[RING_COUNT] = {64 << 10, 512 << 10, 4 << 20};

/* The first writes come sooner, for short programs that leave by a raw system call, as Go's do, or
 * that go idle where no wrapper sees it. */
#define FIRST_PERIOD_NS (50 * NS_PER_MS)
#define LONGEST_PERIOD_NS (450 * NS_PER_MS)

/* How long an ending process waits for a thread that is draining, or is half way through a push. */
static const struct timespec drainer_patience = {.tv_sec = 5};
#define PUSHER_PATIENCE_NS (500 * NS_PER_MS)

static HOT_DATA struct ring rings[RING_COUNT];
static _Atomic uint64_t dropped;
static HOT_DATA _Atomic uint64_t queued_ns, written_ns;
static struct writer *writer;
static struct lock lock;
static HOT_DATA _Atomic uint64_t next_write;
static uint64_t period_ns;
static bool used;
static atomic_bool closed = true;

/* The first ring and the writer share a mapping. */
static size_t mapping_size(void)
{
    return ring_bytes[0] + sizeof *writer;
}

bool drain_allocate(void)
{
    if (writer)
        return true;
    uint8_t *const memory = footprint_take(mapping_size(), FOOTPRINT_BASE);
    if (!memory)
        return false;
    /* Otherwise each fork would make the parent copy these pages on its next write. */
    sys(madvise, memory, mapping_size(), MADV_WIPEONFORK);
    rings[0].memory = memory;
    writer = (struct writer *)(memory + ring_bytes[0]);
    return true;
}

/* After a fork, any of this may have been in the middle of a change. */
static void empty_buffers(void)
{
    /* An emulator may take the advice and do nothing. */
    if (used &&
        (sys(madvise, rings[0].memory, mapping_size(), MADV_DONTNEED) < 0 || writer->chunks.source))
        memset(rings[0].memory, 0, mapping_size());
    used = true;
    dropped = 0;
    for (size_t i = 0; i < RING_COUNT; i++) {
        if (i > 0 && rings[i].memory)
            footprint_give_back(rings[i].memory, ring_bytes[i], FOOTPRINT_GROWTH);
        rings[i] =
            (struct ring){.memory = i > 0 ? NULL : rings[0].memory, .capacity = ring_bytes[i]};
    }
}

void drain_begin_image(const struct process_record *process)
{
    empty_buffers();
    queued_ns = written_ns = 0;
    period_ns = FIRST_PERIOD_NS;
    next_write = sys_time(CLOCK_MONOTONIC) + period_ns;
    writer_begin_image(writer, process);
    closed = false;
    lock_release(&lock);
}

static bool push(struct bytes message)
{
    for (struct ring *ring = rings; ring < rings + RING_COUNT; ring++) {
        if (!footprint_take_once(&ring->memory, ring->capacity)) {
            note_raise(NOTE_SMALL_RING);
            break;
        }
        if (ring_push(ring, message))
            return true;
    }
    return false;
}

/* How far each ring had been filled at some moment. */
struct goal {
    uint64_t heads[RING_COUNT];
};

static struct goal goal_now(void)
{
    struct goal goal;

    for (size_t i = 0; i < RING_COUNT; i++)
        goal.heads[i] = rings[i].head;
    return goal;
}

/* Stops at `goal`, so that busy producers cannot keep one thread here for ever. */
static bool encode_up_to(struct goal goal)
{
    bool is_reached = true;

    for (size_t i = 0; i < RING_COUNT; i++) {
        struct ring *const ring = &rings[i];
        for (const struct sample *sample;
             ring->tail < goal.heads[i] && (sample = ring_peek(ring));) {
            writer_add(writer, sample);
            ring_pop(ring);
        }
        ring_rewind(ring);
        is_reached = is_reached && ring->tail >= goal.heads[i];
    }
    writer_count_dropped(writer, atomic_exchange(&dropped, 0));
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
        encode_up_to(goal_now());
    lock_release(&lock);
}

HOT void drain_queue(const struct sample *sample)
{
    const char *end = (const char *)&sample->trace.frames[sample->trace.depth];

    if (sample->trace.has_generated_code)
        follow_perf_map();
    if (!push((struct bytes){sample, (size_t)(end - (const char *)sample)}))
        dropped++;
    queued_ns += sample->record.weight_ns;
}

static size_t bytes_queued(void)
{
    size_t total = 0;

    for (size_t i = 0; i < RING_COUNT; i++)
        total += ring_used(&rings[i]);
    return total;
}

static void drain(uint64_t now)
{
    const uint64_t covered_ns = queued_ns;

    encode_up_to(goal_now());
    if (now < next_write)
        return;
    period_ns += period_ns / 4;
    period_ns = period_ns < LONGEST_PERIOD_NS ? period_ns : LONGEST_PERIOD_NS;
    next_write = now + period_ns;
    written_ns = covered_ns;
    if (writer->encoder.sample_count > 0)
        writer_flush(writer, NULL);
}

HOT void drain_if_due(uint64_t now)
{
    if ((now < next_write && bytes_queued() < BATCH_BYTES) || !lock_try(&lock))
        return;
    if (!output_is_out_of_reach(writer->period))
        drain(now);
    lock_release(&lock);
}

void drain_unless_busy(void)
{
    if (!lock_try(&lock))
        return;
    written_ns = queued_ns;
    if (!closed) {
        encode_up_to(goal_now());
        writer_flush(writer, NULL);
    }
    lock_release(&lock);
}

struct drain_progress drain_progress(void)
{
    const uint64_t written = written_ns; /* first, so that it is the smaller */

    return (struct drain_progress){queued_ns, written};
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
    written_ns = queued_ns;
    const struct goal goal = goal_now();
    const uint64_t start = sys_time(CLOCK_MONOTONIC);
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
