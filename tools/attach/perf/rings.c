#include "attach/perf/rings.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int rings_add(ring_array *rings, int processor, int descriptor, size_t size)
{
    void *page =
        mmap(NULL, (size_t)getpagesize() + size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    const int error = errno;

    if (page == MAP_FAILED) {
        close(descriptor);
        return error;
    }
    array_push(rings, (struct kernel_ring){processor, descriptor, page,
                                           .joined = allocate(UINT16_MAX, 1)});
    return 0;
}

void rings_wait(const ring_array *rings, int other, int most_ms)
{
    struct pollfd *wanted = allocate(rings->count + 1, sizeof *wanted);

    for (size_t i = 0; i < rings->count; i++)
        wanted[i] = (struct pollfd){rings->items[i].descriptor, POLLIN, 0};
    wanted[rings->count] = (struct pollfd){other, POLLIN, 0};
    poll(wanted, rings->count + 1, most_ms);
    free(wanted);
}

static uint64_t head_of(const struct kernel_ring *ring)
{
    return __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
}

static void decode_next(struct kernel_ring *ring)
{
    const char *data = (const char *)ring->page + ring->page->data_offset;
    const size_t at = ring->page->data_tail % ring->page->data_size;
    const size_t left = ring->page->data_size - at;
    const struct perf_event_header *record = (const void *)(data + at);

    if (record->size > left) {
        memcpy(mempcpy(ring->joined, record, left), data, record->size - left);
        record = ring->joined;
    }
    ring->next = event_decode(record);
    ring->next_size = record->size;
}

/* NULL once all that is due has been read. */
static struct kernel_ring *earliest_of(ring_array *rings)
{
    struct kernel_ring *earliest = NULL;
    bool is_any_due = false;

    FOR_EACH (ring, rings) {
        if (ring->page->data_tail == ring->written)
            continue;
        if (ring->next_size == 0)
            decode_next(ring);
        is_any_due |= ring->page->data_tail < ring->due;
        if (!earliest || ring->next.time_ns < earliest->next.time_ns)
            earliest = ring;
    }
    return is_any_due ? earliest : NULL;
}

/* A thread can map a library on one processor and be sampled in it on another. Whatever led to a
 * record that the first look finds was written before it, so the second look finds that too. */
void rings_read(ring_array *rings, void (*take)(void *taker, const struct event *), void *taker)
{
    FOR_EACH (ring, rings)
        ring->due = head_of(ring);
    FOR_EACH (ring, rings)
        ring->written = head_of(ring);
    for (struct kernel_ring *ring; (ring = earliest_of(rings));) {
        take(taker, &ring->next);
        __atomic_store_n(&ring->page->data_tail, ring->page->data_tail + ring->next_size,
                         __ATOMIC_RELEASE);
        ring->next_size = 0;
    }
}

void rings_free(ring_array *rings)
{
    FOR_EACH (ring, rings) {
        munmap(ring->page, ring->page->data_offset + ring->page->data_size);
        close(ring->descriptor);
        free(ring->joined);
    }
    array_free(rings);
}
