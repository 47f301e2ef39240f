#include "signal/record/queue.h"

#include "signal/base/footprint.h"
#include "signal/record/ring.h"
#include "signal/state/notes.h"

/* A sample goes to the first with room. The last is enough to go on while the drainer, or a writer,
 * is off the processor for half a second. */
static const size_t ring_bytes[QUEUE_RINGS] = {QUEUE_FIRST_BYTES, 512 << 10, 4 << 20};

static HOT_DATA struct ring rings[QUEUE_RINGS];
static _Atomic uint64_t dropped;

void queue_reset(void *first_ring)
{
    dropped = 0;
    for (size_t i = 0; i < QUEUE_RINGS; i++) {
        if (i > 0 && rings[i].memory)
            footprint_give_back(rings[i].memory, ring_bytes[i], FOOTPRINT_GROWTH);
        rings[i] = (struct ring){.memory = i > 0 ? NULL : first_ring, .capacity = ring_bytes[i]};
    }
}

HOT void queue_push(const struct sample *sample)
{
    const char *end = (const char *)&sample->trace.frames[sample->trace.depth];

    for (struct ring *ring = rings; ring < rings + QUEUE_RINGS; ring++) {
        if (!footprint_take_once(&ring->memory, ring->capacity)) {
            note_raise(NOTE_SMALL_RING);
            break;
        }
        if (ring_push(ring, (struct bytes){sample, (size_t)(end - (const char *)sample)}))
            return;
    }
    dropped++;
}

HOT size_t queue_bytes_used(void)
{
    size_t total = 0;

    for (size_t i = 0; i < QUEUE_RINGS; i++)
        total += ring_used(&rings[i]);
    return total;
}

struct queue_mark queue_mark_now(void)
{
    struct queue_mark mark;

    for (size_t i = 0; i < QUEUE_RINGS; i++)
        mark.heads[i] = rings[i].head;
    return mark;
}

bool queue_pop_up_to(struct queue_mark mark, void (*take)(const struct sample *sample))
{
    bool is_reached = true;

    for (size_t i = 0; i < QUEUE_RINGS; i++) {
        struct ring *const ring = &rings[i];
        for (const struct sample *sample;
             ring->tail < mark.heads[i] && (sample = ring_peek(ring));) {
            take(sample);
            ring_pop(ring);
        }
        ring_rewind(ring);
        is_reached = is_reached && ring->tail >= mark.heads[i];
    }
    return is_reached;
}

uint64_t queue_take_dropped(void)
{
    return atomic_exchange(&dropped, 0);
}
