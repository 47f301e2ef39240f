#include "signal/record/ring.h"

#include <string.h>

#include "arch/hot.h"

/* A slot is a header word and a message. The header is zero until the message is whole, and then
 * the slot's size. A slot never wraps: padding fills the end of the ring instead. */
enum { HEADER_BYTES = 8, PADDING = 1 };

static _Atomic uint64_t *header_at(const struct ring *ring, uint64_t position)
{
    return (_Atomic uint64_t *)((uint8_t *)ring->memory + (position & (ring->capacity - 1)));
}

static uint64_t bytes_to_end(const struct ring *ring, uint64_t position)
{
    return ring->capacity - (position & (ring->capacity - 1));
}

HOT bool ring_push(struct ring *ring, struct bytes message)
{
    const uint64_t size = HEADER_BYTES + ((message.size + 7) & ~UINT64_C(7));
    uint64_t head, padding;

    for (;;) {
        /* The tail first: read later, it might have passed the head that we hold. */
        const uint64_t tail = atomic_load(&ring->tail);
        head = atomic_load(&ring->head);
        padding = size > bytes_to_end(ring, head) ? bytes_to_end(ring, head) : 0;
        if (head + padding + size - tail <= ring->capacity) {
            if (atomic_compare_exchange_weak(&ring->head, &head, head + padding + size))
                break;
        } else if (tail == atomic_load(&ring->tail)) { /* not just preempted between the two */
            return false;
        }
    }

    if (padding)
        atomic_store_explicit(header_at(ring, head), padding | PADDING, memory_order_release);
    _Atomic uint64_t *header = header_at(ring, head + padding);
    memcpy((void *)(header + 1), message.data, message.size);
    atomic_store_explicit(header, size, memory_order_release);
    return true;
}

HOT size_t ring_used(struct ring *ring)
{
    const uint64_t tail = atomic_load(&ring->tail);

    return atomic_load(&ring->head) - tail;
}

const void *ring_peek(struct ring *ring)
{
    while (ring_used(ring) > 0) {
        _Atomic uint64_t *header = header_at(ring, atomic_load(&ring->tail));
        const uint64_t size = atomic_load_explicit(header, memory_order_acquire);
        if (!(size & PADDING))
            return size ? (const void *)(header + 1) : NULL;
        ring_pop(ring);
    }
    return NULL;
}

void ring_pop(struct ring *ring)
{
    const uint64_t tail = atomic_load(&ring->tail);
    _Atomic uint64_t *header = header_at(ring, tail);
    const uint64_t size = atomic_load_explicit(header, memory_order_relaxed) & ~(uint64_t)PADDING;

    memset((void *)header, 0, size); /* any word of it may be a header next time round */
    atomic_store_explicit(&ring->tail, tail + size, memory_order_release);
}

void ring_rewind(struct ring *ring)
{
    uint64_t tail = atomic_load(&ring->tail);
    const uint64_t start = tail + bytes_to_end(ring, tail);

    /* Between the two steps the ring seems to hold all that is skipped, so leave it some room. */
    if (ring->capacity - (start - tail) >= ring->capacity / 32 &&
        atomic_compare_exchange_strong(&ring->head, &tail, start))
        atomic_store(&ring->tail, start);
}
